import { markdownCode as code } from "../../../editor/markdown";
import REPIN from "../shell/repin.sh";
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
  RESTORE_POLICY,
  RETAIN,
  SAVE,
} from "./shared";
import { forEachClaim, type ProcedureFor, type Step } from "./step";

const AWAIT_DRIVER: Step = {
  title: "Wait for the driver to see Retain",
  explanation: "Until then, its finalizer would hold the volume object.",
  check: "driver_knows_of_retain",
  action: "wait_for_driver",
};

const REPLACE_VOLUME: Step = {
  title: "Replace the volume object",
  explanation: "The new one is pinned to the new node. With Retain, deleting the object leaves the data alone.",
  check: "volume_is_replaced",
  action: "replace_volume",
};

const DROP_SPARES: Step = {
  title: "Remove the spare definitions of the volume",
  explanation: "While there was no volume object, `state/` and an annotation on the claim each held one.",
  check: "spare_definitions_are_gone",
  action: "drop_spare_definitions",
};

export const repin: ProcedureFor = ({ target: { node = "" } }) => ({
  summary:
    "A volume's node affinity cannot be edited, so `move.sh` re-creates the volume and claim objects, with the same names and the same disk or path. No data is copied.",
  shell: [REPIN],
  settings: { NODE: node },
  options: [ALSO],
  needsPodsStopped: true,
  whyCompanions: "A pod's volumes must all be on its node, so the script moves these too, if they are pinned.",
  sparing: OWN_SETTING,
  preparation: [
    `**Make sure that the data of every volume is on ${code(node)}, at the same path.** A renamed node has it already. Otherwise copy it now that the pods have stopped, keeping owners and permissions. The script cannot check this, and a pod may start on an empty folder.`,
    "This suits `local` and `hostPath` volumes. A CSI driver that keeps its own record of each volume's node needs that record changed too, by the driver's own procedure.",
  ],
  checks: `${CLAIMS_ARE_FREE}, and that its volume is pinned to one node`,
  rounds: [
    forEachClaim(
      SAVE,
      RETAIN,
      AWAIT_DRIVER,
      DELETE_CLAIM,
      CREATE_CLAIM,
      REPLACE_VOLUME,
      DROP_SPARES,
      BIND,
      HAND_BACK,
      RESTORE_POLICY,
      END_RECORD,
    ),
  ],
  aftercare: ["If you copied the data, the original stays on the old node until you remove it."],
  recovery: [
    "**`state/` is lost.** Run it again. What it needs is recorded on the volume. If the old volume object has just been deleted, it recovers the new definition from the claim, and asks you to check it.",
    MOVE_BACK,
  ],
});
