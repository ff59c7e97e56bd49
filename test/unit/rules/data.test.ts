import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { IMAGES, serverImageOf } from "../../../server/src/kubernetes/images";
import { readConfig } from "../../../server/src/config/config";
import { hoverAt } from "../../../server/src/editor/hover";
import * as k from "../../../server/src/rules/examples";
import { SourceText } from "../../../server/src/source/text";
import { analyse, lineOf, ROOT, textOf } from "../../support/analysis";
import { gives, offers, quiet } from "../../support/cases";
import { yamlOf } from "../../support/workspace";

const DATA = "/var/lib/postgresql/data";
const BELOW = { PGDATA: `${DATA}/pgdata` };
const at = (mountPath, rest = {}) => ({ mount: { mountPath, ...rest } });
const db = (options = {}, claim = {}) => [
  k.database({ spec: k.RECREATE, ...options }),
  k.claim("data", { storageClassName: "unknown", ...claim }),
];
const onDisk = (options = {}, parameters = undefined, claim = {}) => [
  ...db(options, { storageClassName: "disk", ...claim }),
  { ...(k.storageClass("disk", k.EBS) as object), parameters },
];
const configMap = (data) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data });
const FROM_MAP = { envFrom: [{ configMapRef: { name: "settings" } }] };
const FROM_SECRET = { envFrom: [{ secretRef: { name: "settings" } }] };
const init = (image) => ({
  initContainers: [{ name: "init", image, volumeMounts: [{ name: "data", mountPath: "/d" }] }],
});

/** The files once the fix is applied, which must leave no finding. */
async function fixed(id, files, context = {}) {
  const analysis = analyse(files, context);
  const fixes = (await Promise.all(analysis.findings.map((finding) => analysis.fixes(finding)))).flat();
  expect(fixes.map((fix) => fix.id)).toContain(id);
  const texts = analysis.after(fixes.find((fix) => fix.id === id));
  expect(analyse(texts, context).verdicts).toEqual([]);
  return texts;
}
const podOf = (texts) => parseAllDocuments(texts["app.yaml"])[0].toJS().spec.template.spec;

describe("which images are known", () => {
  test.each([
    ["postgres:17.2-alpine@sha256:00", "PostgreSQL", [17, 2]],
    ["public.ecr.aws/docker/library/postgres:18beta1", "PostgreSQL", [18]],
    ["localhost:5000/postgres", "PostgreSQL", []],
    ["postgres:20240101", "PostgreSQL", []],
    ["postgres:${VERSION}", "PostgreSQL", []],
    ["postgis/postgis:17-3.5", "PostgreSQL", [17]],
    ["harbor.example.com/hub/timescale/timescaledb:2.18.2-pg17", "PostgreSQL", [17]],
    ["quay.io/prometheus/prometheus:v3.1.0", "Prometheus", [3, 1, 0]],
    ["mysql:8f3a21c", "MySQL", []],
  ])("%s", (image, server, version) => expect(serverImageOf(image)).toMatchObject({ server, version }));

  test.each(["bitnami/nginx:1", "ghcr.io/acme/postgres:16", "dhi.io/postgres:17", "postgres-exporter", "${IMAGE}", ""])(
    "not %s",
    (image) => expect(serverImageOf(image)).toBeUndefined(),
  );

  test("no row hides another", () => {
    for (const { repositories, facts } of IMAGES)
      for (const name of repositories)
        expect(serverImageOf(name), name).toMatchObject({ server: facts([], "").server });
  });
});

describe("data-not-on-volume", () => {
  const FAULT = "warning data-not-on-volume";
  const run = (image, path, container = {}) => db({ image, ...at(path), container });
  gives(FAULT, "a wrong path", run("mysql:8.4", "/var/lib/mysq"));
  gives(FAULT, "above the VOLUME", run("mongo:7", "/data"));
  gives(FAULT, "Kafka's unused VOLUME", run("apache/kafka:3.9.0", "/var/lib/kafka/data"));
  gives(FAULT, "RabbitMQ in a Deployment", run("rabbitmq:4.1", "/var/lib/rabbitmq"));
  gives(FAULT, "a ConfigMap that moves it off", [...db({ container: FROM_MAP }), configMap({ PGDATA: "/pg" })]);
  gives(FAULT, "a Secret without the key", [
    ...run("postgres:17", "/pg", FROM_SECRET),
    { ...configMap({ A: "b" }), kind: "Secret" },
  ]);
  quiet("a ConfigMap that moves it on", [...run("postgres:17", "/pg", FROM_MAP), configMap({ PGDATA: "/pg/data" })]);
  quiet("a Secret that is elsewhere", run("postgres:17", "/pg", FROM_SECRET));
  quiet("beside the VOLUME", db({ ...at("/var/lib/postgresql/"), env: { PGDATA: "/var/lib/postgresql/pgdata" } }));
  quiet("18 with PGDATA on the old mount", db({ image: "postgres:18", env: BELOW }));
  quiet("a tag without a version", run("postgres:latest", "/var/lib/postgresql"));
  quiet("a client", run("postgres:17", "/backup", { command: ["pg_dumpall"] }));
  quiet("a script", run("postgres:17", "/backup", { args: ["sh", "-c", "sleep 1"] }));
  quiet("a flag", run("mysql:8.4", "/db", { args: ["--datadir", "/db/mysql"] }));
  quiet("an argument that is filled in later", run("mysql:8.4", "/db", { args: ["--verbose=1", "$(OPTIONS)"] }));
  quiet("a working directory", run("redis:7", "/cache", { workingDir: "/cache" }));
  quiet("a configuration file on the claim", run("redis:7", "/cache", { args: ["redis-server", "/cache/redis.conf"] }));
  quiet(
    "Prometheus without its flag",
    run("prom/prometheus:v3.1.0", "/prometheus/data", { args: ["--log.level=warn"] }),
  );
  quiet("a part of the directory", run("grafana/grafana:11.2.0", "/var/lib/grafana/plugins"));
  quiet("a folder that other workloads share", [
    ...db({ image: "redis:7", ...at("/mnt/files") }, { mode: "ReadWriteMany" }),
    k.deployment("worker", { claims: ["data"] }),
  ]);
  quiet("a claim of scripts", run("postgres:17", "/docker-entrypoint-initdb.d"));
  quiet("a claim of logs", run("elasticsearch:8.15.0", "/usr/share/elasticsearch/logs"));
  quiet("a link to the directory", run("neo4j:5", "/var/lib/neo4j/data"));
  quiet("another user's home", run("n8nio/n8n:1.80.0", "/root/.n8n", { securityContext: { runAsUser: 0 } }));
  gives(FAULT, "the image's own user", run("n8nio/n8n:1.80.0", "/root/.n8n", { securityContext: { runAsUser: 1000 } }));
  quiet("InfluxDB 2 without its entrypoint", run("influxdb:2.7", "/root/.influxdbv2", { command: ["influxd"] }));
  gives(FAULT, "InfluxDB 2 with it", run("influxdb:2.7", "/root/.influxdbv2", { args: ["influxd"] }));
  quiet("a flag that the table lacks", run("postgres:17", "/pg", { args: ["-D/pg/data"] }));
  quiet(
    "a variable that the table lacks",
    db({ image: "grafana/grafana", ...at("/g"), env: { GF_PATHS_CONFIG: "/g/a" } }),
  );
  gives(FAULT, "a variable that only starts like the mount", db({ ...at("/pg"), env: { PGDATA: "/pgdata" } }));
  quiet("a Sentinel", run("redis:7", "/sentinel", { args: ["--sentinel"] }));
  quiet("a fixed host name", db({ image: "rabbitmq:4.1", ...at("/var/lib/rabbitmq"), pod: { hostname: "mq" } }));

  const configured = (text, server = {}) => {
    const volumeMounts = [
      { name: "data", mountPath: "/db" },
      { name: "settings", mountPath: "/etc/mysql/conf.d" },
    ];
    const volumes = [
      { name: "data", persistentVolumeClaim: { claimName: "data" } },
      { name: "settings", configMap: { name: "settings" } },
    ];
    return [
      ...db({ image: "mysql:8.4", container: { volumeMounts, ...server }, pod: { volumes } }),
      ...(text ? [configMap({ "my.cnf": text })] : []),
    ];
  };
  quiet("a mounted file that moves it", configured("datadir=/db"));
  quiet("a mounted file that is elsewhere", configured(undefined));
  quiet(
    "a file without an extension",
    configured("dir /db", { image: "redis:7", args: ["redis-server", "/etc/mysql/conf.d/a"] }),
  );
  gives(FAULT, "a mounted file that leaves it", configured("max_connections=9"));

  test("it follows an edit of the ConfigMap, through a name prefix", () => {
    const files = (path) => ({
      "app.yaml": db({ container: FROM_MAP }),
      "kustomization.yaml": `namePrefix: a-\nresources: [app.yaml]\nconfigMapGenerator: [{ name: settings, literals: [PGDATA=${path}] }]`,
    });
    expect([DATA, "/pg"].map((path) => analyse(files(path)).verdicts)).toEqual([[], [FAULT]]);
  });

  test("the fix keeps the place that a runtime without VOLUMEs has used", async () => {
    const [{ volumeMounts }] = podOf(await fixed("mount-data-directory", db(at("/var/lib/postgresql")))).containers;
    expect(volumeMounts).toEqual([{ name: "data", mountPath: DATA, subPath: "data" }]);
  });

  test("the fix avoids the top of a disk, and keeps the other variables", async () => {
    const [{ env }] = podOf(
      await fixed("mount-data-directory", db({ ...at("/pg"), env: { A: "b", C: "d" } })),
    ).containers;
    expect(env.map(({ name, value }) => `${name}=${value}`)).toEqual(["A=b", "C=d", "PGDATA=/pg/pgdata"]);
  });

  offers(
    "",
    "no fix takes a mount that a variable names",
    db({ image: "postgres:18", env: { POSTGRES_INITDB_WALDIR: `${DATA}/journal` } }),
  );
  offers("", "nor one for backups", db(at("/backups")));
});

describe("two-writers", () => {
  const FAULT = "warning two-writers";
  const LOCAL = { storageClassName: "local-path" };
  const SHARED = { storageClassName: "nfs-client", mode: "ReadWriteMany" };
  const NO_SURGE = { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } };
  const MYSQL = { image: "mysql:8.4", ...at("/var/lib/mysql") };
  offers("use-recreate", "a rollout on one node", db({ spec: {} }, LOCAL));
  gives(FAULT, "pods that colocate holds together", db({ spec: {}, pod: k.near(k.app("db")) }));
  gives(FAULT, "an old pod that is still shutting down", db({ spec: NO_SURGE }));
  gives(FAULT, "a lock that stalls the rollout", db({ ...MYSQL, spec: {} }, SHARED));
  gives("info two-writers", "a Secret that could move it", db({ spec: {}, container: FROM_SECRET }, LOCAL));
  quiet("a lock that is soon released", db({ ...MYSQL, spec: NO_SURGE }, SHARED));
  quiet("a directory for each pod", db({ spec: { replicas: 2 }, mount: { subPathExpr: "$(POD)" } }, SHARED));
  quiet("no pods", db({ spec: { replicas: 0 } }, SHARED));
  quiet("ReadWriteOncePod", db({ spec: NO_SURGE }, { mode: "ReadWriteOncePod" }));
  quiet("a server of which that is not known", db({ image: "redis:7", ...at("/data"), spec: {} }, LOCAL));

  test("single-replica also ends the overlap", async () => {
    expect((await fixed("single-replica", db({ spec: { replicas: 2 } }, SHARED)))["app.yaml"]).toContain(
      "type: Recreate",
    );
  });

  offers("use-recreate", "an rwo- rule offers nothing that overlaps", db({ spec: {} }));
  offers("use-recreate", "nor where a script starts the server", db({ spec: {}, container: { command: ["sh"] } }));
  offers("use-recreate", "nor where the directory is in doubt", db({ spec: {}, container: FROM_SECRET }));

  test("rwo-multi-replica says what one node would do, and that replicas are separate", async () => {
    const { findings, verdicts, fixes } = analyse(
      db({ env: BELOW, spec: { replicas: 2 } }, { storageClassName: "longhorn" }),
    );
    expect(verdicts).toEqual(["warning rwo-multi-replica"]);
    expect(findings[0].message).toContain("corrupts the data");
    expect(findings[0].message).not.toContain("Keep them on one node");
    expect(await fixes()).toMatchObject([
      { id: "convert-to-statefulset", caution: expect.stringContaining("separate PostgreSQL databases") },
      { id: "single-replica" },
    ]);
  });
});

describe("a new disk", () => {
  const XFS = { "csi.storage.k8s.io/fstype": "xfs" };
  const user = (securityContext) => ({ pod: { securityContext } });
  const MYSQL = { image: "mysql:5.7", ...at("/var/lib/mysql") };
  gives("warning lost-and-found", "MySQL 5.7", onDisk(MYSQL));
  quiet("MySQL 5.7 that is told", onDisk({ ...MYSQL, container: { args: ["--ignore-db-dir=lost+found"] } }));
  quiet("MySQL 8", onDisk({ ...MYSQL, image: "mysql:8" }));
  quiet("xfs", onDisk({}, XFS));
  quiet("a subPath", onDisk({ mount: { subPath: "pg" } }));
  quiet("an init container", onDisk({ pod: { ...init("busybox"), securityContext: { runAsUser: 70 } } }));
  quiet("a restored volume", onDisk({}, undefined, { dataSource: { kind: "VolumeSnapshot", name: "a" } }));
  quiet("a class that nothing describes", db(user({ runAsUser: 70 })));
  gives(
    "warning volume-not-writable",
    "a class that is usually a disk",
    db(user({ runAsUser: 70 }), { storageClassName: "gp3" }),
  );
  test("an unknown default class is taken for a disk, and the message says so", () => {
    const { findings, verdicts } = analyse(db({}, { storageClassName: undefined }));
    expect(verdicts).toEqual(["warning lost-and-found"]);
    expect(findings[0].message).toContain(
      "This assumes an attached disk, since the cluster's default class is not known.",
    );
  });
  offers("", "no data is moved on that assumption", db({}, { storageClassName: undefined }));
  quiet("a default class that is said to be local", db({}, { storageClassName: undefined }), {
    config: { cluster: { defaultStorageClass: "mine", storageClasses: { mine: "node-local" } } },
  });
  gives(
    "warning volume-not-writable",
    "one finding where one fix cures two faults",
    onDisk(user({ runAsUser: 70, fsGroup: 70 })),
  );
  gives("warning volume-not-writable", "runAsUser", onDisk({ env: BELOW, ...user({ runAsUser: 70 }) }));
  gives("warning volume-not-writable", "fsGroup at the top", onDisk(user({ runAsUser: 70, fsGroup: 70 }), XFS));
  quiet("fsGroup one level down", onDisk({ env: BELOW, ...user({ runAsUser: 70, fsGroup: 70 }) }));
  quiet("OpenShift", [
    ...onDisk({ env: BELOW, ...user({ runAsUser: 70 }) }),
    { apiVersion: "route.openshift.io/v1", kind: "Route", metadata: { name: "web" } },
  ]);

  test("set-fs-group moves PGDATA too, where it must", async () => {
    expect(podOf(await fixed("set-fs-group", onDisk(user({ runAsUser: 70 }))))).toMatchObject({
      securityContext: { fsGroup: 70 },
      containers: [{ env: [{ name: "PGDATA", value: BELOW.PGDATA }] }],
    });
  });

  test("a directory that was committed is never moved", async () => {
    const { findings, fixes } = analyse(onDisk(), { committed: onDisk() });
    expect((await Promise.all(findings.map((finding) => fixes(finding)))).flat()).toEqual([]);
  });
});

describe("volume-mode-mismatch", () => {
  const device = { container: { volumeMounts: undefined, volumeDevices: [{ name: "data", devicePath: "/dev/a" }] } };
  gives("error volume-mode-mismatch", "a file system as a device", db(device));
  quiet("a device as a device", db(device, { volumeMode: "Block" }));
  quiet("a templated mode", db(device, { volumeMode: "${MODE}" }));
  const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: k.claimSpec({ volumeMode: "Block" }) }];
  gives("error volume-mode-mismatch", "a claim template", [
    k.statefulSet("db", { serviceName: "db", mounts: ["data"], volumeClaimTemplates }),
  ]);
});

describe("data-left-behind", () => {
  const FAULT = "warning data-left-behind";
  const since = (options) => ({ committed: db(options) });
  gives(FAULT, "any image's subPath", db({ image: "nginx", mount: { subPath: "a" } }), since({ image: "nginx" }));
  quiet("the same place by another way", db({ mount: { subPath: "./pgdata/" } }), since({ env: BELOW }));
  quiet("the mount and PGDATA together", db({ ...at("/pg"), env: { PGDATA: "/pg/pgdata" } }), since({ env: BELOW }));
  quiet("a new init container", db({ env: BELOW, pod: init("busybox") }), since({}));
  gives(
    FAULT,
    "an init container that was there",
    db({ env: BELOW, pod: init("busybox") }),
    since({ pod: init("busybox") }),
  );

  test.each([
    ["PGDATA is added", { env: { A: "b" } }, { env: { A: "b", ...BELOW } }],
    ["PGDATA is removed", { env: { A: "b", ...BELOW } }, { env: { A: "b" } }],
    ["PGDATA changes", { env: { ...BELOW, A: "b" } }, { env: { PGDATA: `${DATA}/new`, A: "b" } }],
    ["a subPath is removed", { mount: { subPath: "pg" } }, {}],
    ["the mount moves", {}, at("/pg")],
  ])("restore-value undoes it where %s", async (_, before, after) => {
    expect(analyse(db(after), since(before)).verdicts).toContain(FAULT);
    expect((await fixed("restore-value", db(after), since(before)))["app.yaml"]).toBe(yamlOf(db(before)));
  });

  const [BELOW_FIRST, SUB_PATH] = [{ env: { ...BELOW, A: "b" } }, { mount: { readOnly: false, subPath: "pg" } }];
  test.each([
    ["a subPath", SUB_PATH, { mount: { readOnly: false } }, /^( +)(subPath: pg)$/m],
    ["a variable", BELOW_FIRST, { env: { A: "b" } }, /^( +)(- name: PGDATA)$/m],
  ])("restore-value brings %s back to its place, with its comments", async (_, before, after, line) => {
    const committed = yamlOf(db(before)).replace(line, "$1# Not the top.\n$1$2 # since 2020");
    expect(committed).toContain("# since 2020");
    expect((await fixed("restore-value", db(after), { committed: { "app.yaml": committed } }))["app.yaml"]).toBe(
      committed,
    );
  });

  test("a ConfigMap in another file", async () => {
    const files = (PGDATA) => ({ "app.yaml": db({ container: FROM_MAP }), "map.yaml": [configMap({ PGDATA })] });
    const context = { committed: files(`${DATA}/a`) };
    expect(analyse(files(`${DATA}/b`), context).findings.map(({ span }) => lineOf(span))).toEqual(["map.yaml:6"]);
    expect((await fixed("restore-value", files(`${DATA}/b`), context))["map.yaml"]).toContain(`${DATA}/a`);
  });
});

describe("data-version-mismatch", () => {
  const FAULT = "warning data-version-mismatch";
  test.each([
    ["postgres:17.6", "postgres:16", true],
    ["postgres:9.5", "postgres:9.6", true],
    ["postgres:16", "pgvector/pgvector:pg17", true],
    ["postgres:17.6", "postgis/postgis:17-3.5", false],
    ["postgres:17", "postgres:latest", false],
    ["mysql:5.7", "mysql:8.0", false],
    ["mysql:5.7", "mysql:8.4", true],
    ["mysql:8.0", "mysql:9.1", true],
    ["mysql:8.4", "mysql:8.0", true],
    ["mysql:8", "mysql:9", false],
    ["mysql:8.0.40", "mysql:8.0.39", false],
    ["mongo:4.4", "mongo:5", false],
    ["mongo:6", "mongo:7", false],
    ["mongo:6.0", "mongo:8", true],
    ["mongo:7.0", "mongo:6.0", false],
    ["mongo:8.0", "mongo:6.0", true],
    ["rabbitmq:3.13", "rabbitmq:4.2", false],
    ["rabbitmq:4.1", "rabbitmq:4.3", true],
    ["rabbitmq:3", "rabbitmq:4", false],
    ["elasticsearch:7.17.9", "elasticsearch:8.19.0", false],
    ["elasticsearch:7.10.2", "elasticsearch:8.19.0", true],
    ["prom/prometheus:v3.0.0", "prom/prometheus:v2.54.1", true],
    ["prom/prometheus:v3.0.0", "prom/prometheus:v2.55.0", false],
    ["influxdb:1.8", "influxdb:2.7", true],
  ])("%s to %s", (from, to, isRefused) => {
    expect(serverImageOf(to).refuses(serverImageOf(from).version) !== undefined).toBe(isRefused);
  });

  const [OLD, NEW] = [
    { image: "postgres:17", env: BELOW },
    { image: "postgres:18", env: BELOW },
  ];
  quiet("a new init container, which may upgrade", db({ ...NEW, pod: init("upgrade:18") }), { committed: db(OLD) });
  gives(FAULT, "wherever a Secret puts the data", db({ image: "postgres:18", container: FROM_SECRET }), {
    committed: db({ container: FROM_SECRET }),
  });

  test("17 to 18 on the old mount offers only the way back", async () => {
    const { verdicts, findings, fixes } = analyse(db({ image: "postgres:18" }), { committed: db() });
    expect(verdicts).toEqual([FAULT, "warning data-not-on-volume"]);
    expect((await Promise.all(findings.map((one) => fixes(one)))).flat()).toMatchObject([{ id: "restore-value" }]);
  });

  test("17 to 18 with the new mount is restored whole", async () => {
    const files = db({ image: "postgres:18", ...at("/var/lib/postgresql") });
    expect(analyse(files, { committed: db() }).verdicts).toEqual([FAULT]);
    expect((await fixed("restore-value", files, { committed: db() }))["app.yaml"]).toBe(yamlOf(db()));
  });

  test("an image and a path that had no quotes get none", async () => {
    const [files, committed] = [db({ image: "postgres:18", ...at("/var/lib/postgresql") }), db()].map((objects) => ({
      "app.yaml": yamlOf(objects).replaceAll(/"(postgres:\d+|\/var[^"]*)"/g, "$1"),
    }));
    expect(committed["app.yaml"]).toContain("image: postgres:17\n");
    expect(await fixed("restore-value", files, { committed })).toMatchObject(committed);
  });

  const app = {
    "app/app.yaml": db({ ...OLD, image: "postgres:16" }),
    "app/kustomization.yaml": "resources: [app.yaml]\nimages: [{ name: postgres, newTag: '15' }]",
  };
  const owner = (apiVersion, kind, spec) => yamlOf({ apiVersion, kind, metadata: { name: "db" }, spec });
  test.each([
    [
      "Kustomize",
      (tag) => ({
        "prod/kustomization.yaml": `resources: [../app]\nimages:\n  - name: postgres\n    newTag: "${tag}"\n`,
      }),
    ],
    [
      "Flux",
      (newTag) => ({
        "flux.yaml": owner("kustomize.toolkit.fluxcd.io/v1", "Kustomization", {
          path: "./app",
          sourceRef: { kind: "GitRepository", name: "flux-system" },
          images: [{ name: "postgres", newTag }],
        }),
      }),
    ],
    [
      "Argo CD",
      (tag) => ({
        "argo.yaml": owner("argoproj.io/v1alpha1", "Application", {
          source: {
            repoURL: "https://example.com/repo",
            path: "app",
            kustomize: { images: [`postgres=mirror.example.com/postgres:${tag}`] },
          },
        }),
      }),
    ],
  ])("a tag that %s sets", async (_, setting) => {
    const [files, committed] = ["18.1", "17.6"].map((tag) => ({ ...app, ...setting(tag) }));
    expect(analyse(files, { committed }).findings.map(({ span }) => textOf(span))).toEqual([
      expect.stringContaining("18.1"),
    ]);
    expect(await fixed("restore-value", files, { committed })).toMatchObject(setting("17.6"));
  });
});

describe("a team's own images", () => {
  const own = (image) => ({ config: { images: [{ name: "acme/db", ...image }] } });
  const image = "registry.example.com/acme/db:18.0.3";
  quiet("one that is not described", db({ image }));
  gives("warning data-not-on-volume", "like, by its own tag", db({ image }), own({ like: "postgres" }));
  quiet("like, with a version", db({ image }), own({ like: "postgres:17" }));
  gives(
    "warning two-writers",
    "a single writer",
    db({ image, spec: {} }, { storageClassName: "local-path" }),
    own({ dataDirectory: DATA, singleWriter: true }),
  );

  test.each([
    ["{ name: a, like: postgress }", "expected a known image"],
    ["{ name: a, singleWriter: true }", "expected like or dataDirectory"],
    ["{ name: a, dataDirectory: data }", "expected an absolute path"],
    ["{ name: 'a:1', like: mysql }", "without a tag"],
  ])("the mistake in %s is named", (entry, reason) => {
    const { mistakes, data } = readConfig(
      new SourceText("/.claimcheck.yaml", `images: [${entry}, { name: b, like: mysql }]`),
      [],
    );
    expect(mistakes).toMatchObject([{ reason: expect.stringContaining(reason) }]);
    expect(data.images).toEqual([{ name: "b", like: "mysql" }]);
  });
});

test.each([
  [
    "image:",
    { env: BELOW },
    /keeps its data in \/var\/lib\/postgresql\/data\/pgdata.*Yes, in "pgdata" of claim "data"/s,
  ],
  ["mountPath:", { image: "postgres:18" }, /18\/docker.*No\. It is lost/s],
  ["image:", { container: FROM_SECRET }, /Not certain/],
])("a hover on %s says where the data goes", (key, options, says) => {
  const { service, texts } = analyse(db(options));
  const cursor = { path: `${ROOT}/app.yaml`, offset: texts["app.yaml"].indexOf(key) + key.length + 2 };
  expect(hoverAt(service.graph(), cursor).markdown.replaceAll("\\", "")).toMatch(says);
});
