import type { Graph } from "../graph/graph";
import { holdOf } from "../graph/placement";
import type { Separation } from "../graph/sharing";
import { colocate } from "../fixes/colocate";
import { assumedNodes } from "./assumptions";
import { cause, chainOf, ONE_NAMESPACE, removedPlacement } from "./notes";
import type { Report } from "./rule";

/** For two workloads that share a claim and can land apart. `fault` follows their names. */
export function reportSeparation(graph: Graph, { first, second, doubt }: Separation, fault: string): Report {
  const condition = {
    "one-off": " That matters only if they run at the same time.",
    follows: " One follows the other, but nothing brings the leader back to that node when it restarts.",
    chained: " A third workload ties them through an attached disk, so that happens only if it is stuck or moves.",
    namespace: ONE_NAMESPACE,
    none: "",
  }[doubt ?? "none"];
  const assumed = [first, second].map(({ workload }) => assumedNodes(graph, workload));
  // A selector on one of them cannot keep them together if the other may go anywhere.
  const mayMeet =
    [first, second].every(({ workload }, at) => assumed[at] ?? holdOf(graph, workload)) || doubt === "follows";
  return {
    at: second.claimName,
    within: second.workload,
    severity: doubt && "info",
    message: `${second.workload.title} and ${first.workload.title} both mount ${fault}${condition} Keep them on one node.`,
    notes: [
      ...[first, second].flatMap(({ workload }) => removedPlacement(workload)),
      cause(first.claimName, `${first.workload.title} mounts it here`),
      ...chainOf(graph, second),
      ...(mayMeet ? assumed : []),
    ],
    fixes: () => [colocate(graph, first.workload)],
  };
}
