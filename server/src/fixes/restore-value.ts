import { isSameValue } from "../source/value";
import { differencesAt, type Difference } from "../kubernetes/differences";
import type { RefusedChange } from "../kubernetes/immutability";
import type { KubeObject } from "../kubernetes/object";
import { workloadRejections } from "../kubernetes/validation/workload";
import type { Graph } from "../graph/graph";
import { sendsTrafficTo, servicesBeside } from "../graph/services";
import type { Change } from "../changes/change";
import type { Pair } from "../changes/matching/pairs";
import { isWorkload } from "../kubernetes/workload";
import { defineFix } from "./fix";
import { copiesOf, editedVersionOf } from "./invariants";
import { undo } from "./undo";

const RELABELS =
  "The pods get their old labels back. Whatever selects them by the new ones, such as a NetworkPolicy or a Service in " +
  "another folder, has to follow.";

export const restoreValue = defineFix({
  id: "restore-value",
  description:
    "Puts back the value that the git revision has, which undoes your change to that field. A deleted line returns " +
    "to its place, with its comments. Not offered where that " +
    "would write one build's value into a base that others share, or take the pods away from a Service. Nor is it " +
    "offered for an object that has moved to another file or build, since that may be a new environment's.",
  propose(change: Change, pair: Pair, { field, differences }: RefusedChange) {
    // What looks like a move may be a new environment, which must not be given another's disk.
    if (pair.before.unit.id !== pair.after.unit.id) return undefined;
    const graph = change.after;
    const before = pair.before.object;
    const object = pair.after.object;
    const isUnharmed = (after: Graph, copy: KubeObject) => {
      const edited = editedVersionOf(after, copy);
      const committed = change.predecessorOf(copy);
      return differences.every(({ path }) =>
        [copy, committed].some((known) => known && isSameValue(edited?.value.get(...path), known.value.get(...path))),
      );
    };
    const podLabels = podLabelDifferences(object, before, field);
    return {
      title: `Restore the committed ${field}`,
      caution: podLabels.length > 0 ? RELABELS : undefined,
      edits: [...differences, ...podLabels].flatMap((difference) => undo(object.value, before.value, difference)),
      changes: [object],
      holds: (after: Graph) =>
        isRestored(editedVersionOf(after, object), differences) &&
        isWhole(editedVersionOf(after, object), before) &&
        copiesOf(graph, object).every(
          (copy) => (copy === object || isUnharmed(after, copy)) && keepsServices(graph, after, copy),
        ),
    };
  },
});

function isRestored(edited: KubeObject | undefined, differences: readonly Difference[]): boolean {
  return differences.every(
    ({ path, before }) => edited && differencesAt(path, before, edited.value.get(...path)).length === 0,
  );
}

/** A selector that is restored has to find its pods again. */
function podLabelDifferences(object: KubeObject, before: KubeObject, field: string): Difference[] {
  if (field !== "selector" || !isWorkload(object) || !isWorkload(before)) return [];
  return (before.selector?.requirements ?? []).flatMap(({ key }) => {
    const old = before.podLabels?.get(key);
    const present = object.podLabels?.get(key);
    return isSameValue(old, present)
      ? []
      : { path: [...object.templatePath, "metadata", "labels", key], before: old, after: present };
  });
}

/** A Service that was relabelled along with the pods would be left with none. */
function keepsServices(graph: Graph, after: Graph, object: KubeObject): boolean {
  const servicesOf = (revision: Graph, one: KubeObject | undefined) =>
    isWorkload(one) ? servicesBeside(revision, one).filter((service) => sendsTrafficTo(service, one)) : [];
  const kept = servicesOf(after, editedVersionOf(after, object)).map(({ name }) => name);
  return servicesOf(graph, object).every(({ name }) => kept.includes(name));
}

/** Fields often change together, and one that is restored alone may not fit the rest. */
function isWhole(edited: KubeObject | undefined, before: KubeObject): boolean {
  const faults = (one: KubeObject | undefined) =>
    isWorkload(one) ? [...workloadRejections(one)].length + one.unmountedTemplates.length : 0;
  return faults(edited) <= faults(before);
}
