import { describe, expect, test } from "vitest";
import { drawMap } from "../../server/src/editor/map/draw";
import { selectObjects } from "../../server/src/editor/map/select";
import { mentionAt } from "../../server/src/editor/navigation";
import { rename } from "../../server/src/editor/rename";
import { renamableAt } from "../../server/src/editor/rename/subject";
import { isParsedAtOnce } from "../../server/src/files/manifest-file";
import { OPERATORS } from "../../server/src/kubernetes/operators";
import { claim, deployment, EBS, RECREATE, storageClass, volume } from "../../server/src/rules/examples";
import { analyse, ROOT, textOf } from "../support/analysis";

const resource = (group, kind, spec, metadata = {}) => ({
  apiVersion: `${group}/v1`,
  kind,
  metadata: { name: "x", ...metadata },
  spec,
});
const spec = (storage, storageClassName) => ({
  accessModes: ["ReadWriteOnce"],
  storageClassName,
  resources: { requests: { storage } },
});
const named = (name, size, className) => ({ metadata: { name }, spec: spec(size, className) });
const volumes = [{ name: "extra", persistentVolumeClaim: { claimName: "extra" } }];
const monitoring = (kind) => (size, className) =>
  resource("monitoring.coreos.com", kind, {
    storage: { volumeClaimTemplate: { spec: spec(size, className) } },
    volumes,
  });

const pgo = (size, className) => ({ instances: [{ replicas: 2, dataVolumeClaimSpec: spec(size, className) }] });

/** `edits` is what growth, a smaller size and another class each lead to: a fate, or else a finding's severity. */
const ROWS = {
  Cluster: {
    of: (size, storageClass) =>
      resource("postgresql.cnpg.io", "Cluster", { instances: 2, storage: { size, storageClass } }),
    makes: ["x-1", "x-2"],
    edits: ["grow", "refuse", "info"],
    deleted: "destroy",
  },
  postgresql: {
    of: (size, storageClass) =>
      resource("acid.zalan.do", "postgresql", {
        numberOfInstances: 2,
        volume: { size, storageClass },
        additionalVolumes: [{ volumeSource: volumes[0] }],
      }),
    makes: ["pgdata-x-0", "pgdata-x-1"],
    names: true,
    edits: ["grow", "warning", "info"],
    deleted: "destroy",
  },
  PostgresCluster: {
    of: (size, className) => resource("postgres-operator.crunchydata.com", "PostgresCluster", pgo(size, className)),
    makes: ["x-00-0-pgdata", "x-00-1-pgdata"],
    edits: ["grow", "warning", "info"],
    deleted: "destroy",
  },
  PerconaPGCluster: {
    of: (size, className) => resource("pgv2.percona.com", "PerconaPGCluster", pgo(size, className)),
    makes: ["x-00-0-pgdata", "x-00-1-pgdata"],
    edits: ["grow", "warning", "info"],
    deleted: "orphan",
  },
  PerconaXtraDBCluster: {
    of: (size, className) =>
      resource(
        "pxc.percona.com",
        "PerconaXtraDBCluster",
        { pxc: { size: 1, volumeSpec: { persistentVolumeClaim: spec(size, className) } } },
        { finalizers: ["percona.com/delete-pxc-pvc"] },
      ),
    makes: ["datadir-x-pxc-0"],
    edits: ["warning", "refuse", undefined],
    deleted: "destroy",
  },
  PerconaServerMongoDB: {
    of: (size, className) =>
      resource("psmdb.percona.com", "PerconaServerMongoDB", {
        enableVolumeExpansion: true,
        replsets: [{ name: "rs0", size: 1, volumeSpec: { persistentVolumeClaim: spec(size, className) } }],
      }),
    makes: ["mongod-data-x-rs0-0"],
    edits: ["grow", "refuse", undefined],
    deleted: "orphan",
  },
  Prometheus: {
    of: monitoring("Prometheus"),
    makes: ["prometheus-x-db-prometheus-x-0"],
    names: true,
    edits: ["warning", "warning", "info"],
    deleted: "orphan",
  },
  Alertmanager: {
    of: monitoring("Alertmanager"),
    makes: ["alertmanager-x-db-alertmanager-x-0"],
    names: true,
    edits: ["warning", "warning", "info"],
    deleted: "orphan",
  },
  KafkaNodePool: {
    of: (size, name) =>
      resource(
        "kafka.strimzi.io",
        "KafkaNodePool",
        {
          replicas: 1,
          storage: {
            type: "jbod",
            volumes: [{ id: 3, type: "persistent-claim", size, class: name, deleteClaim: true }],
          },
          template: { pod: { volumes } },
        },
        { labels: { "strimzi.io/cluster": "bus" } },
      ),
    makes: ["data-3-bus-x-0"],
    names: true,
    edits: ["grow", "warning", "warning"],
    deleted: "destroy",
  },
  Kafka: {
    of: (size, name) =>
      resource("kafka.strimzi.io", "Kafka", {
        kafka: { replicas: 1, storage: { type: "persistent-claim", size, class: name } },
        zookeeper: { replicas: 1, storage: { type: "ephemeral" } },
      }),
    makes: ["data-x-kafka-0"],
    edits: ["grow", "warning", "warning"],
    deleted: "orphan",
  },
  Elasticsearch: {
    of: (size, className) =>
      resource("elasticsearch.k8s.elastic.co", "Elasticsearch", {
        nodeSets: [
          {
            name: "hot",
            count: 1,
            volumeClaimTemplates: [named("elasticsearch-data", size, className)],
            podTemplate: { spec: { volumes } },
          },
        ],
      }),
    makes: ["elasticsearch-data-x-es-hot-0"],
    names: true,
    edits: ["grow", "refuse", "refuse"],
    deleted: "destroy",
  },
  RabbitmqCluster: {
    of: (storage, storageClassName) =>
      resource("rabbitmq.com", "RabbitmqCluster", { persistence: { storage, storageClassName } }),
    makes: ["persistence-x-server-0"],
    edits: ["grow", "refuse", "warning"],
    deleted: "destroy",
  },
  MariaDB: {
    of: (size, storageClassName) =>
      resource("k8s.mariadb.com", "MariaDB", { storage: { size, storageClassName }, volumes }),
    makes: ["storage-x-0"],
    names: true,
    edits: ["grow", "refuse", "refuse"],
    deleted: "orphan",
  },
  Dragonfly: {
    of: (size, className) =>
      resource("dragonflydb.io", "Dragonfly", {
        replicas: 1,
        snapshot: { existingPersistentVolumeClaimName: "extra" },
        tiering: { persistentVolumeClaimSpec: spec(size, className) },
      }),
    makes: ["tiering-x-0"],
    names: true,
    edits: ["warning", "warning", "warning"],
    deleted: "orphan",
  },
  Tenant: {
    of: (size, className) =>
      resource("minio.min.io", "Tenant", {
        pools: [{ name: "a", servers: 1, volumesPerServer: 2, volumeClaimTemplate: named("data", size, className) }],
        additionalVolumes: volumes,
      }),
    makes: ["data0-x-a-0", "data1-x-a-0"],
    names: true,
    edits: ["grow", "warning", undefined],
    deleted: "orphan",
  },
  DataVolume: {
    of: (size, className) =>
      resource("cdi.kubevirt.io", "DataVolume", { pvc: spec(size, className), source: { pvc: { name: "extra" } } }),
    makes: ["x"],
    names: true,
    edits: ["refuse", "refuse", "refuse"],
    deleted: "destroy",
  },
  VirtualMachine: {
    of: (size, className) =>
      resource("kubevirt.io", "VirtualMachine", {
        dataVolumeTemplates: [{ metadata: { name: "root" }, spec: { storage: spec(size, className) } }],
        template: { spec: { volumes: [...volumes, { name: "root", dataVolume: { name: "root" } }] } },
      }),
    makes: ["root"],
    names: true,
    edits: ["warning", "warning", "warning"],
    deleted: "destroy",
  },
  ReplicationSource: {
    of: (capacity, storageClassName) =>
      resource("volsync.backube", "ReplicationSource", {
        sourcePVC: "extra",
        restic: { copyMethod: "Snapshot", capacity, storageClassName },
      }),
    makes: ["volsync-x-src", "volsync-src-x-cache"],
    names: true,
    edits: [undefined, undefined, undefined],
    deleted: undefined,
  },
  ReplicationDestination: {
    of: (capacity, storageClassName) =>
      resource("volsync.backube", "ReplicationDestination", {
        rsync: { capacity, storageClassName, accessModes: ["ReadWriteOnce"] },
      }),
    makes: ["volsync-x-dst"],
    edits: ["grow", "refuse", "warning"],
    deleted: "destroy",
  },
};

const CLASSES = [storageClass("disks", EBS), storageClass("faster", EBS)];
const mounting = (...claims) => deployment("web", { ...RECREATE, claims });
const flux = (force = false) => ({
  apiVersion: "kustomize.toolkit.fluxcd.io/v1",
  kind: "Kustomization",
  metadata: { name: "apps" },
  spec: { path: "./apps", prune: true, force },
});

function change(before, after, force = false) {
  const files = (objects) => ({
    "flux.yaml": [flux(force)],
    "apps/base.yaml": [...CLASSES, claim("extra")],
    "apps/x.yaml": objects.length > 0 ? objects : "",
  });
  const analysis = analyse(files(after), { committed: files(before) });
  return { ...analysis, fates: analysis.service.change.claimChanges.map(({ action, name }) => `${action} ${name}`) };
}

test("each operator has a row here", () => {
  expect(Object.keys(ROWS)).toEqual(Object.keys(OPERATORS).filter((kind) => kind !== "SnapshotPolicy"));
});

describe.each(Object.entries(ROWS))("%s", (kind, { of, makes, names, edits, deleted }) => {
  test("makes and names its claims", () => {
    const { service, findings } = analyse([of("2Gi", "disks"), ...CLASSES]);
    const [made] = service.graph().everywhere("operated");
    expect(made.claims.flatMap((one) => one.names)).toEqual(makes);
    expect(findings.map(({ rule, span }) => `${rule} ${textOf(span).split(" ").at(-1)}`)).toEqual(
      names ? ["claim-not-found extra"] : [],
    );
    expect(analyse([of("2Gi", "disks"), claim("extra"), mounting(...makes)]).verdicts).toEqual([]);
  });

  test("has its class checked, on the line that names it", () => {
    const { findings } = analyse([of("2Gi", "fastre"), claim("extra"), ...CLASSES]);
    expect(findings.length).toBeGreaterThan(0);
    for (const { rule, span } of findings) expect(`${rule} ${textOf(span)}`).toMatch(/^class-not-found \w+: fastre$/);
  });

  test("answers each edit as its operator does", () => {
    const outcomes = [of("3Gi", "disks"), of("1Gi", "disks"), of("2Gi", "faster")].map((edited) => {
      const { fates, findings } = change([of("2Gi", "disks")], [edited]);
      const action = fates[0]?.split(" ")[0];
      expect(findings.map(({ rule }) => rule).filter((rule) => rule !== "immutable-field")).toEqual([]);
      if (action) expect(findings.length > 0).toBe(action === "refuse");
      return action ?? findings[0]?.severity;
    });
    expect(outcomes).toEqual(edits);
  });

  test("takes its claims along, or leaves them", () => {
    const { fates, verdicts } = change([of("2Gi", "disks")], []);
    expect(fates).toEqual(deleted ? makes.map((name) => `${deleted} ${name}`) : []);
    expect(verdicts).toEqual(kind === "ReplicationSource" ? ["warning backup-dropped"] : []);
  });
});

const postgres = (fields = {}, name = "x") =>
  resource("postgresql.cnpg.io", "Cluster", { instances: 1, storage: { size: "2Gi" }, ...fields }, { name });

describe("a change of an operator's resource", () => {
  test("drops its claims where it is renamed, unless it restores from a backup", () => {
    const { fates, findings } = change([postgres()], [postgres({}, "y")]);
    expect(fates).toEqual(["destroy x-1", "create y-1"]);
    expect(findings.map(({ rule, span }) => `${rule} ${textOf(span)}`)).toEqual(['claim-dropped name: "y"']);
    expect(change([postgres()], [postgres({ bootstrap: { recovery: { source: "x" } } }, "y")]).verdicts).toEqual([]);
  });

  test("says who refuses, and offers the committed value", async () => {
    const analysis = change([postgres()], [postgres({ storage: { size: "1Gi" } })]);
    expect(analysis.findings[0].message).toContain("the webhook of CloudNativePG does not allow a smaller size");
    const [fix] = await analysis.fixes();
    expect(analysis.after(fix)["apps/x.yaml"]).toContain("size: 2Gi");
  });

  test("destroys its claims where force answers a refusal", () => {
    const { fates, verdicts } = change([postgres()], [postgres({ storage: { size: "1Gi" } })], true);
    expect({ fates, verdicts }).toEqual({
      fates: ["destroy x-1", "create x-1"],
      verdicts: ["warning claim-destroyed"],
    });
  });

  test("lists a replica that is given up, and warns only where no other has its data", () => {
    expect(change([postgres({ instances: 2 })], [postgres()])).toMatchObject({ fates: ["remove x-2"], verdicts: [] });
    const pool = (replicas) => {
      const one = ROWS.KafkaNodePool.of("2Gi", "disks");
      return [{ ...one, spec: { ...one.spec, replicas } }];
    };
    expect(change(pool(2), pool(1))).toMatchObject({
      fates: ["destroy data-3-bus-x-1"],
      verdicts: ["warning claim-destroyed"],
    });
  });

  test("is no scale-down where the count is templated", () => {
    expect(change([postgres({ instances: 3 })], [postgres({ instances: "${COUNT}" })]).fates).toEqual([]);
  });

  test("is refused where it removes walStorage", () => {
    const { fates, verdicts } = change([postgres({ walStorage: { size: "1Gi" } })], [postgres()]);
    expect({ fates, verdicts }).toEqual({ fates: ["refuse x-1-wal"], verdicts: ["warning immutable-field"] });
  });

  test("destroys the claims of a Prometheus whose StatefulSet takes them along", () => {
    const server = (size) => {
      const one = ROWS.Prometheus.of(size, "disks");
      return [{ ...one, spec: { ...one.spec, persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } } }];
    };
    expect(change(server("2Gi"), server("3Gi")).verdicts).toEqual(["warning claim-destroyed"]);
  });
});

test("a Cluster of another group is never parsed", () => {
  const { service } = analyse([{ ...postgres(), apiVersion: "cluster.x-k8s.io/v1beta1" }]);
  expect(service.revision.files.file(`${ROOT}/app.yaml`).resources.map(isParsedAtOnce)).toEqual([false]);
});

test("the binding rules read an operator's claims", () => {
  const shared = postgres({
    storage: { size: "1Gi", storageClass: "disks", pvcTemplate: { accessModes: ["ReadWriteMany"] } },
  });
  expect(analyse([shared, ...CLASSES]).verdicts).toEqual(["error access-mode-unsupported"]);
  const onVolume = (size) => [
    postgres({ storage: { size: "2Gi", storageClass: "" } }),
    volume("disk", { size, claimRef: { name: "x-1" }, nfs: { server: "nas", path: "/" } }),
  ];
  expect(analyse(onVolume("2Gi")).verdicts).toEqual([]);
  expect(analyse(onVolume("1Gi")).verdicts).toEqual(["warning claim-cannot-bind"]);
});

describe("in the editor", () => {
  const other = resource("example.com", "Backup", { pvcName: "extra" });
  const { service, texts } = analyse([
    ROWS.MariaDB.of("2Gi", "disks"),
    claim("extra"),
    mounting("storage-x-0"),
    other,
    ...CLASSES,
  ]);
  const at = (text) => ({ path: `${ROOT}/app.yaml`, offset: texts["app.yaml"].indexOf(text) + text.length - 1 });

  test("the map joins a resource to the claims that it makes and names", () => {
    const graph = service.graph();
    const { nodes, edges } = drawMap(graph, selectObjects(graph, "workspace"), []);
    const nameOf = (id) => nodes.find((node) => node.id === id).name;
    expect(edges.map(({ from, to }) => `${nameOf(from)} ${nameOf(to)}`)).toEqual(
      expect.arrayContaining(["x extra", "x storage-x-N", "storage-x-N disks", "web storage-x-N"]),
    );
  });

  test("a claimName leads to the resource that makes it, and cannot be renamed", () => {
    const cursor = at("claimName: storage-x-0");
    expect(mentionAt(service.graph(), cursor).declarations.map(({ object }) => object.title)).toEqual(['MariaDB "x"']);
    expect(() => renamableAt(service.graph(), cursor)).toThrow('An operator makes this claim for MariaDB "x"');
  });

  test("rename follows a known operator's reference, and names one that is a guess", () => {
    const graph = service.graph();
    const { files, caution } = rename(graph, renamableAt(graph, at("claimName: extra")), "spare");
    expect(files[0].newText).toMatch(/claimName: spare[^]*name: spare[^]*pvcName: extra/);
    expect(caution).toContain('(spec.pvcName in Backup "x")');
  });
});

test("Crunchy's only instance set, once renamed, takes all the data along", () => {
  const cluster = (name) =>
    resource("postgres-operator.crunchydata.com", "PostgresCluster", {
      instances: [{ name, dataVolumeClaimSpec: spec("1Gi", "a") }],
    });
  const { service } = analyse([cluster("b")], { committed: [cluster("a")] });
  expect(service.change.claimChanges.map(({ action }) => action)).toEqual(["destroy", "create"]);
});
