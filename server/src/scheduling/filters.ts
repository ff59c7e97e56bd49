import type { Claim, Volume } from "../kubernetes/storage";
import { Workload } from "../kubernetes/workload";
import { repellingTaintOf } from "../kubernetes/taints";
import { isHostKey, canBeMet } from "../kubernetes/nodes";
import { groupBy } from "../source/collections";
import {
  counts,
  type Affinity,
  type AntiAffinity,
  type Constraint,
  type Disk,
  type Limit,
  type Spread,
} from "./constraints";
import { lacksLabel, shareDomain, type Node, type Nodes } from "./nodes";
import { copiesOf, type Problem } from "./problem";

// As in kube-scheduler, each kind of constraint answers one question about one pod and one node.

export interface Pod {
  readonly workload: Workload;
  /** The extra pod of a rollout, which is of another revision than all the rest. */
  readonly isSurge?: boolean;
}

export interface PlacedPod extends Pod {
  readonly node: Node;
  readonly disks: readonly PlacedDisk[];
}

/** It is on this node, or in its zone. */
export interface PlacedDisk {
  readonly claim: Claim;
  readonly key: string;
  readonly node: Node;
  readonly volume?: Volume | undefined;
}

/** What a cluster holds at one moment. */
export interface State {
  readonly pods: readonly PlacedPod[];
  readonly disks: readonly PlacedDisk[];
}

/** Whether a constraint keeps a pod off a node. Where that is not known, it does not. */
export type Filter = (pod: Pod, node: Node, state: State) => boolean;

export function filterOf(constraint: Constraint, problem: Problem, nodes: Nodes): Filter {
  const ofOwnPods =
    (filter: Filter): Filter =>
    (pod, node, state) =>
      pod.workload === constraint.workload && filter(pod, node, state);
  switch (constraint.kind) {
    case "taints":
      return ofOwnPods(
        (pod, { traits: { object } }) => object !== undefined && repellingTaintOf(object, pod.workload) !== undefined,
      );
    case "limit":
      return ofOwnPods(limitFilter(constraint, problem, nodes));
    case "disk":
      return ofOwnPods((pod, node, state) => !disksFor(pod, node, state, problem).has(constraint));
    case "affinity":
      return ofOwnPods(affinityFilter(constraint));
    case "spread":
      return ofOwnPods(spreadFilter(constraint, problem, nodes));
    case "anti-affinity":
      return antiAffinityFilter(constraint, problem);
  }
}

/** A node that is made up may have any labels, but not two values of one. */
function limitFilter({ limit, workload }: Limit, { constraints }: Problem, { source }: Nodes): Filter {
  const clashing = constraints.flatMap((other) =>
    source !== "snapshot" && other.kind === "limit" && !canBeMet([limit, other.limit]) ? other.workload : [],
  );
  return (_, node, { pods }) =>
    !node.traits.admits(limit) ||
    clashing.includes(workload) ||
    pods.some((other) => other.node === node && clashing.includes(other.workload));
}

/** The disks that a pod can get on a node. No two of its claims take one volume. */
export function disksFor({ workload }: Pod, node: Node, state: State, problem: Problem): Map<Disk, PlacedDisk> {
  const found = new Map<Disk, PlacedDisk>();
  for (const one of problem.constraints) {
    if (one.kind !== "disk" || one.workload !== workload) continue;
    const disk = diskFor(one, node, { ...state, disks: [...new Set([...state.disks, ...found.values()])] }, problem);
    if (disk) found.set(one, disk);
  }
  return found;
}

/** One that is there, or else a new one. */
export function diskFor(
  { claim, key, pool }: Disk,
  node: Node,
  { pods, disks }: State,
  problem: Problem,
): PlacedDisk | undefined {
  const copies = disks.filter((disk) => disk.claim === claim && disk.key === key);
  const isFree = (disk: PlacedDisk) => !claim.owner || !pods.some((pod) => pod.disks.includes(disk));
  const existing = copies.find((disk) => isFree(disk) && shareDomain(key, disk.node, node) !== false);
  if (existing || copies.length >= copiesOf(claim, problem)) return existing;
  const volume = pool?.find(
    (one) => one.nodeLimit && node.traits.admits(one.nodeLimit) && !disks.some((disk) => disk.volume === one),
  );
  return pool && !volume ? undefined : { claim, key, node, volume };
}

function affinityFilter({ workload, terms, leaders, mayStartAlone }: Affinity): Filter {
  const isPerRevision = terms.some((term) => workload.isPerRevision(term));
  const keys = terms.flatMap(({ topologyKey }) => topologyKey ?? []);
  return (pod, node, { pods }) => {
    if (keys.some((key) => lacksLabel(node, key))) return true;
    const countsOwn = mayStartAlone && !(isPerRevision && pod.isSurge);
    const matching = pods.filter((other) =>
      other.workload === workload ? countsOwn : leaders.includes(other.workload),
    );
    if (matching.length === 0) return !mayStartAlone;
    return keys.some((key) => matching.every((other) => shareDomain(key, node, other.node) === false));
  };
}

function countedBy(constraint: AntiAffinity | Spread, { members }: Problem): (pod: Pod, counted: Pod) => boolean {
  const workloads = members.map(({ workload }) => workload).filter((one) => counts(constraint, one));
  const isPerRevision = constraint.workload.isPerRevision(constraint.term);
  return (owner, counted) =>
    owner.workload === constraint.workload &&
    workloads.includes(counted.workload) &&
    !(isPerRevision && owner.isSurge !== counted.isSurge);
}

function antiAffinityFilter(constraint: AntiAffinity, problem: Problem): Filter {
  const repels = countedBy(constraint, problem);
  const skipScheduler = problem.members.map(({ workload }) => workload).filter(({ nodeName }) => nodeName);
  return (pod, node, { pods }) =>
    !skipScheduler.includes(pod.workload) &&
    !lacksLabel(node, constraint.key) &&
    pods.some((other) => (repels(pod, other) || repels(other, pod)) && shareDomain(constraint.key, node, other.node));
}

/**
 * By default, the domains are those that the pods select, whether or not they tolerate their taints. An empty one makes a spread
 * harder to meet. So where their number is not known, there are as few as suit the pods, and at least two.
 */
function spreadFilter(constraint: Spread, problem: Problem, { all, source }: Nodes): Filter {
  const { workload, term, key, maxSkew } = constraint;
  const isCounted = countedBy(constraint, problem);
  const limits = term.written.get("nodeAffinityPolicy")?.text === "Ignore" ? [] : workload.nodeLimits;
  const honoursTaints = term.written.get("nodeTaintsPolicy")?.text === "Honor";
  const isEligible = ({ traits }: Node) =>
    limits.every((limit) => traits.admits(limit)) &&
    !(honoursTaints && traits.object && repellingTaintOf(traits.object, workload));
  const domainOf = (node: Node) => (isHostKey(key) ? node : node.domainOf(key));
  const eligible = new Set(all.filter(isEligible));
  const domains = new Set(Array.from(eligible, domainOf).filter((domain) => domain !== undefined));
  const wanted = term.written.get("minDomains")?.integer ?? 0;
  const selectsByLabel = limits.some(({ terms }) =>
    terms.some((one) => one.requirements.some(({ key }) => !isHostKey(key))),
  );
  const isNumberKnown = source === "snapshot" || (source === "count" && !selectsByLabel);
  const fewestDomains = Math.max(wanted, isNumberKnown ? domains.size : Math.min(2, domains.size));
  return (pod, node, { pods }) => {
    if (lacksLabel(node, key)) return true;
    if (domains.size === 0) return false;
    const counted = pods.filter((other) => isCounted(pod, other) && eligible.has(other.node));
    const sizes = [...groupBy(counted, (other) => domainOf(other.node))].flatMap(([domain, { length }]) =>
      domain ? length : [],
    );
    const fewest = sizes.length < fewestDomains ? 0 : Math.min(...sizes);
    return counted.filter((other) => shareDomain(key, node, other.node)).length + 1 - fewest > maxSkew;
  };
}
