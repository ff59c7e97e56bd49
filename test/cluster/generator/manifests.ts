import { HOSTNAME, PROVISIONERS } from "../harness/drivers";
import type { Traits } from "./traits";

const labels = { app: "web" };
const labelSelector = { matchLabels: labels };

const STRATEGIES = {
  none: undefined,
  recreate: { type: "Recreate" },
  "stop-before-start": { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
  "surge-only": { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
  "half-unavailable": { rollingUpdate: { maxUnavailable: "50%" } },
  "all-unavailable": { rollingUpdate: { maxUnavailable: "100%" } },
  "recreate-with-rolling-block": { type: "Recreate", rollingUpdate: { maxSurge: 1 } },
};

export function manifestsFor(traits: Traits) {
  const claim = {
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name: "data" },
    spec: claimSpec(traits),
  };
  return {
    storage: [
      storageClass(traits),
      ...(traits.volume === "none" ? [] : [staticVolume(traits)]),
      ...(traits.claim === "shared" ? [claim] : []),
    ],
    workload: [workload(traits)],
  };
}

function storageClass({ backend, binding, volume }: Traits) {
  return {
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: "main" },
    provisioner: volume === "none" ? provisionerOf(backend) : "kubernetes.io/no-provisioner",
    volumeBindingMode: binding === "late" ? "WaitForFirstConsumer" : "Immediate",
  };
}

/** Real drivers throughout, so that the manifests say what the backend is. */
function provisionerOf(backend: Traits["backend"]) {
  return backend === "attached" ? "rbd.csi.ceph.com" : PROVISIONERS[backend];
}

function claimSpec({ accessMode, volume }: Traits) {
  return {
    accessModes: [accessMode],
    storageClassName: "main",
    volumeName: volume === "named" || volume === "wrong-class" ? "disk" : undefined,
    resources: { requests: { storage: "2Gi" } },
  };
}

function staticVolume({ accessMode, backend, volume }: Traits) {
  const pinned = { matchExpressions: [{ key: HOSTNAME, operator: "In", values: ["node-1"] }] };
  const disk = { csi: { driver: provisionerOf(backend), volumeHandle: "disk-1" } };
  const sources = {
    attached: disk,
    zonal: disk,
    shared: { nfs: { server: "nfs.example.com", path: "/data" } },
    "node-local": { local: { path: "/data" }, nodeAffinity: { required: { nodeSelectorTerms: [pinned] } } },
  };
  return {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name: "disk" },
    spec: {
      accessModes: [volume === "wrong-mode" ? "ReadOnlyMany" : accessMode],
      capacity: { storage: volume === "too-small" ? "2G" : "2Gi" },
      storageClassName: volume === "wrong-class" ? "other" : "main",
      claimRef: volume === "reserved" ? { namespace: "default", name: "data" } : undefined,
      ...sources[backend],
    },
  };
}

function workload(traits: Traits) {
  const { kind, replicas } = traits;
  const template = { metadata: { labels }, spec: podSpec(traits) };
  const object = (apiVersion: string, spec: object) => ({ apiVersion, kind, metadata: { name: "web", labels }, spec });
  const job = { parallelism: replicas, template: { ...template, spec: { restartPolicy: "Never", ...template.spec } } };
  switch (kind) {
    case "Pod":
      return object("v1", template.spec);
    case "Job":
      return object("batch/v1", job);
    case "CronJob":
      return object("batch/v1", { schedule: "0 3 * * *", concurrencyPolicy: "Forbid", jobTemplate: { spec: job } });
    case "DaemonSet":
      return object("apps/v1", { selector: labelSelector, template });
    case "ReplicaSet":
    case "Deployment":
      return object("apps/v1", { replicas, strategy: STRATEGIES[traits.strategy], selector: labelSelector, template });
    case "StatefulSet": {
      const perPod = [{ metadata: { name: "data" }, spec: claimSpec(traits) }];
      const volumeClaimTemplates = traits.claim === "per-pod" ? perPod : undefined;
      return object("apps/v1", {
        replicas,
        serviceName: "web",
        selector: labelSelector,
        template,
        volumeClaimTemplates,
      });
    }
  }
}

function podSpec({ affinity, antiAffinity, spread, claim }: Traits) {
  const [podAffinity, podAntiAffinity] = [podRules(affinity), podRules(antiAffinity)];
  const constraint = {
    maxSkew: spread === "hard-skew-2" ? 2 : 1,
    topologyKey: HOSTNAME,
    whenUnsatisfiable: spread === "soft" ? "ScheduleAnyway" : "DoNotSchedule",
    labelSelector,
  };
  return {
    nodeName: affinity === "node-name" ? "node-1" : undefined,
    nodeSelector: affinity === "node-selector" ? { [HOSTNAME]: "node-1" } : undefined,
    affinity: podAffinity || podAntiAffinity ? { podAffinity, podAntiAffinity } : undefined,
    topologySpreadConstraints: spread === "none" ? undefined : [constraint],
    containers: [{ name: "web", image: "example.com/web:1", volumeMounts: [{ name: "data", mountPath: "/data" }] }],
    volumes: claim === "shared" ? [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] : undefined,
  };
}

function podRules(rule: Traits["affinity" | "antiAffinity"]) {
  const term = { topologyKey: HOSTNAME, labelSelector };
  switch (rule) {
    case "self":
      return { requiredDuringSchedulingIgnoredDuringExecution: [term] };
    case "self-per-revision":
      return { requiredDuringSchedulingIgnoredDuringExecution: [{ ...term, matchLabelKeys: ["pod-template-hash"] }] };
    case "preferred":
      return { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term }] };
    default:
      return undefined;
  }
}
