import { parseQuantity } from "../../../kubernetes/quantity";
import { markdownCode as code } from "../../../editor/markdown";
import COPY from "../shell/copy.sh";
import FILES from "../shell/files.sh";
import SIZES from "../shell/sizes.sh";
import {
  BIND,
  CLAIMS_ARE_FREE,
  CREATE_CLAIM,
  DELETE_CLAIM,
  HAND_BACK,
  OWN_SETTING,
  RESTORE_POLICY,
  RETAIN,
  SAVE,
  STATE_IS_LOST,
} from "./shared";
import { forEachClaim, type ProcedureFor, type Step } from "./step";

const IMAGE = "debian:12-slim";

const STEPS: Step[] = [
  SAVE,
  RETAIN,
  {
    title: "Create a temporary claim",
    explanation: "It is of the new class, and gets the new volume.",
    check: "temporary_claim_exists",
    action: "create_temporary_claim",
  },
  {
    title: "Check the new volume",
    explanation: "A pod makes sure that it is empty, and has room.",
    check: "room_is_checked",
    action: "check_room",
  },
  {
    title: "Copy the files",
    explanation:
      "A second pod copies them with their owners, modes, times, links and holes. The old volume is mounted read-only.",
    check: "data_is_copied",
    action: "copy_data",
  },
  {
    title: "Verify the copy",
    explanation:
      "A third compares each file's checksum, size, time, owner and mode, and each link's target. Extended attributes and ACLs are copied where the new volume supports them, and are not compared.",
    check: "is_past_copying",
    action: "verify_copy",
  },
  { ...DELETE_CLAIM, action: "close_old_claim" },
  {
    title: "Delete the temporary claim",
    explanation: "The new volume is first set to Retain too.",
    check: "copy_is_released",
    action: "release_copy",
  },
  CREATE_CLAIM,
  BIND,
  HAND_BACK,
  { ...RESTORE_POLICY, explanation: "The new volume gets Delete only if both the old volume and the class had that." },
  {
    title: "Keep the old volume",
    explanation: "It stays Retain, and the annotation `claimcheck/replaced` takes the place of the record.",
    check: "record_has_ended",
    action: "keep_old_volume",
  },
];

export const copy: ProcedureFor = ({ target: { name, className = "", size, accessModes }, placement = {} }) => ({
  summary: `A claim cannot change its class or shrink, so \`move.sh\` copies the files to a new volume, verifies the copy, and binds it under the ${name === undefined ? "old" : "new"} name. The new claim has ${size === undefined ? "the old one's size" : `the size ${code(size)}`} and ${accessModes ? `the modes ${code(accessModes.join(", "))}` : "the old one's modes"}. The old volume is kept.`,
  shell: [COPY, FILES, SIZES],
  settings: {
    CLASS: className,
    SIZE: size ?? "",
    BYTES: String(Math.floor(parseQuantity(size ?? "") ?? 0)),
    ACCESS_MODES: accessModes ? JSON.stringify(accessModes) : "",
    POD_PLACEMENT: JSON.stringify({ spec: placement }),
    IMAGE,
  },
  options: [
    `  --image IMAGE     What copies the files. It needs bash and the GNU tools. By default, ${IMAGE}.`,
    "  --cancel          Give up an unfinished move, while the old claim is still there.",
  ],
  needsPodsStopped: true,
  whyCompanions: "A template has one class for all its claims, so the script copies each of them in turn.",
  sparing: OWN_SETTING,
  preparation: [
    "**Allow for the copy.** The workloads stay down while every file is copied once and read twice more. The namespace needs quota for both claims, and must admit a pod that runs as root, since only root can keep the files' owners. That pod mounts both volumes, so one node must reach both.",
  ],
  checks: CLAIMS_ARE_FREE,
  rounds: [forEachClaim(...STEPS)],
  aftercare: [
    "The old volume, which the script names, costs money until you remove it. Setting its reclaim policy to Delete has its driver destroy it.",
  ],
  recovery: [
    "**The copy fails, or differs.** The script stops with the reason, and the old claim is as it was. Run it again to copy afresh. While the old claim exists, every run verifies again.",
    STATE_IS_LOST,
    "**The data does not fit, or you change your mind.** With `--cancel`, the script deletes the unfinished copy and restores the policy. Once the old claim is deleted, finish the move instead.",
  ],
});
