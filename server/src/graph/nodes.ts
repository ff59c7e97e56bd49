import { KubeObject } from "../kubernetes/object";
import { KEY } from "../index/keys";
import { labelsOf, type Labels } from "../kubernetes/selector";
import { ZONE, admitsAll, NODE_NAME, type NodeLimit } from "../kubernetes/nodes";
import { Workload } from "../kubernetes/workload";
import { repellingTaintOf } from "../kubernetes/taints";
import { Graph, type Holder } from "./graph";

/** The snapshot's nodes. Nothing unless it lists them all. */
export function snapshotNodesOf(graph: Graph, holder: Holder): readonly KubeObject[] | undefined {
  const cluster = graph.cluster(holder);
  const nodes = cluster.live(KEY.all("Node"));
  const { nodes: count = nodes.length } = cluster.facts;
  // A configured count may leave out the control plane, but a count of one means just that.
  return nodes.length > 0 && (count === 1 ? nodes.length === 1 : nodes.length >= count) ? nodes : undefined;
}

export const labelsOfNode =
  (node: KubeObject): Labels =>
  (key) =>
    key === NODE_NAME ? node.nameValue : labelsOf(node.labels)(key);

/** The snapshot's nodes within these limits, less those whose taints keep the workload off. Nothing unless it lists them all. */
export function nodesWithin(graph: Graph, workload: Workload, limits: readonly NodeLimit[]): Labels[] | undefined {
  return snapshotNodesOf(graph, workload)
    ?.filter((node) => !repellingTaintOf(node, workload))
    .map(labelsOfNode)
    .filter((labels) => admitsAll(limits, labels) !== false);
}

/** How many zones these nodes lie in. Nothing unless each names its own. */
export function zoneCountOf(nodes: readonly Labels[] | undefined): number | undefined {
  const zones = new Set(nodes?.map((labels) => labels(ZONE)?.text));
  return zones.size > 0 && !zones.has(undefined) ? zones.size : undefined;
}
