import { markdownCode as code } from "../../editor/markdown";
import type { ClassTarget, MoveTarget } from "./request";

/** The parts of a plan's README.md that differ from one kind of move to another. All are Markdown. */
export interface Wording {
  readonly summary: string;
  readonly whyCompanions: string;
  /** How to keep the edits from reaching other claims. */
  readonly sparing: string;
  readonly preparation: readonly string[];
  /** Those between setting Retain and the end. */
  readonly steps: readonly string[];
  readonly restart: string;
  readonly recovery: readonly string[];
}

export function wordingFor(target: MoveTarget): Wording {
  switch (target.kind) {
    case "namespace":
      return toNamespace(target.namespace);
    case "node":
      return toNode(target.node);
    case "class":
      return toClass(target);
  }
}

const DELETE_CLAIM =
  "**Delete the old claim**, after reading the policy back to confirm Retain. The volume becomes Released, and no other claim can take it.";
const CREATE_CLAIM =
  "**Create the new claim**, as a copy that names the volume but has no owner and none of the old binding, which would leave it Lost.";
const BIND =
  "**Point the volume's `claimRef` at the new claim**, and wait until both are Bound. Clearing the reference instead would offer the volume to any claim.";
const HAND_BACK =
  "**Give the new claim the old one's `managedFields`.** Otherwise its fields would belong to kubectl, and the next server-side apply, as by Helm 4 or Flux, would meet a conflict.";
const RESTORE =
  "**Restore the reclaim policy**, then the volume's `managedFields`, and remove the annotations. Any earlier, Delete could still destroy the disk.";
const OWN_SETTING =
  "Give the claim that moves a setting of its own, by a patch or a value, so that the edits reach no other.";
const STATE_IS_LOST = "**`state/` is lost.** Run it again. All that it needs is recorded on the volume.";
const MOVE_BACK = "**You change your mind.** Finish the move, then plan one back.";

const toNamespace = (namespace: string): Wording => ({
  summary:
    "A claim cannot change its namespace, so `move.sh` makes a new one there and hands it the same volume. No data is copied.",
  whyCompanions:
    "The script moves these claims too. One that stayed behind would be replaced by an empty claim, and an apply that prunes would delete its data.",
  sparing:
    "Take what stays, the Namespace object included, out of the reach of the line that sets the namespace: into a build or a release of its own. An operator's database that has to go along needs that operator's backup and restore, since the operator starts an empty one in the new namespace.",
  preparation: [`**Create namespace ${code(namespace)}**, if it does not exist.`],
  steps: [
    `${CREATE_CLAIM} It comes first, so that a quota or a policy refuses it before anything is deleted.`,
    DELETE_CLAIM,
    BIND,
    HAND_BACK,
    RESTORE,
  ],
  restart:
    "Start the workloads in the new namespace, with the ConfigMaps, Secrets and Services that they need, and check the data. Only then resume what you suspended.",
  recovery: [STATE_IS_LOST, MOVE_BACK],
});

const toNode = (node: string): Wording => ({
  summary:
    "A volume's node affinity cannot be edited, so `move.sh` re-creates the volume and claim objects, with the same names and the same disk or path. No data is copied.",
  whyCompanions: "A pod's volumes must all be on its node, so the script moves these too, if they are pinned.",
  sparing: OWN_SETTING,
  preparation: [
    `**Make sure that the data of every volume is on ${code(node)}, at the same path.** A renamed node has it already. Otherwise copy it once the pods have stopped, keeping owners and permissions. The script cannot check this, and a pod may start on an empty folder.`,
    "This suits `local` and `hostPath` volumes. A CSI driver that keeps its own record of each volume's node needs that record changed too, by the driver's own procedure.",
  ],
  steps: [
    DELETE_CLAIM,
    CREATE_CLAIM,
    "**Replace the volume object** with one that is pinned to the new node. With Retain, deleting the object leaves the data alone.",
    BIND,
    HAND_BACK,
    RESTORE,
  ],
  restart:
    "Start the workloads and check the data. Only then resume what you suspended. If you copied the data, the original stays on the old node until you remove it.",
  recovery: [
    "**`state/` is lost.** Run it again. What it needs is recorded on the volume. If the old volume object has just been deleted, it recovers the new definition from the claim, and asks you to check it.",
    MOVE_BACK,
  ],
});

const toClass = ({ size, accessModes }: ClassTarget): Wording => ({
  summary: `A claim cannot change its class or shrink, so \`move.sh\` copies the files to a new volume, verifies the copy, and binds it under the old name. The new claim has ${size === undefined ? "the old one's size" : `the size ${code(size)}`} and ${accessModes ? `the modes ${code(accessModes.join(", "))}` : "the old one's modes"}. The old volume is kept.`,
  whyCompanions: "A template has one class for all its claims, so the script copies each of them in turn.",
  sparing: OWN_SETTING,
  preparation: [
    "**Allow for the copy.** The workloads stay down while every file is copied once and read twice more. The namespace needs quota for both claims, and must admit a pod that runs as root, since only root can keep the files' owners. That pod mounts both volumes, so one node must reach both.",
  ],
  steps: [
    "**Create a temporary claim** in the new class, and check in a pod that its volume is empty and has room.",
    "**Copy the files** in a second pod, with their owners, modes, times, links and holes. The old volume is mounted read-only.",
    "**Verify the copy** in a third: each file's checksum, size, time, owner and mode, and each link's target. Extended attributes and ACLs are copied where the new volume supports them, and are not compared.",
    "**Delete the old claim, set the new volume to Retain, and delete the temporary claim.** Both volumes become Released, and no other claim can take them.",
    "**Create the new claim** under the old name, point the new volume's `claimRef` at it, and wait until both are Bound.",
    HAND_BACK,
    "**Set the new volume's reclaim policy** to Delete, if both the old volume and the class had that. The old volume stays Retain, and is marked with the annotation `claimcheck/replaced`.",
  ],
  restart:
    "Start the workloads and check the data. Only then resume what you suspended. The old volume, which the script names, costs money until you remove it: setting its reclaim policy to Delete has its driver destroy it.",
  recovery: [
    "**The copy fails, or differs.** The script stops with the reason, and the old claim is as it was. Run it again to copy afresh. While the old claim exists, every run verifies again.",
    STATE_IS_LOST,
    "**The data does not fit, or you change your mind.** With `--cancel`, the script deletes the unfinished copy and restores the policy. Once the old claim is deleted, finish the move instead.",
  ],
});
