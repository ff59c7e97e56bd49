import type { Claim, Volume } from "../kubernetes/storage";
import { canBeMet, onlyNode, narrowRequirementIn, type NodeLimit } from "../kubernetes/nodes";
import { Graph, query } from "../graph/graph";
import { Workload } from "../kubernetes/workload";
import { claimsOf } from "../storage/mounts";
import { isStatic, volumesOf } from "../storage/volumes";
import type { Requirement } from "../kubernetes/selector";
import { nodesWithin } from "../graph/nodes";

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

/** What may hold the pods on one node, where only the cluster's labels could tell. */
export function openSelectionOf(graph: Graph, workload: Workload): Requirement | undefined {
  const requirement = narrowRequirementIn(workload.nodeLimits);
  const isKnown =
    !requirement ||
    onlyNode(nodeLimitsOf(graph, workload)) ||
    nodesWithin(graph, workload, workload.nodeLimits)?.length;
  return isKnown ? undefined : requirement;
}

/** Those on a node that the workload's pods may use. */
export const volumesInReach = (graph: Graph, workload: Workload, volumes: readonly Volume[]): Volume[] =>
  volumes.filter(({ nodeLimit }) => {
    const limits = [...workload.nodeLimits, ...(nodeLimit ? [nodeLimit] : [])];
    return canBeMet(limits) && nodesWithin(graph, workload, limits)?.length !== 0;
  });
