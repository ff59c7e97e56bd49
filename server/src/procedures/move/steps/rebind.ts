import { markdownCode as code } from "../../../editor/markdown";
import REBIND from "../shell/rebind.sh";
import {
  ALSO,
  BIND,
  CLAIMS_ARE_FREE,
  CREATE_CLAIM,
  DELETE_CLAIM,
  END_RECORD,
  HAND_BACK,
  MOVE_BACK,
  OWN_SETTING,
  RENAMED_TOO,
  RESTORE_POLICY,
  RETAIN,
  SAVE,
  STATE_IS_LOST,
} from "./shared";
import { forEachClaim, type ProcedureFor } from "./step";

const CREATE_FIRST = {
  ...CREATE_CLAIM,
  explanation: `${CREATE_CLAIM.explanation} Every new claim comes first, so that a quota or a policy refuses it before anything is deleted.`,
};

export const rebind: ProcedureFor = ({ target: { name, namespace }, doubts, consequences }) => ({
  summary: `A claim cannot change its ${name === undefined ? "namespace" : "name"}, so \`move.sh\` makes a new one and hands it the same volume. No data is copied.`,
  shell: [REBIND],
  settings: { LEAVE_OTHERS: String(doubts.length === 0 && !consequences?.bystanders.length) },
  options:
    namespace === undefined
      ? []
      : [ALSO, "  --leave-others    Leave the other claims of the namespace where they are."],
  needsPodsStopped: true,
  whyCompanions:
    namespace === undefined
      ? RENAMED_TOO
      : "The script moves these claims too. One that stayed behind would be replaced by an empty claim, and an apply that prunes would delete its data.",
  sparing:
    namespace === undefined
      ? OWN_SETTING
      : "Take what stays, the Namespace object included, out of the reach of the line that sets the namespace: into a build or a release of its own. An operator's database that has to go along needs that operator's backup and restore, since the operator starts an empty one in the new namespace.",
  preparation:
    namespace === undefined
      ? []
      : [
          `**Create namespace ${code(namespace)}**, if it does not exist. The workloads will need their ConfigMaps and Secrets there.`,
        ],
  checks: CLAIMS_ARE_FREE,
  rounds: [
    forEachClaim(SAVE, RETAIN, CREATE_FIRST),
    forEachClaim(DELETE_CLAIM, BIND, HAND_BACK, RESTORE_POLICY, END_RECORD),
  ],
  aftercare: [],
  recovery: [STATE_IS_LOST, MOVE_BACK],
});
