import { PREFERRED, REQUIRED, type PodTerm } from "../kubernetes/pod-terms";
import type { Workload } from "../kubernetes/workload";
import { remove } from "./editing";
import { defineFix } from "./fix";
import { addTerm, recreationNote } from "./pod-labels";

export const useAntiAffinity = defineFix({
  id: "use-anti-affinity",
  description:
    "Moves the term to `podAntiAffinity`, and turns `NotIn` into `In` and `DoesNotExist` into `Exists`. Each " +
    "expression becomes a term of its own, since any one of them is to keep the pod away. A required term can leave " +
    "the pod Pending where no node is free of those pods.",
  propose(workload: Workload, term: PodTerm) {
    const settings = Object.fromEntries(Array.from(term.written.entries, ([key, value]) => [key, value.toJSON()]));
    const items = (term.selector?.requirements ?? []).map(({ key, operator, values }) => {
      const expression =
        operator === "NotIn"
          ? { key, operator: "In", values: values.map((value) => value.toJSON()) }
          : { key, operator: "Exists" };
      const podAffinityTerm = { ...settings, labelSelector: { matchExpressions: [expression] } };
      return term.isHard ? podAffinityTerm : { weight: term.item.get("weight")?.toJSON(), podAffinityTerm };
    });
    const cost = term.isHard ? "it waits if no node is free of them" : "as a preference";
    return {
      title: `Keep the pod away from those pods with podAntiAffinity (${cost}${recreationNote([workload])})`,
      edits: [
        ...items.map((item) => addTerm(workload, "podAntiAffinity", item, term.isHard ? REQUIRED : PREFERRED)),
        ...remove(term.item),
      ],
    };
  },
});
