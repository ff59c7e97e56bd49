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
  VerticalPodAutoscaler: ["autoscaling.k8s.io"],
  PodDisruptionBudget: ["policy"],
  Kustomization: ["kustomize.toolkit.fluxcd.io"],
  Application: ["argoproj.io"],
  ApplicationSet: ["argoproj.io"],
} as const satisfies Record<string, readonly string[]>;

export type Kind = keyof typeof GROUPS;

const GROUPS_BY_KIND: ReadonlyMap<string, readonly string[]> = new Map(Object.entries(GROUPS));

export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

/** The kind, if the analysis reads it. A custom resource that only shares the name of one is not it. */
export function analysedKind(apiVersion: string, kind: string): Kind | undefined {
  return GROUPS_BY_KIND.get(kind)?.includes(groupOf(apiVersion)) ? (kind as Kind) : undefined;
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
  return kind === "PersistentVolume" || kind === "StorageClass" || kind === "CSIDriver" || kind === "Node";
}
