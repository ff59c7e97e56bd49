import { vi } from "vitest";
import type { Cluster } from "./harness";
import { outcomeOf, scenario } from "./harness";
import { readObjects } from "./harness/isolate";
import { yamlOf } from "../support/workspace";

/** Looks for a fault that lets every pod run, or that no pod shows. Gives words for it if it is there. */
type Probe = (cluster: Cluster, yaml: string) => Promise<string | false>;

async function start(cluster: Cluster, yaml: string) {
  const rejected = await cluster.apply(yaml);
  if (rejected.length > 0) throw new Error(rejected.join("\n"));
  return cluster.settle();
}

const nodesOf = ({ running }, workload: string): string[] =>
  running.filter(({ name }) => name.startsWith(`${workload}-`)).map(({ node }) => node);

const firstPod = async (cluster: Cluster, yaml: string) =>
  cluster.get("pods", (await start(cluster, yaml)).running[0].name);

/** Finds that something of the running container changes, while its claim keeps its volume. */
function onSameClaim(what: string, read: (container) => string): Probe {
  return async (cluster, yaml) => {
    const look = async ({ running }) => ({
      value: read((await cluster.get("pods", running[0].name)).spec.containers[0]),
      volume: (await cluster.get("persistentvolumeclaims", "data")).spec.volumeName,
    });
    const before = await look(await cluster.settle());
    const after = await look(await start(cluster, yaml));
    const isChanged = before.volume === after.volume && before.value !== after.value;
    return isChanged && `the claim stays, and ${what} goes from ${before.value} to ${after.value}`;
  };
}

/** By rule. Each knows the names in that rule's example. */
const PROBES: Record<string, Probe> = {
  async "host-path-diverges"(cluster, yaml) {
    return new Set(nodesOf(await start(cluster, yaml), "web")).size > 1 && "the pods run on different nodes";
  },

  async "duplicate-volume"(cluster, yaml) {
    const { spec } = await firstPod(cluster, yaml);
    const claims = spec.volumes.map((volume) => volume.persistentVolumeClaim.claimName);
    return new Set(claims).size < claims.length && "the kubelet is given one claim twice";
  },

  async "negated-pod-affinity"(cluster, yaml) {
    const state = await start(cluster, yaml);
    return nodesOf(state, "report")[0] === nodesOf(state, "web")[0] && "report runs beside web";
  },

  async "selector-matches-nothing"(cluster, yaml) {
    const nodes = nodesOf(await start(cluster, yaml.replace("replicas: 2", "replicas: 5")), "web");
    return new Set(nodes).size < nodes.length && "the pods share a node";
  },

  async "claim-template-unmounted"(cluster, yaml) {
    const { spec } = await firstPod(cluster, yaml);
    const { status } = await cluster.get("persistentvolumeclaims", "data-db-0");
    return !spec.containers[0].volumeMounts && `the claim is ${status.phase} and nothing mounts it`;
  },

  async "claim-template-version-label"(cluster, yaml) {
    await start(cluster, yaml);
    return (await cluster.apply(yaml.replaceAll("1.4.0", "1.5.0"))).join("\n") || false;
  },

  async "binding-ambiguous"(cluster, yaml) {
    // One application comes back before its own volume does.
    const objects = readObjects(yaml);
    const isFirst = ({ kind, metadata }) => (kind === "PersistentVolume") === (metadata.name === "photos");
    await start(cluster, yamlOf(objects.filter(isFirst)));
    const { spec, status } = await cluster.get("persistentvolumeclaims", "invoices");
    return (
      status.phase === "Bound" && spec.volumeName.endsWith("photos") && "the claim invoices gets the volume photos"
    );
  },

  async "quota-exceeded"(cluster, yaml) {
    const [quota, ...claims] = readObjects(yaml);
    await cluster.apply(yamlOf(quota));
    const isCounting = async () => (await cluster.kubectl("get", "quota", "-o", "jsonpath={..status.used}")) !== "";
    await vi.waitUntil(isCounting, { timeout: 120_000, interval: 200 });
    return (await cluster.apply(yamlOf(claims))).join("\n") || false;
  },

  async "stale-binding"(cluster, yaml) {
    return Object.values((await start(cluster, yaml)).volumes).includes("Released") && "the volume is Released";
  },

  async "claim-dropped"(cluster, yaml) {
    const { spec: old } = await cluster.get("persistentvolumeclaims", "data");
    await start(cluster, yaml);
    const isPruned = !readObjects(yaml).some(({ metadata }) => metadata.name === "data");
    if (isPruned) await cluster.kubectl("delete", "pvc", "data");
    await cluster.settle();
    return cluster.reclaimed.includes(old.volumeName) && "the old disk is destroyed";
  },

  async "claim-destroyed"(cluster, yaml) {
    const { spec: old } = await cluster.get("persistentvolumeclaims", "data-db-1");
    await start(cluster, yaml);
    await cluster.settle();
    return cluster.reclaimed.includes(old.volumeName) && "the old disk is destroyed";
  },

  async "sync-order-deadlock"(cluster, yaml) {
    const waveOf = ({ metadata }) => Number(metadata.annotations?.["argocd.argoproj.io/sync-wave"] ?? 0);
    const objects = readObjects(yaml);
    const first = objects.filter(
      (one) => one.kind === "StorageClass" || waveOf(one) === Math.min(...objects.map(waveOf)),
    );
    const [claim] = (await start(cluster, yamlOf(first))).unboundClaims;
    return claim !== undefined && `the first wave never becomes ready: ${claim.reason}`;
  },

  // No program runs here, so these show what the kubelet is given. test/tools/postgres shows what a server makes of it.

  async "data-not-on-volume"(cluster, yaml) {
    const [{ mountPath }] = (await firstPod(cluster, yaml)).spec.containers[0].volumeMounts;
    const directory = "/var/lib/postgresql/18/docker";
    return !directory.startsWith(`${mountPath}/`) && `no mount holds ${directory}`;
  },

  async "two-writers"(cluster, yaml) {
    await start(cluster, yaml);
    // A new pod that never counts as available holds the rollout at its first step.
    const next = yaml
      .replace("postgres:17", "postgres:17.6")
      .replace("  selector:", "  minReadySeconds: 500\n  selector:");
    await cluster.apply(next);
    const readyPods = async () => {
      const { metadata, status } = await cluster.get("deployments", "db");
      const hasNewPod = status.observedGeneration === metadata.generation && status.updatedReplicas === 1;
      return hasNewPod && status.readyReplicas === status.replicas && status.readyReplicas;
    };
    return (await vi.waitUntil(readyPods, { timeout: 120_000, interval: 200 })) === 2 && "two pods run with one claim";
  },

  async "volume-not-writable"(cluster, yaml) {
    return !(await firstPod(cluster, yaml)).spec.securityContext.fsGroup && "the kubelet is given no fsGroup";
  },

  async "lost-and-found"(cluster, yaml) {
    const [{ env, volumeMounts }] = (await firstPod(cluster, yaml)).spec.containers;
    return !env && !volumeMounts[0].subPath && "the server is given the top of the disk";
  },

  async "volume-mode-mismatch"(cluster, yaml) {
    const [{ volumeMounts }] = (await firstPod(cluster, yaml)).spec.containers;
    const { spec } = await cluster.get("persistentvolumeclaims", "data");
    return volumeMounts && spec.volumeMode === "Block" && "the kubelet is given a Block volume to mount";
  },

  "data-left-behind": onSameClaim("subPath", ({ volumeMounts }) => volumeMounts[0].subPath),
  "data-owner-changed": onSameClaim("the user", ({ securityContext }) => securityContext.runAsUser),
  "data-version-mismatch": onSameClaim("the major version", ({ image }) => /:(\d+)/.exec(image)[1]),
};

export interface Circumstances {
  /** The rule whose probe to run, if it has one. */
  readonly rule?: string;
  /** What the cluster already holds. */
  readonly live?: string;
  readonly nodes?: number;
  /** Gets the cluster as the fault has left it. */
  readonly onFault?: (cluster: Cluster, symptom: string) => Promise<void>;
}

/** What goes wrong with these manifests, in words. `ran` means that every pod runs and rolls, and every claim binds. */
export async function symptomOf(yaml: string, { rule, live, nodes, onFault }: Circumstances = {}): Promise<string> {
  const observe = (probe: Probe) =>
    scenario({ nodes }, async (cluster) => {
      if (live) await start(cluster, live);
      const symptom = await probe(cluster, yaml);
      if (symptom) await onFault?.(cluster, symptom);
      return symptom;
    });
  return (rule in PROBES && (await observe(PROBES[rule]))) || (await observe(faultInLife)) || "ran";
}

async function faultInLife(cluster: Cluster, yaml: string) {
  const { result, reasons } = await outcomeOf(cluster, yaml);
  if (result !== "ran") return `${result}: ${reasons.join("\n")}`;
  const { unboundClaims } = await cluster.settle();
  // With every pod running, a claim that waits for one is merely unused.
  const stuck = unboundClaims
    .map(({ reason }) => reason)
    .filter((reason) => !reason.startsWith("WaitForFirstConsumer"));
  return stuck.length > 0 && `unbound: ${stuck.join("\n")}`;
}
