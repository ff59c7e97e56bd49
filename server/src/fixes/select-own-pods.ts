import type { Edit } from "../source/edit/edit";
import type { PodTerm } from "../kubernetes/pod-terms";
import { satisfies } from "../kubernetes/selector";
import type { Workload } from "../kubernetes/workload";
import { replace, set } from "./editing";
import { defineFix } from "./fix";
import { ownSelectorOf, recreationNote } from "./pod-labels";

export const selectOwnPods = defineFix({
  id: "select-own-pods",
  description:
    "Points the selector at the workload's own pod labels. The term then takes effect, so pods move on the next rollout.",
  propose(workload: Workload, term: PodTerm) {
    const selector = ownSelectorOf(workload);
    if (!selector) return undefined;
    return {
      title: `Select this workload's own pods (the term then takes effect${recreationNote([workload])})`,
      edits: correctedValues(workload, term) ?? [set(term.written, ["labelSelector"], selector)],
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
