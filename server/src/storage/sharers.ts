import type { Claim } from "../kubernetes/storage";
import { mayPart, canSee, query } from "../graph/graph";
import { distinctBy } from "../source/collections";
import { podCountOf } from "../graph/pods";
import { usersOf, type ResolvedMount } from "./mounts";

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
