import type { Edit } from "../source/edit/edit";
import type { Json } from "../source/value";
import { listed } from "../source/wording";
import { HOSTNAME } from "../kubernetes/nodes";
import { REVISION_LABELS } from "../kubernetes/pod-terms";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { colocationGroupOf } from "../scheduling/sharing";
import { possibleSingleWriterOf } from "../databases/writers";
import { colocationOf, colocationInRollout } from "../scheduling/colocation";
import { editedFormOf } from "../graph/edited";
import { remove, set } from "./editing";
import { defineFix } from "./fix";
import { groupSelectorFor } from "./group-selector";
import { selectorsStay } from "./invariants";
import { addTerm, recreationNote } from "./pod-labels";
import { allOf, besideIn, inEveryBuild } from "./postconditions";

/** The kubelet's default `maxPods`. */
const PODS_PER_NODE = 110;

export const colocate = defineFix({
  id: "colocate",
  description:
    "Adds required podAffinity on `kubernetes.io/hostname` that selects the pods themselves. Every workload that shares " +
    "the claim gets one term that matches them all. The pods then fail with their node, and the application must bear " +
    "concurrent writers. A Deployment that is already stuck must be scaled to 0 once, since the waiting pod matches " +
    "the new term too. Not offered for a single-writer server, a DaemonSet or more workloads than a node holds, or where an existing required term does not match the pods " +
    "themselves: one pod must match all the terms, so none would ever start.",
  propose(graph: Graph, workload: Workload) {
    const group = colocationGroupOf(graph, workload);
    if (group.length > PODS_PER_NODE) return undefined;
    if (!group.every(canFollowItself) || group.some((member) => possibleSingleWriterOf(graph, member)))
      return undefined;
    const { labelSelector, edits } = groupSelectorFor(graph, workload, group);
    const whose = group.length === 1 ? "pods" : `the pods of ${namesOf(group)}`;
    return {
      title: `Keep ${whose} on one node with podAffinity (they fail together with it${recreationNote(group)})`,
      edits: [...edits, ...group.flatMap((member) => gather(member, labelSelector))],
      changes: group,
      holds: allOf(
        selectorsStay(graph, group),
        inEveryBuild(graph, group, ({ original, edited, after }) =>
          staysWith(after, edited, editedFormOf(graph, after, besideIn(graph, workload, original))),
        ),
      ),
    };
  },
});

const namesOf = (group: readonly Workload[]) =>
  listed(
    group.map(({ title }) => title),
    4,
  );

/** Whether the pods go to the node of the other's, whichever revision they belong to. */
function staysWith(graph: Graph, workload: Workload, other: Workload | undefined): boolean {
  if (!other || workload.hardTerms("podAffinity").length === 0) return false;
  return [colocationInRollout(graph, workload), colocationOf(graph, workload, other)].every(
    (colocation) => colocation === "together" || colocation === "unknown",
  );
}

function canFollowItself(workload: Workload): boolean {
  if (workload.kind === "DaemonSet" || !workload.podSpec || workload.nodeName) return false;
  return workload.hardTerms("podAffinity").every((term) => workload.termSelects(term, workload) === true);
}

/** A term that already gathers the workload's own pods is widened, since a pod would have to match both. */
function gather(workload: Workload, labelSelector: Json): Edit[] {
  const existing = workload.hardTerms("podAffinity").find(({ isPerHost }) => isPerHost);
  if (!existing) return [addTerm(workload, "podAffinity", { labelSelector, topologyKey: HOSTNAME })];
  const keys = existing.written.get("matchLabelKeys")?.items ?? [];
  const revisionKeys = keys.filter(({ text = "" }) => REVISION_LABELS.includes(text));
  const isWidened = JSON.stringify(existing.selector?.written) !== JSON.stringify(labelSelector);
  return [
    ...(isWidened ? [set(existing.written, ["labelSelector"], labelSelector)] : []),
    ...revisionKeys.flatMap(remove),
  ];
}
