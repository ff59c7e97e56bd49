import { areSeparateReleases } from "../kubernetes/object";
import type { Claim } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import { attachesToOneNode, backendOf } from "../storage/backend";
import { mayPart, type Graph } from "../graph/graph";
import { claimsOf, claimsMountedBy, type ResolvedMount } from "../storage/mounts";
import { sharersOf, canCoexist, remoteness } from "../storage/sharers";
import { colocationOf, colocationOfReplicas } from "./colocation";

/** Two workloads that mount one claim and can land on different nodes. */
export interface Separation {
  readonly first: ResolvedMount;
  readonly second: ResolvedMount;
  /** Why it may never happen. */
  readonly doubt?: "one-off" | "follows" | "chained" | "namespace";
}

/** The most certain way in which a claim's users come apart. With `mustRun`, a pod that waits for its disk does not count. */
export function separationOf(graph: Graph, sharers: readonly ResolvedMount[], mustRun = false): Separation | undefined {
  const transience = ({ workload }: ResolvedMount) => (workload.isOneOff ? 2 : workload.isBatch ? 1 : 0);
  // Nothing can be told of one whose node is unknown, so it must not stand for the others.
  const known = sharers.filter(
    ({ workload }) => sharers.length < 3 || colocationOfReplicas(graph, workload) !== "unknown",
  );
  const [first, ...others] = known.toSorted((a, b) => remoteness(a) - remoteness(b) || transience(a) - transience(b));
  let doubtful: Separation | undefined;
  for (const second of first ? others : []) {
    const separation =
      first && canCoexist(first, second) ? separationBetween(graph, first, second, mustRun) : undefined;
    if (separation && !separation.doubt) return separation;
    doubtful ??= separation;
  }
  return doubtful;
}

function separationBetween(
  graph: Graph,
  first: ResolvedMount,
  second: ResolvedMount,
  mustRun: boolean,
): Separation | undefined {
  const { workload: a } = first;
  const { workload: b } = second;
  const colocation = colocationOf(graph, a, b);
  if (colocation === "together" || colocation === "unknown") return undefined;
  const isAttached = ({ claim }: ResolvedMount) =>
    attachesToOneNode(graph, claim) && claimsOf(graph, b).includes(claim);
  if (mustRun && claimsMountedBy(graph, a).some(isAttached)) return undefined;
  if (mayPart(a, b)) return { first, second, doubt: "namespace" };
  if (colocation === "mostly-together") return { first, second, doubt: "follows" };
  if (mustRun && colocationOf(graph, a, b, true) !== "apart") return { first, second, doubt: "chained" };
  return { first, second, doubt: b.isOneOff ? "one-off" : undefined };
}

export const isHostPath = (graph: Graph, claim: Claim): boolean => backendOf(graph, claim)?.kind === "host-path";

/** The workload, and all that must be on its node because of the claims they share with it or with one another. */
export function colocationGroupOf(graph: Graph, workload: Workload): Workload[] {
  const group = new Set([workload]);
  const followed = new Set<Claim>();
  for (const member of group) {
    for (const { claim } of claimsMountedBy(graph, member)) {
      if (followed.has(claim)) continue;
      followed.add(claim);
      if (!attachesToOneNode(graph, claim) && !isHostPath(graph, claim)) continue;
      for (const sharer of sharersOf(graph, claim)) {
        if (areSeparateReleases(workload.site, sharer.workload.site)) continue;
        if (sharer.workload.displayName !== workload.displayName) group.add(sharer.workload);
      }
    }
  }
  return [...group];
}
