import type { Graph } from "../graph/graph";
import type { Separation } from "../scheduling/sharing";
import { colocate } from "../fixes/colocate";
import { colocationOfReplicas } from "../scheduling/colocation";
import { assumedNodes } from "./assumptions";
import { cause, chainOf, ONE_NAMESPACE, removedPlacement } from "./notes";
import type { Report } from "./rule";

/** For two workloads that share a claim and can land apart. `fault` names the claim, and what is wrong with it. */
export function reportSeparation(
  graph: Graph,
  { first, second, doubt }: Separation,
  outcome: string,
  fault: string,
): Report {
  const condition = {
    "one-off": " That matters only if they run at the same time.",
    follows: " They start on one node, but one of them can restart on another.",
    chained: " A third workload ties them through an attached disk, so that happens only if it is stuck or moves.",
    namespace: ONE_NAMESPACE,
    none: "",
  }[doubt ?? "none"];
  const assumed = [first, second].map(({ workload }) => assumedNodes(graph, workload));
  // A selector on one of them cannot keep them together if the other may go anywhere.
  const mayMeet =
    [first, second].every(({ workload }, at) => assumed[at] ?? colocationOfReplicas(graph, workload) !== "apart") ||
    doubt === "follows";
  return {
    at: second.claimName,
    within: second.workload,
    severity: doubt && "info",
    message: `When ${second.workload.title} and ${first.workload.title} land on different nodes, ${outcome}. Both mount ${fault}.${condition} Keep them on one node.`,
    prediction: { others: [first.workload, second.workload] },
    notes: [
      ...[first, second].flatMap(({ workload }) => removedPlacement(workload)),
      cause(first.claimName, `${first.workload.title} mounts it here`),
      ...chainOf(graph, second),
      ...(mayMeet ? assumed : []),
    ],
    fixes: () => [colocate(graph, first.workload)],
  };
}
