import type { Edit } from "../source/edit/edit";
import type { Json } from "../source/value";
import { HOSTNAME } from "../kubernetes/nodes";
import { REVISION_LABELS } from "../kubernetes/pod-terms";
import type { Workload } from "../kubernetes/workload";
import { canSee, type Graph } from "../graph/graph";
import { isWorkload } from "../graph/mounts";
import { colocationGroupOf } from "../graph/sharing";
import { KEY } from "../workspace/keys";
import { remove, set } from "./editing";
import { defineFix } from "./fix";
import { selectorsStay } from "./invariants";
import { addTerm, recreationNote, stableLabelsOf, type LabelSet } from "./pod-labels";

export const colocate = defineFix({
  id: "colocate",
  description:
    "Adds required podAffinity on `kubernetes.io/hostname` that selects the pods themselves. Every workload that shares " +
    "the claim gets one term that matches them all. The pods then fail with their node, and the application must bear " +
    "concurrent writers. A Deployment that is already stuck must be scaled to 0 once, since the waiting pod matches " +
    "the new term too. Not offered for a DaemonSet, or where an existing required term does not match the pods " +
    "themselves: one pod must match all the terms, so none would ever start.",
  propose(graph: Graph, workload: Workload) {
    const group = colocationGroupOf(graph, workload);
    if (!group.every(canFollowItself)) return undefined;
    const { labelSelector, label } = selectorFor(graph, workload, group);
    const labelEdits = Object.entries(label ?? {}).flatMap(([key, value]) =>
      group.map((member) => set(member.value, [...member.templatePath, "metadata", "labels", key], value, BEFORE_SPEC)),
    );
    const whose = group.length === 1 ? "pods" : `the pods of ${group.map(({ title }) => title).join(" and ")}`;
    return {
      title: `Keep ${whose} on one node with podAffinity (they fail together with it${recreationNote(group)})`,
      edits: [...labelEdits, ...group.flatMap((member) => gather(member, labelSelector))],
      holds: selectorsStay(graph, group),
    };
  },
});

const BEFORE_SPEC = { before: ["spec"] };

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

/** A selector for the whole group and for no other pods, which would draw it to their nodes. */
function selectorFor(
  graph: Graph,
  first: Workload,
  group: readonly Workload[],
): { labelSelector: Json; label?: LabelSet } {
  const sets = group.map(stableLabelsOf);
  const keys = Object.keys(sets[0] ?? {}).filter((key) => sets.every((labels) => Object.hasOwn(labels, key)));
  const valuesOf = (key: string) => [...new Set(sets.map((labels) => labels[key] ?? ""))];
  const isStranger = (other: Workload) =>
    canSee(first, other) &&
    !group.some(({ displayName }) => displayName === other.displayName) &&
    keys.every((key) => valuesOf(key).includes(other.podLabel(key)?.text ?? ""));
  const [key] = keys;
  const scope = first.site.build?.id ?? first.site.folder;
  const carriers =
    key === undefined ? [] : valuesOf(key).flatMap((text) => graph.within(KEY.podLabel(key, text), scope));

  if (key === undefined || carriers.filter(isWorkload).some(isStranger)) {
    const label = { "colocation-group": labelValueFrom(group.map(({ displayName }) => displayName).sort()[0] ?? "") };
    return { labelSelector: { matchLabels: label }, label };
  }
  const [same, differing] = [true, false].map((isSame) =>
    keys.filter((one) => (valuesOf(one).length === 1) === isSame),
  );
  return {
    labelSelector: {
      matchLabels: same?.length ? Object.fromEntries(same.map((one) => [one, valuesOf(one)[0]])) : undefined,
      matchExpressions: differing?.length
        ? differing.map((one) => ({ key: one, operator: "In", values: valuesOf(one) }))
        : undefined,
    },
  };
}

const labelValueFrom = (name: string) =>
  name
    .replace(/[^\w.-]+/g, "-")
    .slice(0, 63)
    .replace(/^[\W_]+|[\W_]+$/g, "");
