import type { Budget } from "../kubernetes/views";
import { renameKey, replace } from "./editing";
import { defineFix } from "./fix";

export const allowOneEviction = defineFix({
  id: "allow-one-eviction",
  description:
    "Sets the budget to `maxUnavailable: 1`, so a drain can take one pod at a time. With a single pod that is a short " +
    "outage. For bare Pods, which `maxUnavailable` cannot count, it lowers `minAvailable` instead.",
  propose(budget: Budget, pods: number | undefined, hasBarePods: boolean) {
    const [minimum, maximum] = [budget.spec("minAvailable"), budget.spec("maxUnavailable")];
    const title = `Allow one eviction at a time (${pods === 1 ? "a drain then stops the only pod" : "one pod short during a drain"})`;
    if (hasBarePods) return minimum && pods ? { title, edits: [replace(minimum, pods - 1)] } : undefined;
    if (maximum) return { title, edits: [replace(maximum, 1)] };
    if (!minimum) return undefined;
    return { title, edits: [replace(minimum, 1), ...renameKey(minimum, "maxUnavailable")] };
  },
});
