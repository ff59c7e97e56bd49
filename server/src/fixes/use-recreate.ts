import { ROLLING_KEYS } from "../kubernetes/rollout";
import type { Workload } from "../kubernetes/workload";
import { remove, set } from "./editing";
import { defineFix } from "./fix";
import { STRATEGY_PLACE } from "./stop-before-start";

export const useRecreate = defineFix({
  id: "use-recreate",
  description:
    "Sets the strategy to Recreate and removes any `rollingUpdate` block, so each update has a short outage. " +
    "Server-side apply, which Flux uses, refuses this switch on a live Deployment until you patch it once: " +
    '`kubectl patch deployment NAME --type merge -p \'{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}\'`.',
  propose(workload: Workload) {
    const key = ROLLING_KEYS[workload.kind];
    if (key === undefined || workload.kind === "Rollout") return undefined;
    return {
      title: "Use the Recreate strategy (a short outage on each update)",
      edits: [
        set(workload.value, ["spec", "strategy", "type"], "Recreate", STRATEGY_PLACE),
        ...remove(workload.spec("strategy", key)),
      ],
    };
  },
});
