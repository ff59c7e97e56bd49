import type { Graph } from "../graph/graph";
import type { Separation } from "../graph/sharing";
import { colocate } from "../fixes/colocate";
import { cause, chainOf, removedPlacement } from "./notes";
import type { Report } from "./rule";

/** For two workloads that share a claim and can land apart. `fault` follows their names. */
export function reportSeparation(graph: Graph, { first, second, doubt }: Separation, fault: string): Report {
  const condition = {
    "one-off": " That matters only if they run at the same time.",
    follows: " One follows the other, but nothing brings the leader back to that node when it restarts.",
    none: "",
  }[doubt ?? "none"];
  return {
    at: second.claimName,
    within: second.workload,
    severity: doubt && "info",
    message: `${second.workload.title} and ${first.workload.title} both mount ${fault}${condition} Keep them on one node.`,
    notes: [
      ...[first, second].flatMap(({ workload }) => removedPlacement(workload)),
      cause(first.claimName, `${first.workload.title} mounts it here`),
      ...chainOf(graph, second),
    ],
    fixes: () => [colocate(graph, first.workload)],
  };
}
