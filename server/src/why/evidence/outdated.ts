import type { Message } from "../../live/live-cluster";
import type { Evidence } from "./evidence";

const CONTAINER_STARTS = ["Pulling", "Pulled", "Created", "Started"];
const PROVISIONED = ["ProvisioningSucceeded"];

/** For an event's reason, the later events on that object which show that the matter has passed. */
const ENDED_BY = new Map<string, readonly string[]>(
  Object.entries({
    FailedScheduling: ["Scheduled", "FailedScheduling"],
    FailedAttachVolume: ["SuccessfulAttachVolume", ...CONTAINER_STARTS],
    FailedMount: CONTAINER_STARTS,
    WaitForFirstConsumer: ["ExternalProvisioning", "Provisioning", ...PROVISIONED],
    ExternalProvisioning: PROVISIONED,
    ProvisioningFailed: PROVISIONED,
    FailedBinding: PROVISIONED,
    VolumeMismatch: [],
    NodeNotReady: ["NodeReady", ...CONTAINER_STARTS],
  }),
);

/** The messages that still hold. Most healthy pods once waited for their claim, and their events still say so. */
export function currentMessages(evidence: Evidence): Message[] {
  const later = new Map<string, Message[]>();
  const current: Message[] = [];
  for (const message of evidence.messages.toReversed()) {
    const { about, reason } = message;
    if (reason !== undefined) {
      const key = JSON.stringify([about?.kind, about?.namespace, about?.name]);
      const newer = later.get(key) ?? [];
      later.set(key, newer);
      const hasEnded = ENDED_BY.has(reason) && (newer.some((one) => ends(one, message)) || isPast(message, evidence));
      newer.push(message);
      if (hasEnded) continue;
    }
    current.push(message);
  }
  return current.reverse();
}

function ends(later: Message, earlier: Message): boolean {
  const volumeIn = ({ text }: Message) => /for volume "([^"]+)"/.exec(text)?.[1];
  if (later.reason === "SuccessfulAttachVolume" && volumeIn(later) !== volumeIn(earlier)) return false;
  // Rows that name no object may be of different pods.
  if (!earlier.about && later.reason === earlier.reason) return false;
  return ENDED_BY.get(earlier.reason ?? "")?.includes(later.reason ?? "") ?? false;
}

function isPast({ about, reason }: Message, { pods, claims, nodes }: Evidence): boolean {
  const { kind, name, namespace } = about ?? {};
  if (kind === "PersistentVolumeClaim") return claims.find(name, namespace)?.phase === "Bound";
  if (kind === "Node") return nodes.find(name)?.isReady === true;
  const pod = kind === "Pod" ? pods.find(name, namespace) : undefined;
  if (!pod) return false;
  // A pod on a dead node is still listed as running.
  if (reason === "NodeNotReady") return pod.stage !== "waiting" && nodes.find(pod.node)?.isReady === true;
  return pod.stage !== "waiting" || (reason === "FailedScheduling" && pod.node !== undefined);
}
