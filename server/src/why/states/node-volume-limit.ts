import type { Scene, Verdict } from "../symptom";
import type { ClusterState } from "./state";

export const nodeVolumeLimit: ClusterState = {
  id: "node-volume-limit",
  summary: "The nodes that could take the pod have as many disks attached as they can.",
  steps: () => [
    {
      action: "See each node's limit.",
      command: "kubectl get csinodes -o 'custom-columns=NODE:.metadata.name,LIMIT:.spec.drivers[*].allocatable.count'",
      risk: "None.",
    },
    { action: "See which disks each node has.", command: "kubectl get volumeattachments", risk: "None." },
    {
      action: "Add a node in the zone of the pod's disks, or use a type of node that takes more of them.",
      risk: "None to the data. Do not delete a VolumeAttachment to make room: its disk may be in use.",
    },
  ],
};

export function judgeVolumeLimit({ text }: Scene): Verdict {
  const isFull = /Insufficient \S+|Too many pods/.test(text);
  const reason = "A node that could take the pod has as many disks attached as its driver allows.";
  return {
    causes: [nodeVolumeLimit.id],
    reason: isFull ? `${reason} Others lack room for it, so more room would do too.` : reason,
    isOpen: isFull,
  };
}
