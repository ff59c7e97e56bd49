import type { Edit } from "../source/edit/edit";
import type { PodTerm } from "../kubernetes/pod-terms";
import { satisfies, selects } from "../kubernetes/selector";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { replace, set } from "./editing";
import { defineFix } from "./fix";
import { fieldsStay } from "./invariants";
import { ownSelectorOf, recreationNote } from "./pod-labels";
import { allOf, editedValue, inEveryBuild } from "./postconditions";

export const selectOwnPods = defineFix({
  id: "select-own-pods",
  description:
    "Points the selector at the workload's own pod labels. The term then takes effect, so pods move on the next rollout.",
  propose(graph: Graph, workload: Workload, term: PodTerm) {
    const selector = ownSelectorOf(workload);
    if (!selector) return undefined;
    return {
      title: `Select this workload's own pods (the term then takes effect${recreationNote([workload])})`,
      edits: correctedValues(workload, term) ?? [set(term.written, ["labelSelector"], selector)],
      changes: [workload],
      holds: allOf(
        // A chart may print the pods' labels from the same value, and it is the term that has to give way.
        fieldsStay(graph, [workload], (one) => [
          one.spec("selector"),
          one.value.get(...workload.templatePath, "metadata"),
        ]),
        inEveryBuild(graph, [workload], (outcome) => {
          const { edited } = outcome;
          const fixed = edited.terms.find(({ written }) => written === editedValue(outcome, term.written));
          return fixed !== undefined && selects(fixed.selector, edited.podLabel) !== false;
        }),
      ),
    };
  },
});

/** Where the keys are right, only the wrong values change. */
function correctedValues(workload: Workload, { selector }: PodTerm): Edit[] | undefined {
  const failing = selector?.requirements.filter((one) => satisfies(one, workload.podLabel(one.key)) === false) ?? [];
  const edits = failing.flatMap(({ key, operator, values: [only, ...others] }) => {
    const own = workload.podLabel(key)?.text;
    return operator === "In" && only && others.length === 0 && own !== undefined ? [replace(only, own)] : [];
  });
  return edits.length > 0 && edits.length === failing.length ? edits : undefined;
}
