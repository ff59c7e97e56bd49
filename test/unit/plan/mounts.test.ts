import { describe, expect, test } from "vitest";
import {
  annotated,
  claim,
  database,
  deployment,
  EBS,
  job,
  NFS,
  object,
  statefulSet,
  storageClass,
  templated,
  volume,
  withMetadata,
} from "../../support/objects";
import { cluster, planBetween, release, SETTINGS } from "./support";

const planFor = (before, after) => planBetween({ "app.yaml": before }, { "app.yaml": after });

/** Each line that fails the plan, as `data-left-behind data` or `destroy data`. */
function failuresOf({ fails, claims, findings, notCompared }) {
  const lines = [
    ...claims.filter((one) => one.fails).map(({ action, name }) => `${action} ${name}`),
    ...findings
      .filter((one) => one.fails)
      .map((one) => [one.finding.rule, ...one.claims.map(({ name }) => name)].join(" ")),
    ...notCompared.map(() => "unread"),
  ];
  expect(fails).toBe(lines.length > 0);
  return lines;
}

const failsWith = (_, before, after, expected) => expect(failuresOf(planFor(before, after))).toEqual(expected);

const LEFT = ["data-left-behind data"];
const MOUNT = { name: "data", mountPath: "/var/lib/postgresql/data" };
const NO_MOUNTS = { volumeMounts: undefined };
const EMPTY = { volumes: [{ name: "data", emptyDir: {} }] };
const on = (claimName, name = "data") => ({ volumes: [{ name, persistentVolumeClaim: { claimName } }] });
const db = (options = {}) => [database(options), claim("data")];

describe("PostgreSQL, while its claim stays,", () => {
  test.each([
    ["gets an emptyDir", db({ pod: EMPTY }), LEFT, "gets a volume that goes with the pod"],
    ["loses its mount", db({ container: NO_MOUNTS }), LEFT, "gets no volume there"],
    ["loses its mountPath", db({ mount: { mountPath: undefined } }), LEFT, "gets no volume there"],
    ["points at a new claim", [...db({ pod: on("fresh") }), claim("fresh")], LEFT, 'gets claim "fresh" there'],
    ["gets another subPath", db({ mount: { subPath: "db" } }), LEFT, 'will now look in "db"'],
  ])("%s", (_, after, expected, words) => {
    const plan = planFor(db(), after);
    expect(failuresOf(plan)).toEqual(expected);
    expect(plan.findings[0].finding.message).toContain(words);
  });

  const clone = claim("fresh", { dataSource: { kind: "PersistentVolumeClaim", name: "data" } });

  test.each([
    ["has its volume renamed", db(), db({ pod: on("data", "disk"), mount: { name: "disk" } }), []],
    ["is renamed", db(), [withMetadata(database(), { name: "postgres" }), claim("data")], []],
    ["points at a clone", db(), [...db({ pod: on("fresh") }), clone], []],
    ["points at another directory of one", db(), [...db({ pod: on("fresh"), mount: { subPath: "db" } }), clone], LEFT],
  ])("%s", failsWith);
});

test("a kustomization's folder moves, and its mount goes", () => {
  const within = (folder, objects) => ({
    [`${folder}/kustomization.yaml`]: "resources: [app.yaml]\n",
    [`${folder}/app.yaml`]: objects,
  });
  const failuresAfter = (objects) => failuresOf(planBetween(within("apps/db", db()), within("data/store", objects)));
  expect(failuresAfter(db({ container: NO_MOUNTS }))).toEqual(LEFT);
  expect(failuresAfter(db())).toEqual([]);
  const renamed = withMetadata(database({ pod: EMPTY }), { name: "store" });
  expect(failuresAfter([renamed, claim("data")])).toEqual(LEFT);
});

describe("a mount that moves to /srv", () => {
  const at = (mountPath, setting) => db({ image: "notes", mount: { mountPath }, env: { FOLDER: setting } });

  test.each([
    ["/srv", []],
    ["sqlite:////srv/notes.db", []],
    ["/opt/srv", LEFT],
    ["/srv-old", LEFT],
  ])("with a setting of %s", (setting, expected) => failsWith("", at("/data", "/data"), at("/srv", setting), expected));
});

test("a claim that loses its size is refused", () => {
  const sizeless = { ...claim("data"), spec: { accessModes: ["ReadWriteOnce"] } };
  expect(failuresOf(planFor([claim("data")], [sizeless]))).toEqual(["refuse data", "immutable-field data"]);
});

describe("volumeMounts at the pod's level", () => {
  const slipped = (pod = {}, image = undefined) =>
    db({ image, container: NO_MOUNTS, pod: { volumeMounts: [MOUNT], ...pod } });

  test.each([
    ["go, with the volume", slipped(), db({ container: NO_MOUNTS, pod: { volumes: undefined } }), LEFT],
    ["stay, and get an emptyDir", slipped(), slipped(EMPTY), LEFT],
    ["go back, and get an emptyDir", slipped(), db({ pod: EMPTY }), LEFT],
    ["go back, and get a new claim", slipped(), [...db({ pod: on("fresh") }), claim("fresh")], LEFT],
    ["go back", slipped(), db(), []],
    ["stay through another edit", slipped(), slipped({}, "postgres:17.6"), []],
    ["are new", db(), slipped(), LEFT],
  ])("%s", failsWith);
});

describe("a StatefulSet", () => {
  const set = (name = "db", options = {}) => [templated(name, { data: {} }, options)];
  const stateless = (serviceName) => [statefulSet("web", { serviceName })];

  test.each([
    ["is renamed", set(), set("store"), ["claim-dropped data-db-0"]],
    ["gets another serviceName", set(), set("db", { serviceName: "other" }), ["immutable-field data-db-0"]],
    ["without storage gets another serviceName", stateless("web"), stateless("other"), []],
    ["is scaled down", set("db", { replicas: 2 }), set("db", { replicas: 1 }), []],
  ])("%s", failsWith);

  test("is told of --cascade=orphan only if its pods would keep their data", () => {
    const adviceFor = (after) => {
      const { fails, claims, findings } = planFor(set(), after);
      expect(fails).toBe(true);
      return [...claims.map(({ safeRoute }) => safeRoute), ...findings.map(({ finding }) => finding.message)].join(
        "\n",
      );
    };
    expect(adviceFor([templated("db", { data: {} }, { serviceName: "other" })])).toContain("--cascade=orphan");
    const advice = adviceFor([statefulSet("db", { serviceName: "db", mounts: ["data"], pod: EMPTY })]);
    expect(advice).toContain("its pods start without their data");
    expect(advice).not.toContain("--cascade=orphan");
  });
});

test("an app that is removed does not live on in another of its program that is renamed", () => {
  const claims = [claim("orders"), claim("users")];
  const app = (name, claimName) => deployment(name, { claims: [claimName] });
  const before = [app("orders", "orders"), app("users", "users"), ...claims];
  expect(failuresOf(planFor(before, [app("accounts", "users"), ...claims]))).toEqual([]);
});

describe("a hook claim whose volume is retained", () => {
  const RETAINED = { ...storageClass("retained", EBS), reclaimPolicy: "Retain" };
  const hook = annotated(claim("data", { storageClassName: "retained" }), {
    "helm.sh/hook": "pre-install,pre-upgrade",
  });
  const shop = (...objects) => cluster([RETAINED, release("shop", [hook, ...objects])]);

  test.each([
    ["leaves its database empty at an upgrade", database(), ["claim-destroyed data"]],
    ["is scratch space for a Job", job("migrate", { claims: ["data"] }), []],
  ])("%s", (_, user, expected) => expect(failuresOf(planBetween(shop(user), shop(user, SETTINGS)))).toEqual(expected));
});

describe("a new claim on the old volume", () => {
  const DISK = volume("disk", { ...NFS, storageClassName: "", persistentVolumeReclaimPolicy: "Retain" });
  const shop = (name, annotations = undefined) => {
    const written = annotated(claim(name, { storageClassName: "", volumeName: "disk" }), annotations);
    return cluster([DISK, release("shop", [database({ pod: on(name) }), written])]);
  };

  test.each([
    ["keeps the data", undefined, []],
    ["does not, as a hook that no upgrade runs", { "helm.sh/hook": "pre-install" }, ["claim-dropped data"]],
  ])("%s", (_, annotations, expected) =>
    expect(failuresOf(planBetween(shop("data"), shop("fresh", annotations)))).toEqual(expected),
  );
});

describe("a new claim that only fits a volume", () => {
  const disk = (name) => volume(name, { ...NFS, storageClassName: "", persistentVolumeReclaimPolicy: "Retain" });
  const shop = (name, volumeName) => [
    disk(volumeName),
    database({ pod: on(name) }),
    claim(name, { storageClassName: "" }),
  ];

  test("does not get the one that the old claim had", () => {
    const plan = planFor(shop("data", "disk"), shop("fresh", "disk"));
    expect(failuresOf(plan)).toEqual(["claim-dropped data"]);
    expect(plan.claims.find(({ name }) => name === "fresh").reason).toContain('does not get volume "disk"');
  });

  test("gets a new volume of the same export", () =>
    expect(failuresOf(planFor(shop("data", "disk"), shop("fresh", "other")))).toEqual([]));
});

describe("an init container that mounts the claim", () => {
  const init = (image, ...command) => ({
    initContainers: [{ name: "init", image, command, volumeMounts: [{ name: "data", mountPath: "/d" }] }],
  });
  const running = (image, pod) => db({ image, pod, env: { PGDATA: "/var/lib/postgresql/data/pg" } });
  const OLD = running("postgres:16.3", init("busybox:1.36", "prepare"));
  const MISMATCH = ["data-version-mismatch data"];

  test.each([
    ["gets a new tag", OLD, running("postgres:17.2", init("busybox:1.37", "prepare")), MISMATCH],
    ["only sets owners", OLD, running("postgres:17.2", init("busybox", "chown", "-R", "999", "/d")), MISMATCH],
    ["runs something new", OLD, running("postgres:17.2", init("busybox:1.36", "upgrade")), ["unread"]],
    ["is made to upgrade", OLD, running("postgres:17.2", init("pgautoupgrade/pgautoupgrade:17")), []],
    [
      "stays, and the server's tag hides its version",
      OLD,
      running("postgres", init("busybox:1.36", "prepare")),
      ["unread"],
    ],
  ])("%s", failsWith);
});

describe("an image that is not known", () => {
  const DATA = { name: "data", mountPath: "/data" };
  const VOLUMES = [...on("data").volumes, { name: "empty", emptyDir: {} }];
  const container = (more = {}) => ({ name: "notes", image: "acme/notes:1", volumeMounts: [DATA], ...more });
  const app = (containers, pod = {}) => [
    deployment("notes", { pod: { containers: [containers].flat(), volumes: VOLUMES, ...pod } }),
    claim("data"),
  ];
  const mounting = (...volumeMounts) => app(container({ volumeMounts }));
  const withEnv = (value, mount = {}) =>
    app(container({ env: [{ name: "A", value }], volumeMounts: [{ ...DATA, ...mount }] }));
  const OLD = mounting(DATA);
  const sidecar = (volumeMounts) => ({ name: "exporter", image: "exporter", volumeMounts });
  const onHost = (node, volumeMounts = [DATA]) =>
    app(container({ volumeMounts }), { nodeName: node, volumes: [{ name: "data", hostPath: { path: "/srv" } }] });
  const EXPRESSION = { subPathExpr: "$(A)" };

  test.each([
    [
      "gets a new tag and path",
      OLD,
      app(container({ image: "acme/notes:2", volumeMounts: [{ ...DATA, mountPath: "/dta" }] })),
      ["unread"],
    ],
    ["gets a deeper path", OLD, mounting({ ...DATA, mountPath: "/data/files" }), ["unread"]],
    ["gets that with its subPath", OLD, mounting({ ...DATA, mountPath: "/data/files", subPath: "files" }), []],
    ["has a part covered", OLD, mounting(DATA, { name: "empty", mountPath: "/data/files" }), ["unread"]],
    ["has its cache covered", OLD, mounting(DATA, { name: "empty", mountPath: "/data/cache" }), []],
    [
      "takes /tmp off the claim",
      mounting(DATA, { ...DATA, mountPath: "/tmp", subPath: "tmp" }),
      mounting(DATA, { name: "empty", mountPath: "/tmp" }),
      [],
    ],
    ["has a setting leave the mount", withEnv("/data"), withEnv("/var/lib/notes"), ["unread"]],
    ["has the variable of its subPathExpr changed", withEnv("blue", EXPRESSION), withEnv("green", EXPRESSION), LEFT],
    ["gets a subPathExpr that is not known", OLD, mounting({ ...DATA, ...EXPRESSION }), ["unread"]],
    ["has its sidecar give up the claim", app([container(), sidecar([DATA])]), app([container(), sidecar([])]), []],
    [
      "leaves the claim to its sidecar",
      app([container(), sidecar([DATA])]),
      app([container({ volumeMounts: [] }), sidecar([DATA])]),
      LEFT,
    ],
    [
      "is renamed beside a sidecar, and gets an emptyDir",
      app([container(), sidecar([])]),
      app([container({ name: "app", image: "server" }), sidecar([])], EMPTY),
      LEFT,
    ],
    ["leaves the node of its hostPath", onHost("a"), onHost("b"), ["data-left-behind notes"]],
    ["loses its only hostPath", onHost("a"), onHost("a", []), ["unread"]],
  ])("%s", failsWith);
});

test("a StatefulSet is followed when its name and its image change at once", () => {
  const set = (name, image) => [templated(name, { data: {} }, { pod: { containers: [{ name, image }] } })];
  expect(failuresOf(planFor(set("db", "acme/db"), set("store", "acme/store")))).toEqual(["claim-dropped data-db-0"]);
});

describe("an operator's resource", () => {
  const postgres = (spec) => [
    object("acid.zalan.do/v1", "postgresql", "db", {
      spec: { numberOfInstances: 1, volume: { size: "1Gi" }, postgresql: { version: "16" }, ...spec },
    }),
  ];

  test.each([
    ["gets a subPath", postgres(), postgres({ volume: { size: "1Gi", subPath: "pg" } }), ["unread"]],
    ["goes back a major version", postgres(), postgres({ postgresql: { version: "15" } }), ["unread"]],
    ["goes on to the next", postgres(), postgres({ postgresql: { version: "17" } }), []],
  ])("%s", failsWith);
});

test("a claim template that shrinks is not advised to be changed by hand", () => {
  const { claims } = planFor(
    [templated("db", { data: { size: "5Gi" } })],
    [templated("db", { data: { size: "2Gi" } })],
  );
  expect(claims.map(({ safeRoute }) => safeRoute)).toEqual([expect.stringContaining("copy its data")]);
});
