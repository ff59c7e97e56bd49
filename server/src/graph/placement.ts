import { distinctBy } from "../source/collections";
import type { Value } from "../source/value";
import { isUnreadable, isZoneKey, narrowRequirementIn, NODE_NAME, onlyNode, type NodeLimit } from "../kubernetes/nodes";
import type { PodTerm } from "../kubernetes/pod-terms";
import type { Label, Requirement } from "../kubernetes/selector";
import type { Claim } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import { backendOf } from "./backend";
import { query, type Graph } from "./graph";
import { claimsMountedBy, claimsOf, type ResolvedMount } from "./mounts";
import { leadersOf, nodeCount, nodesWithin, podCountOf } from "./pods";
import { isStatic, volumesOf } from "./volumes";
import { isZonal, zoneSizes } from "./zones";

/** Why all of a workload's pods end up on one node. */
export type Hold =
  | { readonly by: "one-node-cluster" }
  | { readonly by: "node"; readonly node: Value }
  /** Its node selection matches one node of the snapshot. */
  | { readonly by: "only-match" }
  /** They stay in one zone, and the snapshot has one node for them in each. */
  | { readonly by: "zone" }
  | { readonly by: "volume"; readonly mount: ResolvedMount }
  /** With `isPerRevision`, each revision gathers on a node of its own. */
  | { readonly by: "self"; readonly term: PodTerm; readonly isPerRevision: boolean }
  | { readonly by: "leader"; readonly term: PodTerm; readonly leaders: readonly Workload[] }
  /** Something that cannot be read may hold them. */
  | { readonly by: "unknown" };

export interface VolumeLimit extends NodeLimit {
  readonly claim: Claim;
}

/** The limits that existing volumes put on the workload's pods. */
export const volumeLimitsOf = query((graph, workload: Workload): readonly VolumeLimit[] =>
  claimsOf(graph, workload).flatMap((claim) => {
    const { volumes, isUnknown, pairing } = volumesOf(graph, claim);
    // A provisioner would make another volume wherever the pod fits.
    if (pairing === "unnamed" && !isStatic(graph, claim)) return [];
    const limits = volumes.flatMap(({ nodeLimit }) => nodeLimit ?? []);
    const [first] = limits;
    if (!first || isUnknown || limits.length < volumes.length) return [];
    return [{ claim, written: first.written, terms: limits.flatMap(({ terms }) => terms) }];
  }),
);

export function nodeLimitsOf(graph: Graph, workload: Workload): NodeLimit[] {
  return [...workload.nodeLimits, ...volumeLimitsOf(graph, workload)];
}

/** The snapshot's nodes on which the workload's pods can run. Nothing where it does not list them all. */
export const liveNodesFor = query((graph, workload: Workload) =>
  nodesWithin(graph, workload, nodeLimitsOf(graph, workload)),
);

/** The zonal disk, or else the affinity for their own kind, that keeps a workload's pods in one zone. */
export function zoneTieOf(graph: Graph, workload: Workload): ResolvedMount | PodTerm | undefined {
  const isTie = (term: PodTerm) =>
    isZoneKey(term.topologyKey ?? "") && !workload.isPerRevision(term) && workload.isDrawnTo(workload) === true;
  return (
    claimsMountedBy(graph, workload).find(({ claim }) => isZonal(graph, claim)) ??
    workload.hardTerms("podAffinity").find(isTie)
  );
}

/** Whether a claim that they all mount brings them to one node, by being on it or in a zone that has no other. */
export function bringsTogether(graph: Graph, claim: Claim, workloads: readonly Workload[]): boolean {
  if (backendOf(graph, claim)?.kind === "node-local") return true;
  const nodes = isZonal(graph, claim) ? workloads.flatMap((one) => liveNodesFor(graph, one) ?? []) : [];
  return zoneSizes(distinctBy(nodes, (labels) => labels(NODE_NAME))).at(-1) === 1;
}

/** The one node that the workload's selectors and volumes allow. */
const pinnedNodeOf = (graph: Graph, workload: Workload): Value | undefined => onlyNode(nodeLimitsOf(graph, workload));

/** The name of the one node in the snapshot that the workload's selectors and volumes match. */
function onlyMatchOf(graph: Graph, workload: Workload): Label | undefined {
  const nodes = liveNodesFor(graph, workload);
  return nodes?.length === 1 ? nodes[0]?.(NODE_NAME) : undefined;
}

/** What may hold the pods on one node, where only the cluster's labels could tell. */
export function openSelectionOf(graph: Graph, workload: Workload): Requirement | undefined {
  const requirement = narrowRequirementIn(workload.nodeLimits);
  const isKnown =
    !requirement || pinnedNodeOf(graph, workload) || nodesWithin(graph, workload, workload.nodeLimits)?.length;
  return isKnown ? undefined : requirement;
}

const localMountsOf = (graph: Graph, workload: Workload): ResolvedMount[] =>
  claimsMountedBy(graph, workload).filter(({ claim }) => backendOf(graph, claim)?.kind === "node-local");

/** Nothing where the pods are free to land apart. */
export const holdOf = query((graph, workload: Workload) => findHold(graph, workload, new Set()));

function findHold(graph: Graph, workload: Workload, visited: Set<Workload>): Hold | undefined {
  if (nodeCount(graph, workload) === 1) return { by: "one-node-cluster" };
  const [mount] = localMountsOf(graph, workload);
  if (mount) return { by: "volume", mount };
  const node = pinnedNodeOf(graph, workload);
  if (node) return { by: "node", node };
  if (onlyMatchOf(graph, workload)) return { by: "only-match" };
  if (zoneSizes(liveNodesFor(graph, workload)).at(-1) === 1 && zoneTieOf(graph, workload)) return { by: "zone" };

  const terms = workload.hardTerms("podAffinity");
  const isUnknown = terms.some(({ written }) => written.get("topologyKey")?.isUnknown);
  if (isUnknown || nodeLimitsOf(graph, workload).some(isUnreadable)) return { by: "unknown" };
  const term = terms.find(({ isPerHost }) => isPerHost);
  if (!term) return undefined;
  const isDrawnToItself = workload.isDrawnTo(workload);
  if (isDrawnToItself === undefined) return { by: "unknown" };
  if (isDrawnToItself) return { by: "self", term, isPerRevision: terms.some((one) => workload.isPerRevision(one)) };

  visited.add(workload);
  const leaders = leadersOf(graph, workload);
  const isOnOneNode = (leader: Workload) =>
    visited.has(leader) || (podCountOf(graph, leader)?.max ?? 1) <= 1 || findHold(graph, leader, visited) !== undefined;
  if (leaders.length === 0) return { by: "unknown" };
  return leaders.every(isOnOneNode) ? { by: "leader", term, leaders } : undefined;
}

/** Whether the pods come back to the same node after they have all stopped. */
export const isFixed = (hold: Hold | undefined): boolean =>
  hold !== undefined && ["one-node-cluster", "node", "only-match", "volume"].includes(hold.by);

/** The workload that holds this one's pods on a node, and may itself restart on another without them. */
export function roamingLeaderOf(graph: Graph, workload: Workload): Workload | undefined {
  const hold = holdOf(graph, workload);
  const [leader, ...others] = hold?.by === "leader" ? hold.leaders : [];
  return leader && others.length === 0 && togetherness(graph, workload, leader) === "follows" ? leader : undefined;
}

/** `follows`: one is drawn to the other, but nothing brings the leader back to that node when it restarts. */
export type Togetherness = "together" | "follows" | "apart";

/** Whether two workloads' pods stay on one node. What cannot be told counts as together. */
export function togetherness(graph: Graph, a: Workload, b: Workload): Togetherness {
  const [holdA, holdB] = [holdOf(graph, a), holdOf(graph, b)];
  if ([holdA, holdB].some((hold) => hold?.by === "unknown")) return "together";
  if ([a, b].every((one) => graph.cluster(one).facts.nodes === 1)) return "together";

  const [nodeA, nodeB] = [a, b].map((one) => onlyMatchOf(graph, one) ?? pinnedNodeOf(graph, one));
  if (nodeA && nodeB) return maybeSameNode(nodeA, nodeB) ? "together" : "apart";
  const claimsA = claimsMountedBy(graph, a).map(({ claim }) => claim);
  const isTie = ({ claim }: ResolvedMount) => claimsA.includes(claim) && bringsTogether(graph, claim, [a, b]);
  if (claimsMountedBy(graph, b).some(isTie)) return "together";

  const follows = (one: Workload, other: Workload) =>
    one.hardTerms("podAffinity").some(({ isPerHost }) => isPerHost) && one.isDrawnTo(other) !== false;
  if (follows(a, b)) return follows(b, a) || isFixed(holdB) ? "together" : "follows";
  if (follows(b, a)) return isFixed(holdA) ? "together" : "follows";
  const [leadersA, leadersB] = [holdA, holdB].map((hold) => (hold?.by === "leader" ? hold.leaders : []));
  return leadersA?.some((leader) => leadersB?.includes(leader)) ? "together" : "apart";
}

/** A node's name may be its hostname label with a domain added. */
export const shortNameOf = (node: Label | undefined): string | undefined =>
  node?.isUnknown ? undefined : node?.text?.toLowerCase().split(/\.(?!\d)/)[0];

export function maybeSameNode(a: Label, b: Label): boolean {
  const [hostA, hostB] = [a, b].map(shortNameOf);
  return hostA === undefined || hostB === undefined || hostA === hostB;
}
