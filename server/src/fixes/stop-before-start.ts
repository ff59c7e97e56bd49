import type { Edit, Placement } from "../source/edit/edit";
import { needsExtraPod, ROLLING_KEYS } from "../kubernetes/rollout";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { possibleSingleWriterOf } from "../databases/writers";
import { set } from "./editing";
import { defineFix } from "./fix";
import { inEveryBuild, says } from "./postconditions";

export const STRATEGY_PLACE: Placement = { after: ["replicas"], before: ["selector", "template"] };

const NO_SURGE = { maxSurge: 0, maxUnavailable: 1 };

export const stopBeforeStart = defineFix({
  id: "stop-before-start",
  description:
    "Sets `maxSurge: 0` and `maxUnavailable: 1`, so an old pod is stopped before its successor starts and each update " +
    "runs one pod short. Server-side apply accepts it. The two pods can overlap briefly while the old one ends, " +
    "so it is not offered for a single-writer server.",
  propose(graph: Graph, workload: Workload) {
    const edits = stopFirst(workload);
    if (edits.length === 0 || possibleSingleWriterOf(graph, workload)) return undefined;
    return {
      title: "Stop a pod before starting its successor: maxSurge 0, maxUnavailable 1 (one pod short during updates)",
      edits,
      changes: [workload],
      holds: inEveryBuild(graph, [workload], ({ edited }) =>
        says(edited.spec("strategy", ROLLING_KEYS[edited.kind] ?? ""), NO_SURGE),
      ),
    };
  },
});

function stopFirst(workload: Workload): Edit[] {
  const key = ROLLING_KEYS[workload.kind];
  if (key === undefined || workload.spec("strategy", "blueGreen")) return [];
  return Object.entries(NO_SURGE).map(([field, value]) =>
    set(workload.value, ["spec", "strategy", key, field], value, STRATEGY_PLACE),
  );
}

/** What it takes, if anything, to roll out these replicas where there is no room for an extra pod. */
export function roomToRoll(workload: Workload, replicas: number): Edit[] {
  return needsExtraPod(workload, replicas) ? stopFirst(workload) : [];
}
