import { capitalised } from "../../source/wording";
import { allowedDomains, canBeMet, isHostKey, type NodeLimit } from "../../kubernetes/nodes";
import type { Workload } from "../../kubernetes/workload";
import type { Graph } from "../../graph/graph";
import { maybeSameNode, volumeLimitsOf } from "../../graph/placement";
import { cause } from "../notes";
import type { Report } from "../rule";
import { daemonOnOneNode } from "./daemons";

interface Party {
  readonly limit: NodeLimit;
  readonly name: string;
}

/** Selectors and volumes that no node satisfies together. */
export function nodeConflict(graph: Graph, workload: Workload): Report | undefined {
  const parties = [
    ...workload.nodeLimits.map((limit) => ({ limit, name: "its node selection" })),
    ...volumeLimitsOf(graph, workload).map((limit) => ({ limit, name: `the volume of ${limit.claim.title}` })),
  ];
  for (const [index, one] of parties.entries()) {
    const other = parties.slice(index).find(({ limit }) => exclude(one.limit, limit));
    if (other) return reportExclusion(workload, one, other);
  }
  return daemonOnOneNode(graph, workload);
}

/** A node's name and its hostname label are different keys that name the same thing. */
export function exclude(a: NodeLimit, b: NodeLimit): boolean {
  const [hostsA, hostsB] = [a, b].map((limit) => allowedDomains([limit], isHostKey));
  if (hostsA && hostsB && !hostsA.some((one) => hostsB.some((other) => maybeSameNode(one, other)))) return true;
  return !canBeMet(a === b ? [a] : [a, b]);
}

function reportExclusion(workload: Workload, one: Party, other: Party): Report {
  const what = one.name === other.name ? `all of ${one.name}` : `both ${one.name} and ${other.name}`;
  return {
    at: one.limit.written,
    message: `No node can satisfy ${what}, so the pods of ${workload.title} will stay Pending. Make them allow a node in common.`,
    notes: [cause(other.limit.written, `${capitalised(other.name)} allows only these nodes`)],
  };
}
