import { capitalised } from "../source/wording";
import { Volume, type StorageObject } from "../kubernetes/storage";
import { staleCompletionOf, staleNodeOf, staleUidOf } from "../storage/stale";
import { cleanExport } from "../fixes/clean-export";
import { retainVolume } from "../fixes/retain-volume";
import { claim, NFS, volume } from "./examples";
import { note } from "./notes";
import type { Rule } from "./rule";

const exported = (uid?: string) => [
  volume("archive", { ...NFS, claimRef: { namespace: "default", name: "archive", uid } }),
  claim("archive", { storageClassName: "", volumeName: "archive" }),
];

/** A dump is often read beside the cluster that it came from, where the same edit would do harm. */
function advice(object: StorageObject, field: string): string {
  const isBound = object.value.get("status", "phase")?.text === "Bound";
  const live = isBound
    ? "The live one is Bound and needs it: leave that as it is."
    : "Never remove it from a live one.";
  return `Remove the ${field} from the file, and only to re-create it. ${live}`;
}

export const staleBinding: Rule = {
  id: "stale-binding",
  severity: "warning",
  faults: ["stale-binding"],
  summary: "An exported claim or volume still carries the state of its old binding.",
  symptom: "After the objects are created again, the volume is Released, the claim is Lost, or the pod stays Pending.",
  cause:
    "Creating an object from an export drops its uid, but keeps `claimRef` and the annotations. A volume whose " +
    "`claimRef.uid` belongs to no claim is Released, and **with reclaim policy Delete its disk is then destroyed**. A claim " +
    "with `bind-completed` is Lost unless its volume takes it back. `selected-node` ties an unbound claim to that node.",
  limits:
    "**It is only about creating the objects again from the file.** A live, Bound claim and volume need these fields: never " +
    "remove them with `kubectl edit` or `kubectl patch`, and never apply the cleaned file over them. A dump that only " +
    "describes the cluster belongs under `cluster.snapshot`, where it gets no findings. `selected-node` is quiet on a bound claim, and where the snapshot lists the node.",
  example: { bad: exported("0b7c1c0e-5d0a-4a57-9d3e-6f1f4f0c2a11"), good: exported() },
  fixes: [cleanExport, retainVolume],
  hides: ["stale-binding", "claim-cannot-bind"],
  check: {
    *object(graph, object) {
      const uid = object instanceof Volume ? staleUidOf(object) : undefined;
      if (!uid || !(object instanceof Volume)) return;
      const destroys = object.reclaimPolicy === "Delete" || object.reclaimPolicy === "Recycle";
      const loss = destroys ? `, and reclaim policy ${object.reclaimPolicy} will then destroy its data` : "";
      yield {
        at: uid,
        about: destroys ? "destroyed" : "released",
        message:
          `${capitalised(object.title)} will be Released instead of Bound when it is created again from this file${loss}. ` +
          `It keeps the uid of its claim. ${advice(object, "uid")}`,
        notes: [
          destroys ? note(object.spec("persistentVolumeReclaimPolicy"), "This destroys a Released volume") : undefined,
        ],
        fixes: () => [cleanExport(graph, object), destroys ? retainVolume(graph, object) : undefined],
      };
    },

    *claim(graph, claim) {
      const completed = staleCompletionOf(graph, claim);
      const node = staleNodeOf(graph, claim);
      const at = completed ?? node;
      if (!at) return;
      const fault = completed
        ? "will be Lost when it is created again from this file. It is marked as bound already"
        : `will leave its pod Pending if node "${at.text ?? ""}" is gone or cannot run it. It is tied to that node`;
      yield {
        at,
        message: `${capitalised(claim.title)} ${fault}. ${advice(claim, "annotation")}`,
        fixes: () => [cleanExport(graph, claim)],
      };
    },
  },
};
