import type { Step } from "./step";

export const SAVE: Step = {
  title: "Save the claim and the volume",
  explanation:
    "They go under `state/`. The move is recorded in `claimcheck/move*` annotations on the volume, so that a later run can pick it up.",
  check: "objects_are_saved",
  action: "save_objects",
};

export const RETAIN: Step = {
  title: "Set the reclaim policy to Retain",
  explanation: "With Delete, deleting the claim would destroy the disk.",
  check: "volume_is_retained",
  action: "retain_volume",
};

export const CREATE_CLAIM: Step = {
  title: "Create the new claim",
  explanation:
    "It is a copy that names the volume, and has no owner and none of the old binding, which would leave it Lost.",
  check: "new_claim_exists",
  action: "create_new_claim",
};

export const DELETE_CLAIM: Step = {
  title: "Delete the old claim",
  explanation:
    "The policy is first read back, to confirm Retain. The volume becomes Released, and no other claim can take it.",
  check: "old_claim_is_gone",
  action: "delete_old_claim",
};

export const BIND: Step = {
  title: "Bind the volume to the new claim",
  explanation:
    "Its `claimRef` goes straight from one claim to the other. Clearing it would offer the volume to any claim.",
  check: "both_are_bound",
  action: "bind_new_claim",
};

export const HAND_BACK: Step = {
  title: "Hand the new claim to its tool",
  explanation:
    "Otherwise its fields would belong to the script, and the next server-side apply, as by Helm 4 or Flux, would meet a conflict.",
  check: "claim_is_handed_back",
  action: "hand_claim_back",
};

export const RESTORE_POLICY: Step = {
  title: "Restore the reclaim policy",
  explanation: "Any earlier, Delete could still destroy the disk.",
  check: "policy_is_restored",
  action: "restore_policy",
};

export const END_RECORD: Step = {
  title: "Remove the record of the move",
  explanation: "The volume also gets its `managedFields` back.",
  check: "record_has_ended",
  action: "end_record",
};

export const CLAIMS_ARE_FREE = "each claim is Bound, no pod uses it and its target is free";

export const ALSO = "  --also CLAIM      Take this claim along too.";

export const OWN_SETTING =
  "Give the claim that moves a setting of its own, by a patch or a value, so that the edits reach no other.";
export const RENAMED_TOO = "The script moves these claims too, since they get a new name with it.";

export const STATE_IS_LOST = "**`state/` is lost.** Run it again. All that it needs is recorded on the volume.";
export const MOVE_BACK = "**You change your mind.** Finish the move, then plan one back.";
