import type { Maybe } from "../kubernetes/maybe";
import { admitsAll, HOSTNAME, isHostKey, NODE_NAME, type NodeLimit } from "../kubernetes/nodes";
import { areSeparateReleases, type KubeObject } from "../kubernetes/object";
import { Autoscaler, countPods, type PodCount } from "../kubernetes/scaling";
import { labelsOf, type Labels, type Selector } from "../kubernetes/selector";
import { repellingTaintOf } from "../kubernetes/taints";
import { isRuntimeLabel, type Workload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import { isNeighbour, outwardFrom, query, type Graph, type Holder } from "./graph";
import { isWorkload } from "./mounts";
import { referrersOf, type Referrer } from "./references";

/** The autoscalers and Argo Rollouts whose nearest target is this workload. */
export function scalersOf(graph: Graph, workload: Workload): Referrer[] {
  if (workload.name === undefined) return [];
  return referrersOf(graph, workload, KEY.scales(workload.kind, workload.name), "with-ties");
}

/** Nothing where the manifests do not say. */
export const podCountOf = query((graph, workload: Workload): PodCount | undefined => {
  const scalers = scalersOf(graph, workload).map(({ holder }) => holder);
  if (scalers.some(({ kind }) => kind === "Rollout" || kind === "HTTPScaledObject")) return undefined;
  const autoscalers = scalers.filter((scaler) => scaler instanceof Autoscaler);
  const selected = workload.kind === "DaemonSet" ? nodesWithin(graph, workload, workload.nodeLimits) : undefined;
  return countPods(workload, autoscalers, selected?.length ?? nodeCount(graph, workload));
});

const liveNodes = (graph: Graph, holder: Holder) => graph.cluster(holder).live(KEY.all("Node"));

/** As configured, or else as the snapshot shows. */
export function nodeCount(graph: Graph, workload: Workload): number | undefined {
  const configured = graph.cluster(workload).facts.nodes;
  return configured ?? (usableNodes(graph, workload, []).length || undefined);
}

const labelsOfNode =
  (node: KubeObject): Labels =>
  (key) =>
    key === NODE_NAME ? node.nameValue : labelsOf(node.labels)(key);

/** The snapshot's nodes that these limits select, whatever their taints. */
export const selectedNodes = (graph: Graph, holder: Holder, limits: readonly NodeLimit[]): KubeObject[] =>
  liveNodes(graph, holder).filter((node) => admitsAll(limits, labelsOfNode(node)) !== false);

function usableNodes(
  graph: Graph,
  workload: Workload,
  limits: readonly NodeLimit[],
  taints: Taints = "Honor",
): Labels[] {
  return selectedNodes(graph, workload, limits)
    .filter((node) => taints === "Ignore" || !repellingTaintOf(node, workload))
    .map(labelsOfNode);
}

/** As in a spread constraint's `nodeTaintsPolicy`. */
type Taints = "Honor" | "Ignore";

/** The snapshot's nodes within these limits. Nothing where it does not list them all. */
export function nodesWithin(graph: Graph, workload: Workload, limits: readonly NodeLimit[]): Labels[] | undefined {
  const isComplete = liveNodes(graph, workload).length >= (graph.cluster(workload).facts.nodes ?? 1);
  return isComplete ? usableNodes(graph, workload, limits) : undefined;
}

/** How many nodes, zones or other domains the cluster offers within these limits; nothing where that is not known. */
export function domainCount(
  graph: Graph,
  workload: Workload,
  key: string,
  limits: readonly NodeLimit[],
  taints?: Taints,
): number | undefined {
  const configured = graph.cluster(workload).facts.nodes;
  if (configured !== undefined && (isHostKey(key) || configured === 1)) return configured;
  const nodes = usableNodes(graph, workload, limits, taints);
  if (key === HOSTNAME) return nodes.length || undefined;
  const domains = nodes.map((labels) => labels(key)?.text);
  return domains.includes(undefined) ? undefined : new Set(domains).size || undefined;
}

/** The nearest workloads that `matches` accepts or cannot rule out. `selector` only narrows the search. */
export function podsSelected(
  graph: Graph,
  holder: Holder,
  selector: Selector | undefined,
  matches: (workload: Workload) => Maybe,
): readonly Workload[] {
  if (!selector) return [];
  const accept = (object: KubeObject): object is Workload =>
    isWorkload(object) && !areSeparateReleases(holder.site, object.site) && matches(object) !== false;
  return graph.nearest(outwardFrom(holder.site), keysFor(graph, selector), accept).matches;
}

/** The keys of the requirement that the fewest pods meet. */
function keysFor(graph: Graph, { requirements }: Selector): string[] {
  const size = (keys: string[]) => keys.reduce((sum, key) => sum + graph.countOf(key), 0);
  const choices = requirements
    .filter(({ key, operator, values }) => operator === "In" && !isRuntimeLabel(key) && values.every((v) => v.string))
    .map(({ key, values }) => [...values.map((v) => v.string), undefined].map((value) => KEY.podLabel(key, value)));
  const [best] = choices.sort((a, b) => size(a) - size(b));
  return best ? [...best, KEY.unknownPodLabels] : [KEY.workloads];
}

/** A term that selects a workload's own pods is met nearby, so far pods count only if their namespace shows that they meet. */
export const surelyMeet = (a: Workload, b: Workload): boolean =>
  isNeighbour(a, b) || (a.namespace !== undefined && b.namespace !== undefined);

/** The workloads, other than itself, whose pods satisfy a workload's required affinity. */
export const leadersOf = query((graph, workload: Workload): readonly Workload[] => {
  const [term] = workload.hardTerms("podAffinity");
  return podsSelected(graph, workload, term?.selector, (other) => other !== workload && workload.isDrawnTo(other));
});
