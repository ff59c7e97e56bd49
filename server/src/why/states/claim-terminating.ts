import { listed } from "../../source/wording";
import type { Evidence } from "../evidence/evidence";
import { titled } from "../names";
import type { Scene, Sighting, Verdict } from "../symptom";
import { keepTheDisk, type ClusterState } from "./state";

export const claimTerminating: ClusterState = {
  id: "claim-terminating",
  summary: "The claim was deleted, and lasts only as long as a pod still uses it.",
  steps: (words) => [
    {
      action: "Stop no pod yet. Find the claim's volume, and under Used By the pods that keep the claim alive.",
      command: `kubectl describe pvc ${words.claim}${words.inNamespace}`,
      risk: "None.",
    },
    keepTheDisk(words),
    {
      action:
        "Back up the data from a pod that still runs. Then stop every pod that uses the claim, finished ones too.",
      risk: "Downtime. The claim goes with the last pod, and without Retain so does the disk.",
    },
    {
      action:
        "When the claim is gone, reserve the Released volume for its successor. Then create the claim under the same " +
        "name, and start the pods.",
      command: `kubectl patch pv ${words.volume} -p '{"spec":{"claimRef":{"uid":null,"resourceVersion":null}}}'`,
      risk: "A claim that is made before this gets a new, empty volume, so pause Flux or Argo CD first. Do not remove the claim's finalizer: that deletes it under a running pod.",
    },
  ],
  statefulSet:
    "A StatefulSet makes a new claim of the same name as soon as the old one is gone, and it is empty unless the volume " +
    "is reserved for it by then. Scale the set down first, having checked that its retention policy is not whenScaled: Delete.",
};

export function* terminatingClaims({ claims }: Evidence): Iterable<Sighting> {
  for (const { name, namespace, isTerminating } of claims.all) {
    const names = { namespace, object: { kind: "PersistentVolumeClaim", name }, claim: name };
    if (isTerminating) yield { text: `Claim "${name}" is Terminating.`, names };
  }
}

export function judgeTerminatingClaim({ names, evidence }: Scene): Verdict {
  const users = evidence.usersOf(names.claim ?? "", names.namespace).filter(({ node }) => node !== undefined);
  const keepers = users.length > 0 ? ` (${listed(users.map(({ name }) => name))})` : "";
  const policy = evidence.volumes.find(names.volume)?.reclaimPolicy;
  const claimChange =
    policy === "Retain"
      ? "Its volume is set to Retain, so the data will stay."
      : policy
        ? `Its volume's reclaim policy is ${policy}, so the data will then be destroyed.`
        : "Unless its volume is set to Retain, the data will then be destroyed.";
  return {
    causes: [claimTerminating.id],
    reason:
      `Someone deleted ${titled("claim", names.claim)}, and that cannot be undone. No new pod can use it, and it goes ` +
      `when the last pod that has it does${keepers}. ${claimChange}`,
  };
}
