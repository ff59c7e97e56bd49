import type { Edit, Placement } from "../source/edit/edit";
import type { Json } from "../source/value";
import { REQUIRED, type TermRole } from "../kubernetes/pod-terms";
import { isVersionLabel } from "../kubernetes/selector";
import type { Workload } from "../kubernetes/workload";
import { append, homeOf, isWrittenBeside } from "./editing";

export type LabelSet = Readonly<Record<string, string>>;

/** The labels that single out a workload's pods in every release and every overlay. Empty where it has none. */
export function stableLabelsOf({ podLabels, podSpec, selector }: Workload): LabelSet {
  const known = [...(podLabels?.entries ?? [])].filter(
    ([, value]) => value.text !== undefined && !value.origin.isMadeUp,
  );
  const selected = known.filter(([key]) => selector?.requirements.some((requirement) => requirement.key === key));
  const unversioned = (labels: typeof known) => labels.filter(([key]) => !isVersionLabel(key));
  const candidates = [unversioned(selected), selected, unversioned(known)].find(({ length }) => length > 0) ?? [];
  // Kustomize adds its own labels to the terms, so naming them in a base would tie the base to one overlay.
  const inPlace = candidates.filter(([, value]) => podSpec && isWrittenBeside(value, homeOf(podSpec)));
  return Object.fromEntries((inPlace.length > 0 ? inPlace : candidates).map(([key, { text = "" }]) => [key, text]));
}

/** A label selector for the workload's own pods, or nothing where they have no labels. */
export function ownSelectorOf(workload: Workload): Json | undefined {
  const matchLabels = stableLabelsOf(workload);
  return Object.keys(matchLabels).length > 0 ? { matchLabels } : undefined;
}

const BEFORE_CONTAINERS: Placement = { before: ["initContainers", "containers"] };

export function addTerm(workload: Workload, role: TermRole, term: Json, list: string = REQUIRED): Edit {
  const path = role === "spread" ? ["topologySpreadConstraints"] : ["affinity", role, list];
  return append(workload.value, [...workload.templatePath, "spec", ...path], term, BEFORE_CONTAINERS);
}

/** For the title of a fix that changes pod templates. */
export function recreationNote(workloads: readonly Workload[]): string {
  const fixed = workloads.filter((workload) => workload.mustBeRecreated);
  return fixed.length === 0 ? "" : `; a live ${fixed.map(({ title }) => title).join(", ")} must be re-created`;
}
