import { admitsAll, onlyNode } from "../../kubernetes/nodes";
import type { LivePod } from "../../live/live-cluster";
import type { Evidence } from "../evidence/evidence";
import type { Names } from "../names";
import type { Scene, Sighting, Verdict } from "../symptom";
import { keepTheDisk, type ClusterState } from "./state";

export const volumeNodeMissing: ClusterState = {
  id: "volume-node-missing",
  summary: "The volume is pinned to a node or a zone that is gone, or down.",
  steps: (words) => [
    {
      action:
        "Bring the node back with the labels that the volume asks for. For a zonal disk, any node in its zone will do.",
      command: `kubectl get pv ${words.volume} -o jsonpath='{.spec.nodeAffinity}'`,
      risk: "None, if it is the same disk. A new machine under the old name has none of a local volume's data.",
    },
    keepTheDisk(words),
    {
      action:
        "If the data is on another node now, because the machine was renamed or the data was restored there, plan " +
        "the volume's move. A volume's node affinity cannot be edited.",
      command: `claimcheck move ${words.claim} --to-node NEW_NODE --out move-plan`,
      risk: "The plan re-creates the claim and the volume, and copies nothing. The data must be there first.",
    },
    {
      action:
        "Last, if the data is lost for good, delete the claim and then the pod, and restore from a backup or a replica.",
      command: `kubectl delete pvc ${words.claim}${words.inNamespace} --wait=false && kubectl delete pod ${words.pod}${words.inNamespace} --wait=false`,
      risk: "The pod starts on an empty volume, once a claim is made again. Without Retain, the old one is destroyed.",
    },
  ],
  statefulSet:
    "A StatefulSet gives each new pod the claim that it had, so deleting the pod alone changes nothing. Once that " +
    "claim is deleted, it makes a new, empty one. The other pods keep theirs.",
};

/** The pods that wait for a volume which no ready node can reach. */
export function* strandedPods(evidence: Evidence): Iterable<Sighting> {
  for (const pod of evidence.pods.all) {
    const stranded = pod.stage === "waiting" || pod.isTerminating ? strandedVolumeOf(pod, evidence) : undefined;
    if (stranded) yield stranded;
  }
}

export function judgePinnedVolume({ names, evidence }: Scene): Verdict | undefined {
  const pod = evidence.pods.find(names.pod, names.namespace);
  const stranded = pod && strandedVolumeOf(pod, evidence);
  if (stranded) {
    const reason = `${stranded.text} Pod "${pod.name}" can run nowhere else.`;
    return { causes: [volumeNodeMissing.id], reason, names: stranded.names };
  }
  const isSeen = (claim: string) => evidence.volumes.find(evidence.claims.find(claim, names.namespace)?.volume);
  const isRuledOut = evidence.listsEveryNode && pod?.claims.every(isSeen);
  return isRuledOut ? { causes: ["placement-conflict", "zonal-immediate-binding"] } : undefined;
}

function strandedVolumeOf(pod: LivePod, evidence: Evidence): Sighting | undefined {
  for (const { name: claim, volume } of evidence.claimsOf(pod)) {
    const limit = evidence.volumes.find(volume)?.nodeLimit;
    if (!volume || !limit) continue;
    const admitted = evidence.nodes.all.filter(({ labels }) => !labels || admitsAll([limit], labels) !== false);
    if (admitted.some(({ isReady }) => isReady) || !evidence.listsEveryNode) continue;
    const node = onlyNode([limit])?.text;
    const place = node
      ? `node "${node}", which is ${admitted.length > 0 ? "not ready" : "not in the cluster"}`
      : "a zone or a group that has no ready node";
    const object = { kind: "Pod", name: pod.name };
    const names: Names = { namespace: pod.namespace, object, pod: pod.name, claim, volume, node };
    return { text: `Volume "${volume}" of claim "${claim}" is pinned to ${place}.`, names };
  }
  return undefined;
}
