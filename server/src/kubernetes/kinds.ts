import { isNearMiss } from "./similarity";

/** The custom resources that have a row in operators.ts. */
const OPERATED_GROUPS = {
  Cluster: ["postgresql.cnpg.io"],
  postgresql: ["acid.zalan.do"],
  PostgresCluster: ["postgres-operator.crunchydata.com"],
  PerconaPGCluster: ["pgv2.percona.com"],
  PerconaXtraDBCluster: ["pxc.percona.com"],
  PerconaServerMongoDB: ["psmdb.percona.com"],
  Prometheus: ["monitoring.coreos.com"],
  Alertmanager: ["monitoring.coreos.com"],
  KafkaNodePool: ["kafka.strimzi.io"],
  Kafka: ["kafka.strimzi.io"],
  Elasticsearch: ["elasticsearch.k8s.elastic.co"],
  RabbitmqCluster: ["rabbitmq.com"],
  MariaDB: ["k8s.mariadb.com"],
  Dragonfly: ["dragonflydb.io"],
  Tenant: ["minio.min.io"],
  DataVolume: ["cdi.kubevirt.io"],
  VirtualMachine: ["kubevirt.io"],
  ReplicationSource: ["volsync.backube"],
  ReplicationDestination: ["volsync.backube"],
  SnapshotPolicy: ["kopiur.home-operations.com"],
} as const;

export type OperatedKind = keyof typeof OPERATED_GROUPS;

export const isOperatedKind = (kind: Kind): kind is OperatedKind => kind in OPERATED_GROUPS;

/** The kinds that rules read, each with the API groups that serve or once served it. */
const GROUPS = {
  Deployment: ["apps", "extensions"],
  StatefulSet: ["apps"],
  DaemonSet: ["apps", "extensions"],
  ReplicaSet: ["apps", "extensions"],
  ReplicationController: [""],
  Job: ["batch"],
  CronJob: ["batch"],
  Pod: [""],
  Rollout: ["argoproj.io"],
  DeploymentConfig: ["apps.openshift.io", ""],
  PersistentVolumeClaim: [""],
  PersistentVolume: [""],
  StorageClass: ["storage.k8s.io"],
  CSIDriver: ["storage.k8s.io"],
  Node: [""],
  Service: [""],
  HorizontalPodAutoscaler: ["autoscaling"],
  ScaledObject: ["keda.sh"],
  HTTPScaledObject: ["http.keda.sh"],
  VerticalPodAutoscaler: ["autoscaling.k8s.io"],
  PodDisruptionBudget: ["policy"],
  Namespace: [""],
  ResourceQuota: [""],
  LimitRange: [""],
  Schedule: ["velero.io", "k8up.io"],
  SnapshotSchedule: ["snapscheduler.backube", "kopiur.home-operations.com"],
  RecurringJob: ["longhorn.io"],
  ScheduledBackup: ["postgresql.cnpg.io"],
  Kustomization: ["kustomize.toolkit.fluxcd.io"],
  HelmRelease: ["helm.toolkit.fluxcd.io"],
  ResourceSet: ["fluxcd.controlplane.io"],
  Application: ["argoproj.io"],
  ApplicationSet: ["argoproj.io"],
  ...OPERATED_GROUPS,
} as const satisfies Record<string, readonly string[]>;

/** The last two are not indexed, and are read only by what asks for them. */
export type Kind = keyof typeof GROUPS | "CustomResourceDefinition" | "Secret";

const GROUPS_BY_KIND: ReadonlyMap<string, readonly string[]> = new Map(Object.entries(GROUPS));

export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

/** The kind, if the analysis reads it. A custom resource that only shares the name of one is not it. */
export function analysedKind(apiVersion: string, kind: string): Kind | undefined {
  return GROUPS_BY_KIND.get(kind)?.includes(groupOf(apiVersion)) ? (kind as Kind) : undefined;
}

export const isBuiltIn = (group: string) => !group.includes(".") || group === "storage.k8s.io";

/** Why no cluster knows this type, if it is a slip of one that the analysis reads. */
export function misspellingOf(apiVersion: string, kind: string): string | undefined {
  const group = groupOf(apiVersion);
  if (!isBuiltIn(group) || !/(^|\/)v\d/.test(apiVersion) || analysedKind(apiVersion, kind)) return undefined;
  const [home] = GROUPS_BY_KIND.get(kind) ?? [];
  if (home !== undefined) {
    return isBuiltIn(home)
      ? `${kind} is not in apiVersion ${apiVersion}, but in ${home ? `the group ${home}` : "v1"}`
      : undefined;
  }
  const word = kind.normalize("NFKC").toLowerCase();
  for (const [known, groups] of GROUPS_BY_KIND) {
    const isAlike = groups.includes(group) && (known.toLowerCase() === word || isNearMiss(known.toLowerCase(), word));
    if (isAlike) return `there is no kind "${kind}"; it should be ${known}`;
  }
  return undefined;
}

export const WORKLOAD_KINDS: readonly Kind[] = [
  "Deployment",
  "StatefulSet",
  "DaemonSet",
  "ReplicaSet",
  "ReplicationController",
  "Job",
  "CronJob",
  "Pod",
  "Rollout",
  "DeploymentConfig",
];

export function isClusterScoped(kind: string): boolean {
  return ["PersistentVolume", "StorageClass", "CSIDriver", "Node", "Namespace"].includes(kind);
}
