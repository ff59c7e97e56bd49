import type { Maybe } from "../kubernetes/maybe";
import { areSeparateReleases, type KubeObject } from "../kubernetes/object";
import { Autoscaler, countPods, type PodCount } from "../kubernetes/scaling";
import { type Selector } from "../kubernetes/selector";
import { isWorkload, isRuntimeLabel, type Workload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import { isNeighbour, outwardFrom, query, type Graph, type Holder } from "./graph";
import { nodesWithin } from "./nodes";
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
  return countPods(workload, autoscalers, selected?.length ?? graph.cluster(workload).facts.nodes);
});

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
export const shareNamespace = (a: Workload, b: Workload): boolean =>
  isNeighbour(a, b) || (a.namespace !== undefined && b.namespace !== undefined);

/** The workloads, other than itself, whose pods satisfy a workload's required affinity. */
export const leadersOf = query((graph, workload: Workload): readonly Workload[] => {
  const [term] = workload.hardTerms("podAffinity");
  return podsSelected(graph, workload, term?.selector, (other) => other !== workload && workload.isDrawnTo(other));
});
