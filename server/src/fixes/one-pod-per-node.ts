import { HOSTNAME } from "../kubernetes/nodes";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { podCountOf } from "../graph/pods";
import { defineFix } from "./fix";
import { addTerm, ownSelectorOf } from "./pod-labels";
import { roomToRoll } from "./stop-before-start";

export const onePodPerNode = defineFix({
  id: "one-pod-per-node",
  description:
    "Adds required podAntiAffinity on `kubernetes.io/hostname`, and a strategy that can roll out when every node is " +
    "taken. Pods beyond the number of nodes stay Pending.",
  propose(graph: Graph, workload: Workload) {
    const labelSelector = ownSelectorOf(workload);
    const repels = workload
      .hardTerms("podAntiAffinity")
      .some((term) => term.isPerHost && workload.termSelects(term, workload));
    if (!labelSelector || repels) return undefined;
    return {
      title: "Run one pod per node (pods beyond the number of nodes stay Pending)",
      edits: [
        addTerm(workload, "podAntiAffinity", { labelSelector, topologyKey: HOSTNAME }),
        ...roomToRoll(workload, Math.max(1, podCountOf(graph, workload)?.min ?? 1)),
      ],
    };
  },
});
