import { refusalOf } from "./drivers";
import { claimNamesOf, obstacleTo } from "./kubelet";
import type { World } from "./mirror";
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
  /** The budgets that select pods and allow no eviction. */
  readonly blockedBudgets: readonly string[];
}

export function stateOf(world: World): State {
  const workloads = progressOfWorkloads(world);
  const stuckPods = waitingPods(world);
  const blocked = ({ status }) => status.expectedPods > 0 && status.disruptionsAllowed === 0;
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
    blockedBudgets: world
      .all("poddisruptionbudgets")
      .filter(blocked)
      .map((budget) => budget.metadata.name),
  };
}

/** What is still under way: anything that is neither finished nor stuck for a known reason. */
export function unsettled(world: World): string[] {
  const named = (objects, what) => objects.map((object) => `${object.name ?? object.metadata.name} ${what}`);
  const unexplained = ({ reason }) => reason === undefined;
  const workloads = progressOfWorkloads(world);
  const budgets = world.all("poddisruptionbudgets");
  return [
    ...named(
      world.all("pods").filter((pod) => pod.metadata.deletionTimestamp),
      "is terminating",
    ),
    ...named(waitingPods(world).filter(unexplained), "is starting"),
    ...named(waitingClaims(world).filter(unexplained), "is binding"),
    ...named(
      world.all("persistentvolumes").filter((volume) => isChangingPhase(world, volume)),
      "is changing phase",
    ),
    ...named(
      workloads.filter(({ observed }) => !observed),
      "is not yet observed",
    ),
    ...named(
      workloads.filter(({ complete, hindered }) => !complete && !hindered),
      "is progressing",
    ),
    ...named(
      budgets.filter((b) => b.status.observedGeneration !== b.metadata.generation),
      "is not yet observed",
    ),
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

function whyUnscheduled(world: World, pod) {
  const claims = claimNamesOf(pod).map((name) => world.find("persistentvolumeclaims", name, pod.metadata.namespace));
  // The scheduler waits in silence for a volume that it has asked for.
  const refusal = claims.map((claim) => claim && refusalOf(world, claim)).find(Boolean);
  const condition = pod.status.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  if (!condition || condition.reason === "SchedulerError") return refusal && `ProvisioningFailed: ${refusal}`;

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

function whyUnbound(world: World, claim) {
  const refusal = refusalOf(world, claim);
  if (refusal) return `ProvisioningFailed: ${refusal}`;
  const promised = world.all("persistentvolumes").some((volume) => volume.spec.claimRef?.uid === claim.metadata.uid);
  const event = world.eventsOf(claim).findLast(({ reason }) => reason !== "ExternalProvisioning");
  return event && !promised ? `${event.reason}: ${event.message}` : undefined;
}

function isChangingPhase(world: World, { spec, status }) {
  const held = world.all("persistentvolumeclaims").some((claim) => claim.metadata.uid === spec.claimRef?.uid);
  return status.phase === "Pending" || (status.phase === "Bound" && !held);
}

function byName(a: { name: string }, b: { name: string }) {
  return a.name.localeCompare(b.name);
}
