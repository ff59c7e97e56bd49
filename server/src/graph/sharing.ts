import { areSeparateReleases } from "../kubernetes/object";
import type { Claim } from "../kubernetes/storage";
import type { Workload } from "../kubernetes/workload";
import { distinctBy } from "../source/collections";
import { attachesToOneNode, backendOf } from "./backend";
import { canSee, mayPart, query, type Graph } from "./graph";
import { claimsMountedBy, usersOf, type ResolvedMount } from "./mounts";
import { holdOf, togetherness, type Togetherness } from "./placement";
import { podCountOf } from "./pods";

/** The workloads that run with a claim. Those with one name are alternatives, of which a cluster can hold only one. */
export const sharersOf = query((graph, claim: Claim): readonly ResolvedMount[] => {
  const users = distinctBy(usersOf(graph, claim), ({ workload }) => workload.displayName);
  if (users.length < 2) return users;
  return users.filter(({ workload }) => podCountOf(graph, workload)?.max !== 0);
});

/** With no namespace on the claim, each of two namespaces may get a copy of it. */
export const canCoexist = (a: ResolvedMount, b: ResolvedMount): boolean => canSee(a.workload, b.workload);

/** Sorts last those that may be in another namespace than the claim. */
export const remoteness = ({ workload, claim }: ResolvedMount): number => Number(mayPart(workload, claim));

/** Two workloads that mount one claim and can land on different nodes. */
export interface Separation {
  readonly first: ResolvedMount;
  readonly second: ResolvedMount;
  /** Why it may never happen. */
  readonly doubt?: "one-off" | "follows" | "chained" | "namespace";
}

/** The most certain way in which a claim's users come apart. */
export function separationOf(
  graph: Graph,
  sharers: readonly ResolvedMount[],
  relate: typeof runningTogetherness = togetherness,
): Separation | undefined {
  const transience = ({ workload }: ResolvedMount) => (workload.isOneOff ? 2 : workload.isBatch ? 1 : 0);
  // Nothing can be told of one whose node is unknown, so it must not stand for the others.
  const known = sharers.filter(({ workload }) => sharers.length < 3 || holdOf(graph, workload)?.by !== "unknown");
  const [first, ...others] = known.toSorted((a, b) => remoteness(a) - remoteness(b) || transience(a) - transience(b));
  if (!first) return undefined;
  const separations = others.flatMap((second): Separation[] => {
    if (!canCoexist(first, second)) return [];
    const relation = relate(graph, first.workload, second.workload);
    if (relation === "together") return [];
    if (mayPart(first.workload, second.workload)) return [{ first, second, doubt: "namespace" }];
    return [
      { first, second, doubt: relation !== "apart" ? relation : second.workload.isOneOff ? "one-off" : undefined },
    ];
  });
  return separations.find(({ doubt }) => !doubt) ?? separations[0];
}

const disksOf = (graph: Graph, workload: Workload): Claim[] =>
  claimsMountedBy(graph, workload).flatMap(({ claim }) => (attachesToOneNode(graph, claim) ? claim : []));

/**
 * `togetherness`, of the pods that get to run: of two that share an attached disk, the one on another node does not.
 * `chained`: a third workload ties them by such a disk, for as long as it runs and stays.
 */
export function runningTogetherness(graph: Graph, a: Workload, b: Workload): Togetherness | "chained" {
  const shareDisk = (one: Workload, other: Workload) =>
    disksOf(graph, one).some((disk) => disksOf(graph, other).includes(disk));
  const relation = shareDisk(a, b) ? "together" : togetherness(graph, a, b);
  if (relation !== "apart") return relation;
  const isChained = (one: Workload, other: Workload) =>
    disksOf(graph, one).some((disk) =>
      sharersOf(graph, disk).some(
        ({ workload: third }) =>
          !third.isBatch && (shareDisk(third, other) || togetherness(graph, third, other) !== "apart"),
      ),
    );
  return isChained(a, b) || isChained(b, a) ? "chained" : "apart";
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
