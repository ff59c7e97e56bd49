import { Unknown, type Value } from "../source/value";
import type { OperatedKind } from "./kinds";
import type { KubeObject } from "./object";
import { ORDINAL as N, type Disposal, type Operator, type Storage } from "./operated";
import { PodVolume } from "./pod-volume";
import { parseQuantity } from "./quantity";

// What each operator's own source says about storage. A `size` or `modes` that is a string is the operator's default.

const RWO = "ReadWriteOnce";

/** Nothing for a part that is absent or cannot be read. */
const from = (at: Value | undefined, storage: (at: Value) => Omit<Storage, "at">): Storage[] =>
  at && !at.isUnknown ? [{ at, ...storage(at) }] : [];
const itemsOf = (list: Value | undefined) => list?.items ?? [];
const textOf = (value: Value | undefined, ...path: string[]) => value?.get(...path)?.text ?? "";
const claimsIn = (volumes: Value | undefined) => itemsOf(volumes).map((volume) => new PodVolume(volume).claimName);
const deletedIf = (isDeleted: boolean | undefined): Disposal => (isDeleted ? "deleted" : "kept");

/** A field that the operator passes on to its StatefulSet's `persistentVolumeClaimRetentionPolicy`. */
const retention = (policy: Value | undefined) => ({
  whenDeleted: deletedIf(textOf(policy, "whenDeleted") === "Delete"),
  whenScaled: deletedIf(textOf(policy, "whenScaled") === "Delete"),
});

const cloudNativePG: Operator = {
  name: "CloudNativePG",
  source: "cloudnative-pg/cloudnative-pg: cluster_webhook.go, persistentvolumeclaim/build.go, cluster_scale.go",
  makes(cluster) {
    const storage = (part: Value | undefined, suffix: string) =>
      from(part, (at) => ({
        name: `${cluster.displayName}-${N}${suffix}`,
        count: cluster.spec("instances"),
        firstOrdinal: 1,
        spec: at.get("pvcTemplate"),
        size: at.get("size"),
        className: at.get("storageClass"),
        modes: RWO,
        whenDeleted: "deleted",
        whenScaled: "deleted",
        whenRemoved: "refused",
        copyOf: `instance${suffix}`,
      }));
    return [
      ...storage(cluster.spec("storage"), ""),
      ...storage(cluster.spec("walStorage"), "-wal"),
      ...itemsOf(cluster.spec("tablespaces")).flatMap((one) =>
        storage(one.get("storage"), `-tbs-${textOf(one, "name").toLowerCase().replaceAll("_", "-")}`),
      ),
    ];
  },
  restoresFrom: (cluster) =>
    cluster.spec("bootstrap", "recovery") ??
    cluster.spec("bootstrap", "pg_basebackup") ??
    cluster.spec("bootstrap", "initdb", "import"),
  restoredBy: "bootstrap.recovery or bootstrap.pg_basebackup",
  growth: "applied",
  shrink: "refused",
  otherClass: "new-claims",
};

const zalando: Operator = {
  name: "Zalando's Postgres operator",
  source: "zalando/postgres-operator: pkg/cluster/k8sres.go, volumes.go, resources.go, pkg/util/config/config.go",
  makes: (cluster) =>
    from(cluster.spec("volume"), (at) => ({
      name: `pgdata-${cluster.displayName}-${N}`,
      count: cluster.spec("numberOfInstances"),
      size: at.get("size"),
      className: at.get("storageClass"),
      modes: RWO,
      whenDeleted: "deleted",
    })),
  names: (cluster) =>
    itemsOf(cluster.spec("additionalVolumes")).map((one) =>
      one.get("volumeSource", "persistentVolumeClaim", "claimName"),
    ),
  restoresFrom: (cluster) => cluster.spec("clone") ?? cluster.spec("standby"),
  restoredBy: "clone",
  growth: "applied",
  shrink: "ignored",
  otherClass: "new-claims",
};

/** Each instance has four random characters in its name, for which the ordinal stands here. */
function pgoStorage(cluster: KubeObject, whenDeleted: Disposal, whenScaled: Disposal): Storage[] {
  const ofInstances = itemsOf(cluster.spec("instances")).flatMap((set, index) =>
    ["data", "wal"].flatMap((part) =>
      from(set.get(`${part}VolumeClaimSpec`), (spec) => ({
        name: `${cluster.displayName}-${textOf(set, "name") || String(index).padStart(2, "0")}-${N}-pg${part}`,
        count: set.get("replicas"),
        spec,
        whenDeleted,
        whenScaled,
        whenRemoved: whenScaled,
        // It keeps no member of a set that goes, not even the primary, so a new set has nobody to copy from.
        copyOf: `${part} of ${textOf(set, "name")}`,
      })),
    ),
  );
  const ofBackups = itemsOf(cluster.spec("backups", "pgbackrest", "repos")).flatMap((repo) =>
    from(repo.get("volume", "volumeClaimSpec"), (spec) => ({
      name: `${cluster.displayName}-${textOf(repo, "name")}`,
      spec,
      whenDeleted,
      whenRemoved: whenScaled,
    })),
  );
  return [...ofInstances, ...ofBackups];
}

const pgo = {
  names: (cluster) =>
    ["pgDataVolume", "pgWALVolume", "pgBackRestVolume"].map((key) =>
      cluster.spec("dataSource", "volumes", key, "pvcName"),
    ),
  restoresFrom: (cluster) =>
    cluster.spec("dataSource") ?? (cluster.spec("standby", "enabled")?.isTrue ? cluster.spec("standby") : undefined),
  restoredBy: "dataSource",
  growth: "applied",
  shrink: "ignored",
  otherClass: "new-claims",
} satisfies Partial<Operator>;

const crunchy: Operator = {
  ...pgo,
  name: "Crunchy's Postgres operator",
  source:
    "CrunchyData/postgres-operator: internal/naming/names.go, postgrescluster/postgres.go, instance.go, volumes.go",
  makes: (cluster) => pgoStorage(cluster, "deleted", "deleted"),
};

/** Percona's operators keep their claims, unless the resource has a finalizer that asks for the opposite. */
const deletedByFinalizer = ({ value }: KubeObject, name: string) =>
  deletedIf(value.get("metadata", "finalizers")?.strings.some((one) => one.replace("percona.com/", "") === name));

const perconaPostgres: Operator = {
  ...pgo,
  name: "Percona's PostgreSQL operator",
  source: "percona/percona-postgresql-operator: pgcluster/finalizer.go, postgrescluster/postgres.go, instance.go",
  makes: (cluster) => pgoStorage(cluster, deletedByFinalizer(cluster, "delete-pvc"), "kept"),
};

const perconaGrowth = {
  growth: "applied",
  growsOnlyWith: {
    name: "enableVolumeExpansion: true",
    isSetIn: (cluster) => {
      const scaling = cluster.spec("storageScaling");
      return (scaling ? scaling.get("enableVolumeScaling") : cluster.spec("enableVolumeExpansion"))?.isTrue === true;
    },
  },
  shrink: "stalls",
} satisfies Partial<Operator>;

const perconaXtraDB: Operator = {
  ...perconaGrowth,
  name: "Percona's XtraDB Cluster operator",
  source: "percona/percona-xtradb-cluster-operator: pkg/pxc/app/volumes.go, controller/pxc/controller.go, volumes.go",
  makes: (cluster) =>
    from(cluster.spec("pxc", "volumeSpec", "persistentVolumeClaim"), (spec) => ({
      name: `datadir-${cluster.displayName}-pxc-${N}`,
      count: cluster.spec("pxc", "size"),
      spec,
      modes: RWO,
      whenDeleted: deletedByFinalizer(cluster, "delete-pxc-pvc"),
      copyOf: "node",
    })),
};

const perconaMongoDB: Operator = {
  ...perconaGrowth,
  name: "Percona's MongoDB operator",
  source:
    "percona/percona-server-mongodb-operator: pkg/naming/naming.go, psmdb_controller.go, finalizers.go, volumes.go",
  makes(cluster) {
    const disposal = deletedByFinalizer(cluster, "delete-psmdb-pvc");
    const members = (set: Value | undefined, name: string) =>
      from(set?.get("volumeSpec", "persistentVolumeClaim"), (spec) => ({
        name: `mongod-data-${cluster.displayName}-${name}-${N}`,
        count: set?.get("size"),
        spec,
        modes: RWO,
        whenDeleted: disposal,
        whenScaled: disposal,
        whenRemoved: disposal,
        copyOf: name,
      }));
    const sharding = cluster.spec("sharding");
    return [
      ...itemsOf(cluster.spec("replsets")).flatMap((set) => members(set, textOf(set, "name"))),
      ...members(sharding?.get("enabled")?.isTrue ? sharding.get("configsvrReplSet") : undefined, "cfg"),
    ];
  },
};

const MOST_SHARDS = 100;

const prometheusOperator = (prefix: string): Operator => ({
  name: "the Prometheus operator",
  source: "prometheus-operator/prometheus-operator: pkg/prometheus/common.go, pkg/k8s/statefulset.go, storage.md",
  makes(server) {
    if (server.spec("storage", "emptyDir") ?? server.spec("storage", "ephemeral")) return [];
    const set = `${prefix}-${server.displayName}`;
    const length = Math.min(server.spec("shards")?.integer ?? 1, MOST_SHARDS);
    return Array.from({ length }, (_, shard) => (shard === 0 ? set : `${set}-shard-${shard}`)).flatMap((shard) =>
      from(server.spec("storage", "volumeClaimTemplate"), (at) => ({
        name: `${textOf(at, "metadata", "name") || `${set}-db`}-${shard}-${N}`,
        count: server.spec("replicas"),
        spec: at.get("spec"),
        modes: RWO,
        ...retention(server.spec("persistentVolumeClaimRetentionPolicy")),
        whenRemoved: retention(server.spec("persistentVolumeClaimRetentionPolicy")).whenDeleted,
      })),
    );
  },
  names: (server) => claimsIn(server.spec("volumes")),
  growth: "ignored",
  shrink: "ignored",
  otherClass: "new-claims",
  recreatesSetFor: { podManagementPolicy: "Parallel", serviceName: `${prefix}-operated` },
  keepsScaledBy: "persistentVolumeClaimRetentionPolicy.whenScaled: Retain",
});

/** `nodes` has `replicas` and `storage`. */
function kafkaStorage(nodes: Value | undefined, pod: string): Storage[] {
  const storage = nodes?.get("storage");
  const isJbod = textOf(storage, "type") === "jbod";
  const volumes = isJbod ? itemsOf(storage?.get("volumes")) : [storage];
  return volumes
    .filter((volume) => textOf(volume, "type") === "persistent-claim")
    .flatMap((volume) =>
      from(volume, (at) => {
        const disposal = deletedIf(at.get("deleteClaim")?.isTrue);
        return {
          name: `data-${isJbod ? `${textOf(at, "id")}-` : ""}${pod}-${N}`,
          count: nodes?.get("replicas"),
          size: at.get("size"),
          className: at.get("class"),
          modes: RWO,
          whenDeleted: disposal,
          whenScaled: disposal,
          // A change of the storage's type is ignored, so only a volume of a JBOD can go.
          whenRemoved: isJbod ? disposal : "kept",
        };
      }),
    );
}

const strimzi = {
  name: "Strimzi",
  source: "strimzi/strimzi-kafka-operator: StorageDiff.java, PersistentVolumeClaimUtils.java, PvcReconciler.java",
  growth: "applied",
  shrink: "ignored",
  otherClass: "ignored",
  ignoresAll: true,
  keepsScaledBy: "deleteClaim: false",
  marksClaims: true,
} as const;

const kafkaNodePool: Operator = {
  ...strimzi,
  makes: (pool) => kafkaStorage(pool.spec(), `${textOf(pool.labels, "strimzi.io/cluster")}-${pool.displayName}`),
  names: (pool) => claimsIn(pool.spec("template", "pod", "volumes")),
};

const kafka: Operator = {
  ...strimzi,
  makes(cluster) {
    const hasPools = cluster.annotation("strimzi.io/node-pools")?.text === "enabled";
    const parts = hasPools ? ["zookeeper"] : ["kafka", "zookeeper"];
    return parts.flatMap((part) => kafkaStorage(cluster.spec(part), `${cluster.displayName}-${part}`));
  },
  names: (cluster) => claimsIn(cluster.spec("kafka", "template", "pod", "volumes")),
};

const ELASTICSEARCH_DATA = "elasticsearch-data";

function holdsShards(nodes: Value): boolean {
  const setting = (key: string) => nodes.get("config", `node.${key}`) ?? nodes.get("config", "node", key);
  return setting("roles")?.strings.some((role) => role.startsWith("data")) ?? setting("data")?.text !== "false";
}

const eck: Operator = {
  name: "ECK",
  source: "elastic/cloud-on-k8s: elasticsearch_types.go, volume/defaults.go, volume/validations, pvc_gc.go",
  makes: (cluster) =>
    itemsOf(cluster.spec("nodeSets")).flatMap((nodes) => {
      const storage = (template: string) =>
        ({
          name: `${template}-${cluster.displayName}-es-${textOf(nodes, "name")}-${N}`,
          count: nodes.get("count"),
          whenDeleted: deletedIf(textOf(cluster.spec(), "volumeClaimDeletePolicy") !== "DeleteOnScaledownOnly"),
          whenScaled: "deleted",
          whenRemoved: "deleted",
          // It moves the shards off a node before it gives the node up, to any set that can hold them.
          copyOf:
            template === ELASTICSEARCH_DATA && holdsShards(nodes)
              ? "shards"
              : `${template} of ${textOf(nodes, "name")}`,
        }) as const;
      const templates = nodes.get("volumeClaimTemplates");
      const volumes = nodes.get("podTemplate", "spec", "volumes");
      const hasOwnVolume = itemsOf(volumes).some((volume) => textOf(volume, "name") === ELASTICSEARCH_DATA);
      if (!templates?.isUnknown && itemsOf(templates).length === 0 && !hasOwnVolume)
        return from(nodes, () => ({ ...storage(ELASTICSEARCH_DATA), size: "1Gi", modes: RWO }));
      return itemsOf(templates).flatMap((template) =>
        from(template, (at) => ({ ...storage(textOf(at, "metadata", "name")), spec: at.get("spec") })),
      );
    }),
  names: (cluster) =>
    itemsOf(cluster.spec("nodeSets")).flatMap((nodes) => claimsIn(nodes.get("podTemplate", "spec", "volumes"))),
  growth: "applied",
  shrink: "refused",
  otherClass: "refused",
};

const rabbitMQ: Operator = {
  name: "the RabbitMQ operator",
  source: "rabbitmq/cluster-operator: internal/resource/statefulset.go, scaling/scaling.go, reconcile_scale_down.go",
  makes(cluster) {
    const storage = (template: string) =>
      ({
        name: `${template}-${cluster.displayName}-server-${N}`,
        count: cluster.spec("replicas"),
        whenDeleted: "deleted",
        whenScaled: "stalls",
      }) as const;
    const templates = cluster.spec("override", "statefulSet", "spec", "volumeClaimTemplates");
    if (templates) {
      return templates.items.flatMap((template) =>
        from(template, (at) => ({ ...storage(textOf(at, "metadata", "name")), spec: at.get("spec") })),
      );
    }
    const size = cluster.spec("persistence", "storage");
    if (parseQuantity(size?.text ?? "") === 0) return [];
    return from(cluster.spec("persistence") ?? cluster.spec(), () => ({
      ...storage("persistence"),
      size: size ?? "10Gi",
      className: cluster.spec("persistence", "storageClassName"),
      modes: RWO,
    }));
  },
  names: (cluster) => claimsIn(cluster.spec("override", "statefulSet", "spec", "template", "spec", "volumes")),
  growth: "applied",
  shrink: "stalls",
  otherClass: "ignored",
};

const mariaDB: Operator = {
  name: "the MariaDB operator",
  source: "mariadb-operator/mariadb-operator: api/v1alpha1/mariadb_types.go, builder/statefulset_builder.go",
  makes(database) {
    if (database.spec("storage", "ephemeral")?.isTrue) return [];
    const galera = database.spec("galera");
    const storage = (template: string) => ({
      name: `${template}-${database.displayName}-${N}`,
      copyOf: galera?.get("enabled")?.isTrue ? template : undefined,
      count: database.spec("replicas"),
      modes: RWO,
      ...retention(database.spec("storage", "pvcRetentionPolicy")),
    });
    const hasConfigClaim = galera?.get("enabled")?.isTrue && !galera.get("config", "reuseStorageVolume")?.isTrue;
    return [
      ...from(database.spec("storage"), (at) => ({
        ...storage("storage"),
        spec: at.get("volumeClaimTemplate"),
        size: at.get("size"),
        className: at.get("storageClassName"),
      })),
      ...from(hasConfigClaim ? galera : undefined, (at) => ({
        ...storage("galera"),
        spec: at.get("config", "volumeClaimTemplate"),
        size: "100Mi",
      })),
    ];
  },
  names: (database) => claimsIn(database.spec("volumes")),
  restoresFrom: (database) => database.spec("bootstrapFrom"),
  restoredBy: "bootstrapFrom",
  keepsScaledBy: "storage.pvcRetentionPolicy.whenScaled: Retain",
  growth: "applied",
  shrink: "refused",
  otherClass: "refused",
};

const dragonfly: Operator = {
  name: "the Dragonfly operator",
  source: "dragonflydb/dragonfly-operator: internal/resources/resources.go, controller/dragonfly_instance.go",
  makes: (store) =>
    Object.entries({ snapshot: "df", tiering: "tiering" }).flatMap(([part, template]) =>
      from(store.spec(part, "persistentVolumeClaimSpec"), (spec) => ({
        name: `${template}-${store.displayName}-${N}`,
        count: store.spec("replicas"),
        spec,
      })),
    ),
  names: (store) => [store.spec("snapshot", "existingPersistentVolumeClaimName")],
  growth: "ignored",
  shrink: "ignored",
  otherClass: "ignored",
};

const MOST_DRIVES = 100;

const minIO: Operator = {
  name: "the MinIO operator",
  source: "minio/operator: v2/types.go, minio-statefulset.go, controller/pvc.go, decomission.go",
  makes: (tenant) =>
    itemsOf(tenant.spec("pools")).flatMap((pool) => {
      const length = Math.min(pool.get("volumesPerServer")?.integer ?? 1, MOST_DRIVES);
      return Array.from({ length }).flatMap((_, drive) =>
        from(pool.get("volumeClaimTemplate"), (at) => ({
          name: `${textOf(at, "metadata", "name")}${drive}-${tenant.displayName}-${textOf(pool, "name")}-${N}`,
          count: pool.get("servers"),
          spec: at.get("spec"),
          whenScaled: "refused",
        })),
      );
    }),
  names: (tenant) => claimsIn(tenant.spec("additionalVolumes")),
  growth: "applied",
  shrink: "ignored",
};

/** What `storage` leaves out comes from the class's StorageProfile. */
function diskOf(dataVolume: Value): Storage[] {
  const common = { name: textOf(dataVolume, "metadata", "name"), whenDeleted: "deleted" } as const;
  return [
    ...from(dataVolume.get("spec", "pvc"), (spec) => ({ ...common, spec })),
    ...from(dataVolume.get("spec", "storage"), (spec) => ({
      ...common,
      spec,
      modes: spec.get("accessModes") ?? new Unknown(spec.origin),
      volumeMode: spec.get("volumeMode") ?? new Unknown(spec.origin),
    })),
  ];
}

/** A clone's source, unless that is in another namespace. */
function clonedBy({ namespace }: KubeObject, dataVolume: Value): Value | undefined {
  const source = dataVolume.get("spec", "source", "pvc");
  return source?.get("namespace")?.text === namespace ? source?.get("name") : undefined;
}

const cdi: Operator = {
  name: "CDI",
  source: "kubevirt/containerized-data-importer: datavolume-validate.go, controller-base.go, doc/datavolumes.md",
  makes: ({ value }) => diskOf(value),
  names: (dataVolume) => [clonedBy(dataVolume, dataVolume.value)],
  restoresFrom: (dataVolume) => dataVolume.spec("source", "pvc") ?? dataVolume.spec("source", "snapshot"),
  restoredBy: "source.pvc",
  growth: "refused",
  shrink: "refused",
  otherClass: "refused",
};

const kubeVirt: Operator = {
  name: "KubeVirt",
  source: "kubevirt/kubevirt: core/v1/types.go, schema.go, watch/vm/vm.go",
  makes: (machine) => itemsOf(machine.spec("dataVolumeTemplates")).flatMap(diskOf),
  names: (machine) =>
    itemsOf(machine.spec("template", "spec", "volumes")).map(
      (volume) =>
        volume.get("persistentVolumeClaim", "claimName") ??
        volume.get("dataVolume", "name") ??
        volume.get("ephemeral", "persistentVolumeClaim", "claimName"),
    ),
  growth: "ignored",
  shrink: "ignored",
  otherClass: "ignored",
};

const MOVERS = ["restic", "rclone", "rsync", "rsyncTLS"];

const volSync = {
  name: "VolSync",
  source: "backube/volsync: api/v1alpha1, volumehandler.go, mover/*/mover.go",
  growth: "applied",
  shrink: "stalls",
  otherClass: "ignored",
  isMover: true,
} as const;

/** What the mover leaves out follows the claim that it copies. */
function resticCache(resource: KubeObject, side: string): Storage[] {
  return from(resource.spec("restic"), (at) => ({
    name: `volsync-${side}-${resource.displayName}-cache`,
    size: at.get("cacheCapacity") ?? "1Gi",
    className: at.get("cacheStorageClassName") ?? new Unknown(at.origin),
    modes: at.get("cacheAccessModes") ?? new Unknown(at.origin),
    isScratch: true,
  }));
}

const replicationSource: Operator = {
  ...volSync,
  makes: (source) => [
    ...MOVERS.filter((mover) => ["Clone", "Snapshot"].includes(textOf(source.spec(mover), "copyMethod"))).flatMap(
      (mover) =>
        from(source.spec(mover), (at) => ({
          name: `volsync-${source.displayName}-src`,
          size: at.get("capacity"),
          className: at.get("storageClassName") ?? new Unknown(at.origin),
          modes: at.get("accessModes") ?? new Unknown(at.origin),
          volumeMode: new Unknown(at.origin),
          isScratch: true,
        })),
    ),
    ...resticCache(source, "src"),
  ],
  names: (source) => [source.spec("sourcePVC")],
};

const replicationDestination: Operator = {
  ...volSync,
  makes: (destination) => [
    ...MOVERS.filter((mover) => !destination.spec(mover, "destinationPVC")).flatMap((mover) =>
      from(destination.spec(mover), (at) => ({
        name: `volsync-${destination.displayName}-${mover.startsWith("rsync") ? "dst" : "dest"}`,
        size: at.get("capacity"),
        className: at.get("storageClassName"),
        modes: at.get("accessModes"),
        volumeMode: at.get("volumeMode"),
        whenDeleted: "deleted",
        isScratch: at.get("cleanupTempPVC")?.isTrue,
      })),
    ),
    ...resticCache(destination, "dst"),
  ],
  names: (destination) => MOVERS.map((mover) => destination.spec(mover, "destinationPVC")),
};

const kopiur: Operator = {
  name: "kopiur",
  source: "home-operations/kopiur: the Source type of SnapshotPolicy",
  makes: () => [],
  names: (policy) => itemsOf(policy.spec("sources")).map((source) => source.get("pvc", "name")),
  growth: "ignored",
  shrink: "ignored",
  isMover: true,
};

export const OPERATORS: Readonly<Record<OperatedKind, Operator>> = {
  Cluster: cloudNativePG,
  postgresql: zalando,
  PostgresCluster: crunchy,
  PerconaPGCluster: perconaPostgres,
  PerconaXtraDBCluster: perconaXtraDB,
  PerconaServerMongoDB: perconaMongoDB,
  Prometheus: prometheusOperator("prometheus"),
  Alertmanager: prometheusOperator("alertmanager"),
  KafkaNodePool: kafkaNodePool,
  Kafka: kafka,
  Elasticsearch: eck,
  RabbitmqCluster: rabbitMQ,
  MariaDB: mariaDB,
  Dragonfly: dragonfly,
  Tenant: minIO,
  DataVolume: cdi,
  VirtualMachine: kubeVirt,
  ReplicationSource: replicationSource,
  ReplicationDestination: replicationDestination,
  SnapshotPolicy: kopiur,
};
