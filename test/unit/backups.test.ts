import { describe, expect, test } from "vitest";
import { groupByApp } from "../../server/src/editor/map/apps";
import { drawMap } from "../../server/src/editor/map/draw";
import { filtered } from "../../server/src/editor/map/narrow";
import { selectObjects } from "../../server/src/editor/map/select";
import { hoverAt } from "../../server/src/editor/hover";
import { mentionAt } from "../../server/src/editor/navigation";
import { rename } from "../../server/src/editor/rename";
import { renamableAt } from "../../server/src/editor/rename/subject";
import { inventoryOf } from "../../server/src/inventory/inventory";
import { planOf } from "../../server/src/plan/plan";
import { analyse, ROOT } from "../support/analysis";
import { gives, quiet } from "../support/cases";
import * as k from "../support/objects";

const inShop = (...objects) => objects.map((one) => k.inNamespace("shop", one));
const custom = (group, kind, spec, name = "nightly") =>
  k.inNamespace("shop", k.object(`${group}/v1`, kind, name, { spec }));
const CRON = "0 2 * * *";

function app({ annotations = undefined, labels = undefined, claim = {}, replicas = 1 } = {}) {
  const web = k.deployment("web", { ...k.RECREATE, replicas, claims: ["data"] });
  web.spec.template.metadata.annotations = annotations;
  return inShop(web, k.withMetadata(k.claim("data", claim), { labels }));
}

/** What backs up the first claim: `none`, `unknown`, or each tool with what it keeps. */
function backupsOf(files, context = {}) {
  const [{ backups, doubt }] = inventoryOf(analyse(files, context).service.graph(), () => true);
  return backups.map(({ tool, is }) => `${tool.id} ${is}`).join() || (doubt ? "unknown" : "none");
}
const table = (rows) => test.each(rows)("%s: %s", (expected, _, files) => expect(backupsOf(files)).toBe(expected));

const FILES = { defaultVolumesToFsBackup: true };
const ONLY_FILES = { ...FILES, snapshotVolumes: false };
const NO_FILES = { defaultVolumesToFsBackup: false };
const written = (source) => [...app({ claim: { volumeName: "pv" } }), k.volume("pv", source)];
const HOST_PATH = { hostPath: { path: "/srv" } };
const server = (...args) =>
  k.deployment("velero", { pod: { containers: [{ name: "velero", args: ["server", ...args] }] } });
const policy = (conditions, type) => [
  k.schedule({ ...FILES, resourcePolicy: { kind: "configmap", name: "policy" } }),
  k.object("v1", "ConfigMap", "policy", {
    data: { "p.yaml": JSON.stringify({ volumePolicies: [{ conditions, action: { type } }] }) },
  }),
];

describe("Velero", () =>
  table([
    ["velero copy", "files by default", [...app(), k.schedule(FILES)]],
    [
      "velero copy",
      "files by annotation",
      [...app({ annotations: { "backup.velero.io/backup-volumes": "data" } }), k.schedule({})],
    ],
    ["velero snapshot", "no files", [...app(), k.schedule({})]],
    ["velero copy", "a snapshot that is moved", [...app(), k.schedule({ snapshotMoveData: true })]],
    ["velero copy", "a pod that is selected", [...app(), k.schedule({ ...FILES, labelSelector: k.app("web") })]],
    ["velero copy", "a glob", [...app(), k.schedule({ ...FILES, includedNamespaces: ["sh*"] })]],
    [
      "velero copy",
      "the server's flag",
      [...app(), k.schedule({}), server("--default-volumes-to-fs-backup"), k.daemonSet("node-agent")],
    ],
    [
      "none",
      "files, of a claim that is selected without its pod",
      [
        ...app({ labels: { tier: "db" } }),
        k.schedule({ ...ONLY_FILES, labelSelector: { matchLabels: { tier: "db" } } }),
      ],
    ],
    ["unknown", "files, with no replica", [...app({ replicas: 0 }), k.schedule(ONLY_FILES)]],
    ["unknown", "a snapshot without the volumes", [...app(), k.schedule({ excludedResources: ["persistentvolumes"] })]],
    [
      "none",
      "both kinds of selector",
      [...app(), k.schedule({ labelSelector: k.app("web"), orLabelSelectors: [k.app("web")] })],
    ],
    ["none", "no node agent", [...app(), k.schedule(FILES), server()]],
    ["none", "no snapshotter", [...app(), k.schedule({}), server()]],
    [
      "none",
      "an excluded namespace",
      [...app(), k.schedule({ includedNamespaces: ["*"], excludedNamespaces: ["shop"] })],
    ],
    ["none", "other resources", [...app(), k.schedule({ includedResources: ["secrets"] })]],
    ["none", "an excluded claim", [...app({ labels: { "velero.io/exclude-from-backup": "true" } }), k.schedule(FILES)]],
    ["none", "paused", [...app(), { ...k.schedule(FILES), spec: { schedule: CRON, paused: true } }]],
    ["none", "a hostPath", [...written(HOST_PATH), k.schedule(FILES)]],
    ["none", "a snapshot of an export", [...written(k.NFS), k.schedule(NO_FILES)]],
    ["unknown", "the same, where the server's flags are not known", [...written(k.NFS), k.schedule({})]],
    ["unknown", "a claim in no known namespace", [k.claim("data"), k.schedule({ includedNamespaces: ["shop"] })]],
    ["none", "a policy that skips it", [...app(), ...policy({ capacity: "0,5Gi" }, "skip")]],
    ["velero copy", "a policy for others", [...app(), ...policy({ capacity: "10Gi," }, "skip")]],
    ["unknown", "a policy that cannot be told", [...app(), ...policy({ storageClass: ["slow"] }, "skip")]],
  ]));

const volSync = (spec = {}) =>
  custom("volsync.backube", "ReplicationSource", { sourcePVC: "data", restic: { repository: "r" }, ...spec });
const KOPIUR = "kopiur.home-operations.com";
const kopiur = (name = "data") => [
  custom(KOPIUR, "SnapshotPolicy", { sources: [{ pvc: { name } }] }),
  custom(KOPIUR, "SnapshotSchedule", { policyRef: { name: "nightly" }, schedule: { cron: CRON } }),
];
const k8up = (spec = {}) => custom("k8up.io", "Schedule", { backup: { schedule: CRON }, ...spec });
const job = (task, groups = ["default"]) => custom("longhorn.io", "RecurringJob", { task, groups, cron: CRON });
const onLonghorn = (labels = undefined) => app({ labels, claim: { storageClassName: "longhorn" } });
const NIGHTLY = { "recurring-job.longhorn.io/nightly": "enabled" };
const FROM_CLAIM = { "recurring-job.longhorn.io/source": "enabled" };
const cluster = (spec) =>
  custom("postgresql.cnpg.io", "Cluster", { instances: 1, storage: { size: "1Gi" }, ...spec }, "db");
const scheduled = (spec = {}) =>
  custom("postgresql.cnpg.io", "ScheduledBackup", { cluster: { name: "db" }, schedule: CRON, ...spec });
const STORE = { barmanObjectStore: { destinationPath: "s3://b" } };
const PLUGIN = { plugins: [{ name: "barman", isWALArchiver: true, parameters: { barmanObjectName: "store" } }] };
const snapshots = (spec = {}) => custom("snapscheduler.backube", "SnapshotSchedule", { schedule: CRON, ...spec });

describe("the other tools", () =>
  table([
    ["volsync copy", "with no trigger", [...app(), volSync()]],
    ["none", "VolSync by hand", [...app(), volSync({ trigger: { manual: "once", schedule: CRON } })]],
    ["none", "VolSync in another namespace", [...app(), k.inNamespace("other", volSync())]],
    ["kopiur copy", "a policy with a schedule", [...app(), ...kopiur()]],
    ["none", "a policy with none", [...app(), kopiur()[0]]],
    ["k8up copy", "its namespace", [...app(), k8up()]],
    ["k8up snapshot", "to a local path", [...app(), k8up({ backend: { local: { mountPath: "/b" } } })]],
    ["longhorn copy", "the default group", [...onLonghorn(), job("backup")]],
    ["longhorn snapshot", "snapshots", [...onLonghorn(), job("snapshot")]],
    ["longhorn copy", "a label", [...onLonghorn({ ...NIGHTLY, ...FROM_CLAIM }), job("backup", [])]],
    [
      "none",
      "a trim job ends the default",
      [...onLonghorn({ "recurring-job.longhorn.io/trim": "enabled", ...FROM_CLAIM }), job("backup")],
    ],
    ["none", "another driver", [...app({ claim: { storageClassName: "gp3" } }), job("backup")]],
    ["unknown", "an unknown driver", [...app(), job("backup")]],
    ["cnpg copy", "an object store", [cluster({ backup: STORE }), scheduled()]],
    [
      "cnpg copy",
      "the plugin",
      [cluster(PLUGIN), scheduled({ method: "plugin", pluginConfiguration: { name: "barman" } })],
    ],
    ["none", "archived WAL alone", [cluster({ backup: STORE })]],
    ["snapscheduler snapshot", "every claim", [...app(), snapshots()]],
    ["none", "other claims", [...app(), snapshots({ claimSelector: k.app("db") })]],
  ]));

function release(chart, namespace, values = {}) {
  const spec = { chart, version: "1.0.0", sourceRef: { kind: "HelmRepository", name: chart } };
  return [
    k.object("helm.toolkit.fluxcd.io/v2", "HelmRelease", chart, { spec: { chart: { spec }, values } }),
    k.object("source.toolkit.fluxcd.io/v1", "HelmRepository", chart, { spec: { url: "https://charts.example" } }),
  ].map((one) => k.inNamespace(namespace, one));
}

describe("what was not read", () => {
  table([
    ["unknown", "Velero's own chart", [...app(), ...release("velero", "velero")]],
    ["unknown", "a chart in its namespace", [...app(), ...release("wiki", "shop")]],
    [
      "unknown",
      "Velero's chart, whose values leave out the node agent",
      [...app(), k.schedule(FILES), ...release("velero", "velero", { deployNodeAgent: false })],
    ],
    [
      "none",
      "K8up's chart, whose values make it opt-in",
      [...app(), k8up(), ...release("k8up", "k8up", { k8up: { skipWithoutAnnotation: true } })],
    ],
    ["unknown", "a source that is templated", [...app(), volSync({ sourcePVC: "${CLAIM}" })]],
    ["unknown", "a pause that is templated", [...app(), volSync({ paused: "${PAUSED}" })]],
    ["unknown", "a tool that is not modelled", [...app(), custom("config.kio.kasten.io", "Policy", {})]],
    ["none", "a chart in another", [...app(), ...release("wiki", "docs")]],
    [
      "unknown",
      "a schedule that does not parse",
      { "a.yaml": app(), "b.yaml": "apiVersion: velero.io/v1\nkind: Schedule\nspec: [\n" },
    ],
  ]);
});

test("one environment's schedule does not cover another's claim", () => {
  const overlay = (...more) => [{ resources: ["../base", ...more] }];
  const files = {
    "base/kustomization.yaml": [{ resources: ["app.yaml"] }],
    "base/app.yaml": app(),
    "dev/kustomization.yaml": overlay(),
    "prod/kustomization.yaml": overlay("velero.yaml"),
    "prod/velero.yaml": [k.schedule(FILES)],
  };
  const entries = inventoryOf(analyse(files).service.graph(), () => true);
  expect(entries.map(({ object, backups }) => [object.site.build.label, backups.length])).toEqual([
    ["dev", 0],
    ["prod", 1],
  ]);
});

test("a claim that outlives its StatefulSet does not outlive the Namespace beside it", () => {
  const set = inShop(k.templated("db", { data: {} }));
  const exposureOf = (files) => inventoryOf(analyse(files).service.graph(), () => true)[0];
  expect(exposureOf(set)).toMatchObject({ survives: true, goesWithNamespace: false });
  expect(exposureOf([...set, k.object("v1", "Namespace", "shop")])).toMatchObject({
    survives: true,
    goesWithNamespace: true,
  });
});

describe("backup-misses-volume", () => {
  const FAULT = "warning backup-misses-volume";
  const KEY = "backup.velero.io/backup-volumes";
  const [web, data] = app();
  gives(FAULT, "an annotation on the workload itself", [k.annotated(web, { [KEY]: "data" }), data]);
  gives(FAULT, "a space in the list", app({ annotations: { [KEY]: " data" } }));
  gives(FAULT, "Longhorn's label alone", [...onLonghorn(NIGHTLY), job("backup", [])]);
  gives(FAULT, "K8up's annotation", [web, k.annotated(data, { "k8up.io/backup": "yes" }), k8up()]);
  gives(FAULT, "the default method, with the plugin", [cluster(PLUGIN), scheduled()]);
  gives(FAULT, "an export", [...written(k.NFS), k.schedule(NO_FILES)]);
  quiet("a namesake in another folder, which the schedule does not mean", {
    "basic/db.yaml": [cluster()],
    "backed-up/db.yaml": [cluster({ backup: { barmanObjectStore: {} } }), scheduled()],
  });
  quiet("another tool covers it", [...written(k.NFS), k.schedule(NO_FILES), volSync()]);
  quiet("it is disposable", [...written(k.NFS), k.schedule(NO_FILES)], { config: { disposable: ["shop/data"] } });
  quiet("a wrong name, where all files are copied", [...app({ annotations: { [KEY]: "other" } }), k.schedule(FILES)]);
});

describe("the plan", () => {
  const planFor = (committed, files) => planOf(analyse(files, { committed }).service.comparing);
  const verdictOf = (...revisions) =>
    planFor(...revisions).findings.map(({ finding, fails }) => `${finding.rule} ${fails}`);

  test("fails where a backup stops, whichever side brings that about", () => {
    const DROPPED = ["backup-dropped true"];
    expect(verdictOf([...app(), volSync()], app())).toEqual(DROPPED);
    expect(verdictOf([...app(), volSync()], [...app(), volSync({ paused: true })])).toEqual(DROPPED);
    const schedule = k.schedule({ snapshotVolumes: false, ...NO_FILES });
    const annotated = app({ annotations: { "backup.velero.io/backup-volumes": "data" } });
    expect(verdictOf({ "a.yaml": annotated, "b.yaml": [schedule] }, { "a.yaml": app(), "b.yaml": [schedule] })).toEqual(
      DROPPED,
    );
  });

  test("fails where a volume policy or an ObjectStore ends a backup", () => {
    const under = (type) => ({ "a.yaml": app(), "b.yaml": policy({ capacity: "0,5Gi" }, type) });
    expect(verdictOf(under("fs-backup"), under("skip"))).toEqual(["backup-dropped true"]);
    const database = [
      cluster(PLUGIN),
      scheduled({ method: "plugin", pluginConfiguration: { name: PLUGIN.plugins[0].name } }),
    ];
    const store = custom("barmancloud.cnpg.io", "ObjectStore", {}, "store");
    expect(verdictOf([...database, store], database)).toEqual(["backup-dropped true"]);
  });

  test("does not compare a backup that an unread chart may have taken over", () => {
    const plan = planFor([...app(), volSync()], [...app(), ...release("wiki", "shop")]);
    expect(plan).toMatchObject({ fails: true, findings: [], notCompared: [{ cause: "chart-not-fetched" }] });
  });

  test("passes where the app is stopped, or K8up dumps it instead", () => {
    expect(planFor([...app(), k.schedule(ONLY_FILES)], [...app({ replicas: 0 }), k.schedule(ONLY_FILES)]).fails).toBe(
      false,
    );
    const [web, data] = app({ annotations: { "k8up.io/backupcommand": "pg_dump" } });
    expect(planFor([...app(), k8up()], [web, k.annotated(data, { "k8up.io/backup": "false" }), k8up()]).fails).toBe(
      false,
    );
  });

  test("passes where another tool takes over", () => {
    expect(planFor([...app(), volSync()], [...app(), ...kopiur()]).fails).toBe(false);
  });

  test("says beside a destroy whether a backup is set up, and still fails", () => {
    const { fails, claims } = planFor([...app(), volSync()], [k.claim("other")]);
    expect({ fails, backup: claims[0].backup }).toEqual({ fails: true, backup: expect.stringContaining("VolSync's") });
    expect(planFor(app(), [k.claim("other")]).claims[0].backup).toBe("None is set up.");
  });

  test("knows that a claim which is restored from the old one's backup is not empty", () => {
    const restored = (policy) => {
      const dataSourceRef = { apiGroup: KOPIUR, kind: "Restore", name: "nightly" };
      const restore = custom(KOPIUR, "Restore", { source: { fromPolicy: { name: policy } } });
      return [
        ...inShop(
          k.deployment("web", {
            ...k.RECREATE,
            mounts: ["data"],
            pod: { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "next" } }] },
          }),
          k.claim("next", { dataSourceRef }),
        ),
        ...kopiur("next"),
        restore,
      ];
    };
    expect(verdictOf([...app(), ...kopiur()], restored("nightly"))).toEqual([]);
    expect(verdictOf([...app(), ...kopiur()], restored("other"))).toEqual(["claim-dropped true"]);
  });
});

describe("restore-cannot-start", () => {
  const FAULT = "warning restore-cannot-start";
  const classes = [k.storageClass("a", k.EBS), k.storageClass("b", "disk.csi.azure.com"), k.storageClass("c", k.EBS)];
  const fromSnapshot = (spec) => [
    ...classes,
    k.claim("data", { storageClassName: "a" }),
    k.object("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "s", {
      spec: { source: { persistentVolumeClaimName: "data" } },
    }),
    k.claim("copy", { storageClassName: "a", dataSource: { kind: "VolumeSnapshot", name: "s" }, ...spec }),
  ];
  gives(FAULT, "another driver", fromSnapshot({ storageClassName: "b" }));
  gives(FAULT, "another mode", fromSnapshot({ volumeMode: "Block" }));
  quiet("another class of the driver", fromSnapshot({ storageClassName: "c" }));
  const recovering = (parameters) =>
    cluster({
      ...PLUGIN,
      bootstrap: { recovery: { source: "old" } },
      externalClusters: [{ name: "old", plugin: { parameters } }],
    });
  gives(FAULT, "the plugin's default server", [recovering({ barmanObjectName: "store" })]);
  quiet("another server", [recovering({ barmanObjectName: "store", serverName: "old" })]);
});

describe("the editor", () => {
  const files = { "app.yaml": [...app(), ...inShop(k.claim("music"))], "backup.yaml": kopiur() };
  const { service, texts } = analyse(files);
  const cursor = (name, text) => ({ path: `${ROOT}/${name}`, offset: texts[name].indexOf(text) + text.length - 1 });

  test("has the backup on a claim's hover", () => {
    expect(hoverAt(service.graph(), cursor("app.yaml", "claimName: data")).markdown).toContain(
      "kopiur's SnapshotSchedule",
    );
  });

  test("finds the claims with no backup on the map", () => {
    const graph = service.graph();
    const { nodes } = filtered(groupByApp(drawMap(graph, selectObjects(graph, "workspace"), [])), "No backup");
    expect(nodes.filter(({ column }) => column === "claim").map(({ name }) => name)).toEqual(["music"]);
  });

  test("follows a backup's reference to its claim", () => {
    const at = cursor("backup.yaml", "name: data");
    expect(mentionAt(service.graph(), at).declarations.map(({ object }) => object.title)).toEqual(['claim "data"']);
    const { files: edits } = rename(service.graph(), renamableAt(service.graph(), at), "files");
    expect(edits.map(({ newText }) => newText.includes("name: files"))).toEqual([true, true]);
  });
});
