import type { Edit } from "../source/edit/edit";
import { PREFERRED, type PodTerm, type TermRole } from "../kubernetes/pod-terms";
import type { Requirement } from "../kubernetes/selector";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { insteadOf, remove, renameKey, replace } from "./editing";
import { defineFix } from "./fix";
import { addTerm, recreationNote } from "./pod-labels";
import { inEveryBuild, says } from "./postconditions";

export const useAntiAffinity = defineFix({
  id: "use-anti-affinity",
  description:
    "Moves the term to `podAntiAffinity`, and turns `NotIn` into `In` and `DoesNotExist` into `Exists`. Each " +
    "expression becomes a term of its own, since any one of them is to keep the pod away. A required term can leave " +
    "the pod Pending where no node is free of those pods.",
  propose(graph: Graph, workload: Workload, term: PodTerm) {
    const cost = term.isHard ? "it waits if no node is free of them" : "as a preference";
    return {
      title: `Keep the pod away from those pods with podAntiAffinity (${cost}${recreationNote([workload])})`,
      edits: turnInPlace(workload, term) ?? moveOver(workload, term),
      changes: [workload],
      holds: inEveryBuild(graph, [workload], ({ edited }) => avoids(edited, term)),
    };
  },
});

const opposite = (operator: string) => (operator === "NotIn" ? "In" : "Exists");

/** Whether each of the term's expressions now repels the pod, as firmly and from the same domain, and none draws it. */
function avoids({ terms }: Workload, { selector, isHard, topologyKey }: PodTerm): boolean {
  const has = (role: TermRole, { key, values }: Requirement, operator: string) => {
    const expression = { key, operator, ...(values.length > 0 && { values: values.map((value) => value.toJSON()) }) };
    return terms
      .filter((term) => term.role === role && term.isHard === isHard && term.topologyKey === topologyKey)
      .some((term) => term.selector?.requirements.some(({ written }) => says(written, expression)));
  };
  return (selector?.requirements ?? []).every(
    (one) => has("podAntiAffinity", one, opposite(one.operator)) && !has("podAffinity", one, one.operator),
  );
}

/** Where the term is all that there is, two words change, and its comments and layout stay. */
function turnInPlace({ podSpec, terms }: Workload, term: PodTerm): Edit[] | undefined {
  const [only, ...others] = term.selector?.requirements ?? [];
  const affinity = podSpec?.get("affinity", "podAffinity");
  const operator = only?.written.get("operator");
  const isAlone = terms.every((other) => other === term || other.role === "spread");
  if (!isAlone || others.length > 0 || podSpec?.get("affinity")?.entries.has("podAntiAffinity")) return undefined;
  return (
    only &&
    affinity &&
    operator && [replace(operator, opposite(only.operator)), ...renameKey(affinity, "podAntiAffinity")]
  );
}

function moveOver(workload: Workload, { written, selector, isHard, item }: PodTerm): Edit[] {
  const settings = Object.fromEntries(Array.from(written.entries, ([key, value]) => [key, value.toJSON()]));
  const additions = (selector?.requirements ?? []).map(({ key, operator, written: old }) => {
    const expression = { key, operator: opposite(operator), values: old.get("values")?.toJSON() };
    const podAffinityTerm = { ...settings, labelSelector: { matchExpressions: [expression] } };
    return isHard
      ? addTerm(workload, "podAntiAffinity", podAffinityTerm)
      : addTerm(workload, "podAntiAffinity", { weight: item.get("weight")?.toJSON(), podAffinityTerm }, PREFERRED);
  });
  return [...additions.map((edit, index) => (index === 0 ? insteadOf(item, edit) : edit)), ...remove(item)];
}
