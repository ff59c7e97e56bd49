import type { Edit } from "../source/edit/edit";
import type { Json } from "../source/value";
import { isWorkload, type Workload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import { canSee, neighbourhoodOf, type Graph } from "../graph/graph";
import { set } from "./editing";
import { stableLabelsOf, type LabelSet } from "./pod-labels";

const GROUP_LABEL = "colocation-group";

/**
 * A label selector for the pods of a whole group, and for no others, which would draw the group to their nodes. The
 * edits add the labels that it needs. A pod never gets another workload's label, since a Service may select that.
 */
export function groupSelectorFor(
  graph: Graph,
  first: Workload,
  group: readonly Workload[],
): { labelSelector: Json; edits: Edit[] } {
  const own = stableLabelsOf(first);
  const common = Object.keys(own).filter((key) => group.every((member) => Object.hasOwn(stableLabelsOf(member), key)));
  const labelled = (keys: readonly string[]) => (member: Workload) =>
    Object.fromEntries(keys.map((key) => [key, member.podLabels?.get(key)?.text ?? labelValueOf(member)]));
  const existing = group.map(labelled(common.length > 0 ? common : Object.keys(own).slice(0, 1)));
  const sets = selectsOnly(graph, first, group, existing)
    ? existing
    : group.map(() => ({ [GROUP_LABEL]: labelValueOf(first) }));

  const edits = group.flatMap(({ value, templatePath, podLabels }, index) =>
    Object.entries(sets[index] ?? {})
      .filter(([key, text]) => podLabels?.get(key)?.text !== text)
      .map(([key, text]) => set(value, [...templatePath, "metadata", "labels", key], text, { before: ["spec"] })),
  );
  const choices = choicesOf(sets);
  const fixed = choices.filter(({ values }) => values.length === 1).map(({ key, values }) => [key, values[0]] as const);
  const open = choices
    .filter(({ values }) => values.length > 1)
    .map(({ key, values }) => ({ key, operator: "In", values }));
  const matchLabels = fixed.length > 0 ? Object.fromEntries(fixed) : undefined;
  return { labelSelector: { matchLabels, matchExpressions: open.length > 0 ? open : undefined }, edits };
}

function choicesOf(sets: readonly LabelSet[]): { key: string; values: string[] }[] {
  return Object.keys(sets[0] ?? {}).map((key) => ({
    key,
    values: [...new Set(sets.flatMap((labels) => labels[key] ?? []))],
  }));
}

function selectsOnly(graph: Graph, first: Workload, group: readonly Workload[], sets: readonly LabelSet[]): boolean {
  const choices = choicesOf(sets);
  const [choice] = choices;
  const isStranger = (other: Workload) =>
    canSee(first, other) &&
    !group.some(({ displayName }) => displayName === other.displayName) &&
    choices.every(({ key, values }) => values.includes(other.podLabel(key)?.text ?? ""));
  const carriersOf = (key: string, text: string) => graph.within(KEY.podLabel(key, text), neighbourhoodOf(first.site));
  return choice?.values.every((text) => !carriersOf(choice.key, text).filter(isWorkload).some(isStranger)) ?? false;
}

function labelValueOf({ displayName }: Workload): string {
  return displayName
    .replace(/[^\w.-]+/g, "-")
    .slice(0, 63)
    .replace(/^[\W_]+|[\W_]+$/g, "");
}
