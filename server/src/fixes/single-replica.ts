import { rolloutOf } from "../kubernetes/rollout";
import { jobSpecOf } from "../kubernetes/scaling";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { podCountOf } from "../graph/pods";
import { possibleSingleWriterOf } from "../databases/writers";
import { replace, set } from "./editing";
import { defineFix } from "./fix";
import { inEveryBuild } from "./postconditions";
import { roomToRoll } from "./stop-before-start";
import { useRecreate } from "./use-recreate";

export const singleReplica = defineFix({
  id: "single-replica",
  description:
    "Lowers the count, and any autoscaler's bounds, to one pod, which leaves no redundancy. Where the rollout would " +
    "then stall, it also sets `maxSurge: 0` and `maxUnavailable: 1`, or for a single-writer server the Recreate strategy. Not offered for a StatefulSet that " +
    "deletes its claims when it is scaled down.",
  propose(graph: Graph, workload: Workload) {
    if (workload.kind === "DaemonSet" || mayDeleteClaims(workload)) return undefined;
    const autoscaler = podCountOf(graph, workload)?.autoscaler;
    const counts = [
      workload.spec("replicas"),
      jobSpecOf(workload)?.get("parallelism"),
      autoscaler?.spec(autoscaler.minKey),
    ].flatMap((count) => (count && (count.integer ?? 0) > 1 ? [replace(count, 1)] : []));
    const ceiling = autoscaler ? [set(autoscaler.value, ["spec", autoscaler.maxKey], 1)] : [];
    const needsRecreate = rolloutOf(workload, 1)?.type === "rolling" && possibleSingleWriterOf(graph, workload);
    const recreate = needsRecreate ? useRecreate(graph, workload) : undefined;
    if (needsRecreate && !recreate) return undefined;
    const strategy = recreate?.edits ?? roomToRoll(workload, 1);
    const costs = [
      "no redundancy",
      ...(autoscaler ? ["no autoscaling"] : []),
      ...(strategy.length > 0 ? ["a short outage on each update"] : []),
    ];
    return {
      title: `Run a single pod (${costs.join(", ")})`,
      caution: recreate?.caution,
      edits: [...counts, ...ceiling, ...strategy],
      changes: autoscaler ? [workload, autoscaler] : [workload],
      holds: inEveryBuild(graph, [workload], ({ original, edited, after }) => {
        const count = podCountOf(after, edited)?.max;
        const hasOwnCount = original !== workload && count === podCountOf(graph, original)?.max;
        return hasOwnCount || (count === 1 && !mayDeleteClaims(edited));
      }),
    };
  },
});

function mayDeleteClaims(workload: Workload): boolean {
  const whenScaled = workload.spec("persistentVolumeClaimRetentionPolicy", "whenScaled");
  return (
    workload.spec("volumeClaimTemplates") !== undefined && whenScaled !== undefined && whenScaled.string !== "Retain"
  );
}
