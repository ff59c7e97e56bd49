import type { Workload } from "../kubernetes/workload";
import { tiesToOneNode } from "../storage/backend";
import type { Graph } from "../graph/graph";
import { claimsMountedBy } from "../storage/mounts";
import { colocationOfReplicas } from "../scheduling/colocation";
import { colocate } from "./colocate";
import { convertToStatefulSet } from "./convert-to-statefulset";
import type { Fix, FixKind } from "./fix";
import { onePodPerNode } from "./one-pod-per-node";
import { spreadAcrossNodes, spreadAcrossZones } from "./spread-evenly";

export const REFACTORINGS: readonly FixKind[] = [
  onePodPerNode,
  spreadAcrossNodes,
  spreadAcrossZones,
  colocate,
  convertToStatefulSet,
];

/** The changes that a user may want for a workload with nothing wrong. */
export function refactoringsOf(graph: Graph, workload: Workload): Fix[] {
  if (workload.kind === "Pod" || workload.kind === "DaemonSet" || workload.nodeName || !workload.podSpec) return [];
  const needsOneNode = claimsMountedBy(graph, workload).some(({ claim }) => tiesToOneNode(graph, claim));
  return [
    ...(needsOneNode
      ? []
      : [onePodPerNode(graph, workload), spreadAcrossNodes(graph, workload), spreadAcrossZones(graph, workload)]),
    colocationOfReplicas(graph, workload) === "apart" ? colocate(graph, workload) : undefined,
    workload.kind === "StatefulSet" ? undefined : convertToStatefulSet(graph, workload),
  ].filter((fix) => fix !== undefined);
}
