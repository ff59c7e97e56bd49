import { parseQuantity } from "../../../kubernetes/quantity";
import GROW from "../shell/grow.sh";
import SIZES from "../shell/sizes.sh";
import { END_RECORD, OWN_SETTING, RESTORE_POLICY, RETAIN, SAVE } from "./shared";
import { forEachClaim, type ProcedureFor, type Step } from "./step";

const RETAIN_FOR_NOW: Step = {
  ...RETAIN,
  explanation: "No claim is deleted, but the StatefulSet is, and it may own them.",
  check: "growth_is_safe",
};

const REQUEST: Step = {
  title: "Ask for the new size",
  explanation: "A claim that is as large already is left as it is.",
  check: "growth_is_requested",
  action: "request_growth",
};

const AWAIT_GROWTH: Step = {
  title: "Wait for the volume to grow",
  explanation: "The script restarts no pod. If a driver needs that, it says which.",
  check: "claim_has_grown",
  action: "wait_for_growth",
};

const REPLACE_SET: Step[] = [
  {
    title: "Delete the StatefulSet, and leave its pods",
    explanation: "It is saved under `state/` first. With the policy Orphan, its pods keep running and its claims stay.",
    check: "old_set_is_gone",
    action: "delete_old_set",
  },
  {
    title: "Create the StatefulSet with the new size",
    explanation: "All else is as it was, so it adopts its pods and restarts none.",
    check: "set_has_grown",
    action: "create_new_set",
  },
  {
    title: "Hand the StatefulSet to its tool",
    explanation: "It gets its `managedFields` back, so that the next server-side apply meets no conflict.",
    check: "set_is_handed_back",
    action: "hand_set_back",
  },
];

export const grow: ProcedureFor = ({ target: { size = "" }, template }) => ({
  summary:
    "A claim template cannot be edited, so `move.sh` grows each claim where it is, and replaces the StatefulSet around its running pods. A volume that has grown cannot shrink again.",
  shell: [GROW, SIZES],
  settings: {
    SET: template?.set ?? "",
    TEMPLATE: template?.name ?? "",
    SIZE: size,
    BYTES: String(Math.floor(parseQuantity(size) ?? 0)),
  },
  options: [],
  needsPodsStopped: false,
  whyCompanions: "The script grows every claim of the template, including any that a scale-down left behind.",
  sparing: OWN_SETTING,
  preparation: [],
  checks:
    "each claim is Bound and its class allows expansion, and that the StatefulSet is not in the middle of a rollout",
  rounds: [
    forEachClaim(SAVE, RETAIN_FOR_NOW, REQUEST),
    forEachClaim(AWAIT_GROWTH),
    { of: "for_the_set", steps: REPLACE_SET },
    forEachClaim(RESTORE_POLICY, END_RECORD),
  ],
  aftercare: [],
  recovery: [
    "**A volume does not grow.** `kubectl describe` on the claim gives the reason. Where the filesystem waits for a new mount, delete the pod that the script names, and run it again.",
    "**`state/` is lost.** Run it again. If the StatefulSet has just been deleted, its pods still run: apply the edited manifests first.",
  ],
});
