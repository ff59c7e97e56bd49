import { refusalOf } from "./drivers";
import { claimNamesOf, obstacleTo } from "./kubelet";
import type { World } from "./mirror";
import { GENERATED } from "./names";
import { selects } from "./selectors";
import { progressOfWorkloads } from "./workloads";

export interface Stuck {
  readonly name: string;
  readonly reason: string;
}

/** A scenario at rest. Names are as the manifests wrote them. */
export interface State {
  /** Every pod runs, and every workload has all its pods, of its present template. */
  readonly complete: boolean;
  readonly running: readonly { readonly name: string; readonly node: string }[];
  readonly stuckPods: readonly Stuck[];
  readonly unboundClaims: readonly Stuck[];
  /** The phase of each PersistentVolume. */
  readonly volumes: Readonly<Record<string, string>>;
  /** Why a controller could not create a pod or a claim. */
  readonly failedCreate: readonly string[];
}

export function stateOf(world: World): State {
  const workloads = progressOfWorkloads(world);
  const stuckPods = waitingPods(world);
  return {
    complete: stuckPods.length === 0 && workloads.every(({ complete }) => complete),
    running: world
      .all("pods")
      .filter((pod) => pod.status.phase === "Running")
      .map((pod) => ({ name: pod.metadata.name, node: pod.spec.nodeName }))
      .sort(byName),
    stuckPods,
    unboundClaims: waitingClaims(world),
    volumes: Object.fromEntries(world.all("persistentvolumes").map((v) => [v.metadata.name, v.status.phase])),
    failedCreate: [...new Set(workloads.flatMap(({ failedCreate }) => failedCreate ?? []))],
  };
}

/** What is still under way: anything that is neither finished nor stuck for a known reason. */
export function unsettled(world: World): string[] {
  const those = (what: string, objects, test) =>
    objects.filter(test).map((object) => `${object.name ?? object.metadata.name} ${what}`);
  const unexplained = ({ reason }) => reason === undefined;
  const workloads = progressOfWorkloads(world);
  return [
    ...those("is terminating", world.all("pods"), (pod) => pod.metadata.deletionTimestamp),
    ...those("is starting", waitingPods(world), unexplained),
    ...those("is binding", waitingClaims(world), unexplained),
    ...those("is changing phase", world.all("persistentvolumes"), (volume) => isChangingPhase(world, volume)),
    ...those("is not yet observed", workloads, ({ observed }) => !observed),
    ...those("is progressing", workloads, ({ complete, hindered }) => !complete && !hindered),
    ...those("is counting pods", world.all("poddisruptionbudgets"), (budget) => isCounting(world, budget)),
  ];
}

function waitingPods(world: World): Stuck[] {
  return world
    .all("pods")
    .filter((pod) => pod.status.phase === "Pending")
    .map((pod) => ({
      name: pod.metadata.name,
      reason: pod.spec.nodeName ? obstacleTo(world, pod)?.reason : whyUnscheduled(world, pod),
    }))
    .sort(byName);
}

/** Undefined while the scheduler has yet to answer. */
export function whyUnscheduled(world: World, pod): string | undefined {
  const claims = claimNamesOf(pod).map((name) => world.find("persistentvolumeclaims", name, pod.metadata.namespace));
  // The scheduler waits in silence for a volume that it has asked for.
  const refusal = claims.map((claim) => claim && deadEndOf(world, claim)).find(Boolean);
  const condition = pod.status.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  if (!condition || condition.reason !== "Unschedulable") return refusal;

  const outdated =
    (/unbound immediate/.test(condition.message) && claims.every((claim) => claim?.status.phase === "Bound")) ||
    (/persistentvolumeclaim "[^"]*" not found|waiting for ephemeral/.test(condition.message) && claims.every(Boolean));
  return outdated ? undefined : `${condition.reason}: ${amongOwnNodes(world, condition.message)}`;
}

/** The scheduler's message without the nodes of other scenarios, which all fail the pod's node selector. */
function amongOwnNodes(world: World, message: string) {
  const [, total, causes] = /^0\/(\d+) nodes are available: (.*?)\.(?: |$)/.exec(message) ?? [];
  if (!causes) return message;
  const own = world.all("nodes").length;
  const ownCauses = causes.split(", ").flatMap((cause) => {
    const [, count, text] = /^(\d+) (.*)/.exec(cause) ?? [];
    if (!count) return cause;
    const foreign = /Pod's node affinity|satisfy plugin/.test(text) ? Number(total) - own : 0;
    return Number(count) > foreign ? `${Math.min(own, Number(count) - foreign)} ${text}` : [];
  });
  return `0/${own} nodes are available: ${ownCauses.join(", ")}.`;
}

function waitingClaims(world: World): Stuck[] {
  return world
    .all("persistentvolumeclaims")
    .filter((claim) => claim.status.phase !== "Bound")
    .map((claim) => ({ name: claim.metadata.name, reason: whyUnbound(world, claim) }))
    .sort(byName);
}

/** Why a volume that the scheduler has asked for will never come. */
function deadEndOf(world: World, claim) {
  const refusal = refusalOf(world, claim);
  if (refusal) return `ProvisioningFailed: ${refusal}`;
  // The scheduler picks a reserved volume whatever its modes, and the controller looks only among those with the claim's.
  const { metadata, spec } = claim;
  const picked = world.all("persistentvolumes").find((volume) => volume.spec.claimRef?.uid === metadata.uid);
  const lacking =
    picked && !spec.volumeName && spec.accessModes.find((mode) => !picked.spec.accessModes.includes(mode));
  return lacking ? `VolumeMismatch: the reserved volume is not ${lacking}` : undefined;
}

export function whyUnbound(world: World, claim) {
  const deadEnd = deadEndOf(world, claim);
  if (deadEnd) return deadEnd;
  // The controller waits for a named volume in silence.
  const { volumeName } = claim.spec;
  if (volumeName && !world.find("persistentvolumes", volumeName))
    return `VolumeNotFound: there is no volume ${volumeName}`;
  // The controller sends its events one at a time, so many waiting claims would hold one another up.
  if (claim.metadata.labels?.[GENERATED] && awaitsPod(world, claim)) return "WaitForFirstConsumer";
  const promised = world.all("persistentvolumes").some((volume) => volume.spec.claimRef?.uid === claim.metadata.uid);
  const event = world.eventsOf(claim).findLast(({ reason }) => reason !== "ExternalProvisioning");
  return event && !promised ? `${event.reason}: ${event.message}` : undefined;
}

function awaitsPod(world: World, { metadata: { name, namespace, annotations = {} }, spec }) {
  const isFor = ({ spec: { claimRef } }) => claimRef?.name === name && claimRef.namespace === namespace;
  return (
    world.find("storageclasses", spec.storageClassName)?.volumeBindingMode === "WaitForFirstConsumer" &&
    !spec.volumeName &&
    !Object.keys(annotations).some((key) => key.includes("kubernetes.io/")) &&
    !world.all("persistentvolumes").some(isFor)
  );
}

function isChangingPhase(world: World, { spec, status }) {
  const held = world.all("persistentvolumeclaims").some((claim) => claim.metadata.uid === spec.claimRef?.uid);
  return status.phase === "Pending" || (status.phase === "Bound" && !held);
}

function isCounting(world: World, budget) {
  const { metadata, status } = budget;
  if (status.conditions?.some(({ reason }) => reason === "SyncFailed")) return false;
  if (status.observedGeneration !== metadata.generation) return true;
  const covers = ({ metadata: { namespace }, spec }, pod) =>
    pod.metadata.namespace === namespace && spec.selector && selects(spec.selector, pod.metadata.labels);
  const healthy = world.all("pods").filter((pod) => pod.status.phase === "Running" && covers(budget, pod));
  // Of two budgets on one pod the controller updates only one, and an eviction is refused whatever they count.
  const others = world.all("poddisruptionbudgets").filter((other) => other !== budget);
  const overlaps = healthy.some((pod) => others.some((other) => covers(other, pod)));
  return !overlaps && status.currentHealthy !== healthy.length;
}

function byName(a: { name: string }, b: { name: string }) {
  return a.name.localeCompare(b.name);
}
