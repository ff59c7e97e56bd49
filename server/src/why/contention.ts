import { listed } from "../source/wording";
import type { LiveClaim, LivePod } from "../live/live-cluster";
import type { Evidence } from "./evidence/evidence";
import { makersOf } from "./generated-names";
import { diskOf, type Names } from "./names";
import { heldByDeadNode, volumeHeldByNode } from "./states/volume-held-by-node";
import type { Scene, Sighting, Verdict } from "./symptom";

// One message has four causes. Who has the volume tells them apart.

const REPLICAS = "rwo-multi-replica";
const ROLLOUT = "rwo-rolling-update";
const SHARED = "rwo-shared-claim";
const HELD = volumeHeldByNode.id;

export function judgeMultiAttach(scene: Scene): Verdict | undefined {
  const { evidence, text } = scene;
  const names = withHolders(scene.names, evidence);
  const dead = heldByDeadNode(names, evidence);
  if (dead) return dead;
  const { pod, holders = [], namespace } = names;
  const disk = diskOf(names);
  if (holders.length === 0) {
    if (text.includes("in different namespaces")) return { causes: [SHARED] };
    if (!text.includes("exclusively attached") && names.node === undefined) return undefined;
    const reason = `No pod is known to use ${disk} elsewhere, but ${names.node ? `node "${names.node}"` : "another node"} has not let go of it. That node is down, or is still detaching it.`;
    return { causes: [HELD, REPLICAS, ROLLOUT, SHARED], reason, isOpen: true, names };
  }
  const holder = `pod ${listed(holders.map((name) => `"${name}"`))}`;
  const live = holders.map((name) => evidence.pods.find(name, namespace));
  if (live.every((one) => one?.isTerminating)) {
    const reason = `The old ${holder} is Terminating, and keeps ${disk} until it has stopped. If its node is down, it never will.`;
    return { causes: [HELD], reason, isOpen: true, names };
  }
  if (pod === undefined) return undefined;
  const waits = `Pod "${pod}" waits for ${disk}, which ${holder}`;
  switch (relationOf(names, evidence)) {
    case "workloads":
      return { causes: [SHARED], reason: `${waits} of another workload has on another node.` };
    case "revisions":
      return { causes: [ROLLOUT, REPLICAS], reason: `${waits} of another revision has on another node.` };
    case "replicas":
      if (live.some((one) => one && !one.isTerminating)) {
        return { causes: [REPLICAS], reason: `${waits} of the same workload has on another node.` };
      }
      // A pod that replaces one on a dead node looks just like a second replica.
      if (!scene.runsOnePod) return { causes: [REPLICAS, HELD] };
      return {
        causes: [HELD, REPLICAS],
        reason: `${waits} still has. The manifest asks for one pod, so this one replaces a pod that has not stopped, unless someone scaled the workload by hand.`,
        isOpen: true,
        names,
      };
  }
}

export function judgeOnePodClaim({ names: given, evidence }: Scene): Verdict | undefined {
  const names = withHolders(given, evidence);
  if (!names.holders?.length) return undefined;
  const waits = `Pod "${names.pod ?? ""}" waits for a ReadWriteOncePod claim, which pod "${names.holders[0] ?? ""}"`;
  return (
    heldByDeadNode(names, evidence) ??
    (relationOf(names, evidence) === "revisions"
      ? { causes: [ROLLOUT, "rwop-multi-pod"], reason: `${waits} of another revision has.` }
      : { causes: ["rwop-multi-pod"], reason: `${waits} has.` })
  );
}

/** The pods that wait on one node for a disk that another has, and those that cannot end on a node that is down. */
export function* contendedDisks(evidence: Evidence): Iterable<Sighting> {
  for (const pod of evidence.pods.all) {
    if (pod.node === undefined || (pod.stage !== "waiting" && !pod.isTerminating)) continue;
    for (const claim of evidence.claimsOf(pod)) {
      const sighting = contentionFor(pod, claim, evidence);
      if (sighting) yield sighting;
    }
  }
}

function contentionFor(pod: LivePod, claim: LiveClaim, evidence: Evidence): Sighting | undefined {
  const { name, namespace, node = "" } = pod;
  const attachments = evidence.attachments.all.filter(({ volume }) => volume === claim.volume);
  const attaches = evidence.volumes.find(claim.volume)?.attachesToOneNode ?? (attachments.length > 0 || undefined);
  if (claim.allowsManyNodes || claim.volume === undefined || attaches === false) return undefined;
  const own = { namespace, object: { kind: "Pod", name }, pod: name, claim: claim.name, volume: claim.volume };
  if (pod.isTerminating) {
    const names = { ...own, node, holders: [name] };
    const text = `Pod "${name}" is Terminating on node "${node}", with claim "${claim.name}".`;
    return attaches && heldByDeadNode(names, evidence) ? { text, names } : undefined;
  }
  const names = withHolders(own, evidence);
  if (names.node === undefined || attachments.some((attachment) => attachment.node === node)) return undefined;
  const text = `Pod "${name}" waits on node "${node}", while claim "${claim.name}" is in use on node "${names.node}".`;
  return { text, names, isDoubtful: !attaches };
}

/** Adds who has the volume, as far as the live objects show it. */
function withHolders(names: Names, evidence: Evidence): Names {
  const waiting = evidence.pods.find(names.pod, names.namespace);
  const attachedTo = evidence.attachments.all.find(
    ({ volume, node }) => volume !== undefined && volume === names.volume && node !== waiting?.node,
  )?.node;
  const holds = ({ node, stage, name }: LivePod) =>
    name !== names.pod &&
    node !== waiting?.node &&
    (stage === "started" || (stage === "waiting" && !!node && node === attachedTo));
  const users = names.claim === undefined ? [] : evidence.usersOf(names.claim, names.namespace).filter(holds);
  // The pod that an event names may have been replaced since.
  const holders = users.length > 0 && names.node === undefined ? users.map(({ name }) => name) : names.holders;
  return { ...names, holders, node: names.node ?? attachedTo ?? users[0]?.node };
}

function relationOf({ pod, holders = [], namespace }: Names, evidence: Evidence) {
  const makerOf = (name: string | undefined) => makersOf({ kind: "Pod", name, namespace }, evidence)[0];
  const own = makerOf(pod);
  const others = holders.map(makerOf);
  if (others.some((other) => other?.name !== own?.name || other?.kind !== own?.kind)) return "workloads";
  return others.some((other) => other?.revision === own?.revision) ? "replicas" : "revisions";
}
