import type { Value } from "../source/value";
import { NODE_NAME } from "../kubernetes/nodes";
import { driverNamed, SOURCE_BACKENDS } from "../kubernetes/provisioners";
import { Claim, Volume } from "../kubernetes/storage";
import { resourcesIn } from "../files/manifest-file";
import { BEFORE_MOUNTING, LIVE, stageOf, type LiveCluster, type Reference } from "./live-cluster";

/** Takes in live objects. They describe the cluster, and are never judged as manifests. */
export function readObjects(objects: readonly Value[], cluster: LiveCluster): void {
  const eventSubject = (object: Value) => object.get("involvedObject") ?? object.get("regarding");
  const pods = objects.filter((object) => object.get("kind")?.text === "Pod");
  const uids = new Set(pods.map((pod) => pod.get("metadata", "uid")?.text));
  // Events outlive their pod by an hour.
  const isGone = (subject: Value) => {
    const uid = subject.get("uid")?.text;
    return subject.get("kind")?.text === "Pod" && pods.length > 0 && uid && !uids.has(uid) && !uids.has(undefined);
  };
  for (const event of objects) {
    const subject = eventSubject(event);
    const text = (event.get("message") ?? event.get("note"))?.text;
    if (!subject || !text || isGone(subject)) continue;
    const count = (event.get("count") ?? event.get("series", "count"))?.integer;
    cluster.messages.push({ text, about: referenceTo(subject), reason: event.get("reason")?.text, count });
  }
  // These come last, since a status is newer than any event.
  for (const object of objects) if (!eventSubject(object)) readObject(object, cluster);
}

function readObject(object: Value, cluster: LiveCluster): void {
  const text = (...path: string[]) => object.get(...path)?.text;
  const [kind = "", name, namespace] = [text("kind"), text("metadata", "name"), text("metadata", "namespace")];
  if (name === undefined) return;
  cluster.resources.push(...resourcesIn(object));
  const isTerminating = text("metadata", "deletionTimestamp") !== undefined;
  const conditions = object.get("status", "conditions")?.items ?? [];
  cluster.noteTime(text("metadata", "creationTimestamp"));
  for (const condition of conditions) cluster.noteTime(condition.get("lastHeartbeatTime")?.text);

  if (kind === "Pod") {
    const hasTriedContainer = containerStatusesOf(object).some(
      (status) => !BEFORE_MOUNTING.includes(status.get("state", "waiting", "reason")?.text ?? ""),
    );
    const claims = (object.get("spec", "volumes")?.items ?? []).flatMap((volume) =>
      volume.get("ephemeral")
        ? `${name}-${volume.get("name")?.text ?? ""}`
        : (volume.get("persistentVolumeClaim", "claimName")?.text ?? []),
    );
    const owner = object.get("metadata", "ownerReferences", 0);
    const node = text("spec", "nodeName");
    const stage = stageOf(text("status", "phase"), hasTriedContainer);
    cluster.pods.add({ name, namespace, node, owner: owner && referenceTo(owner), claims, stage, isTerminating });
  } else if (kind === "PersistentVolumeClaim") {
    const { allowsManyNodes, volumeName, size: request } = new Claim(object, LIVE);
    const phase = text("status", "phase");
    const volume = volumeName?.text;
    const size = text("status", "capacity", "storage") ?? request?.text;
    cluster.claims.add({ name, namespace, phase, volume, allowsManyNodes, isTerminating, size });
  } else if (kind === "PersistentVolume") {
    const volume = new Volume(kind, object, LIVE);
    const { claimRef, reclaimPolicy, nodeLimit } = volume;
    const claim = claimRef && referenceTo(claimRef);
    cluster.volumes.add({
      name,
      claim,
      phase: text("status", "phase"),
      reclaimPolicy,
      nodeLimit,
      attachesToOneNode: attachesToOneNode(volume),
    });
  } else if (kind === "Node") {
    const ready = conditions.find((condition) => condition.get("type")?.text === "Ready")?.get("status");
    const labels = (key: string) => object.get("metadata", ...(key === NODE_NAME ? ["name"] : ["labels", key]));
    cluster.nodes.add({ name, isReady: ready?.text === undefined || ready.text === "True", labels });
  } else if (kind === "VolumeAttachment" && text("status", "attached") !== "false") {
    const volume = text("spec", "source", "persistentVolumeName");
    const node = text("spec", "nodeName");
    cluster.attachments.add({ name, volume, node });
  }

  const about = { kind, name, namespace };
  const exits = containerStatusesOf(object).map((status) => status.get("lastState", "terminated"));
  // Flux reports in its conditions, and Argo CD in its operation's state.
  for (const holder of [...conditions, ...exits, object.get("status", "operationState")]) {
    const message = holder?.get("message")?.text;
    const reason = holder?.get("type")?.text === "PodScheduled" ? "FailedScheduling" : undefined;
    if (message) cluster.messages.push({ text: message, about, reason });
  }
}

const containerStatusesOf = (pod: Value) =>
  ["initContainerStatuses", "containerStatuses"].flatMap((key) => pod.get("status", key)?.items ?? []);

function attachesToOneNode({ source, allowsManyNodes }: Volume): boolean | undefined {
  if (allowsManyNodes) return false;
  const driver = source?.value.get("driver")?.text;
  const backend = driver === undefined ? SOURCE_BACKENDS.get(source?.type ?? "") : driverNamed(driver).backend;
  return backend && backend === "attached";
}

function referenceTo(value: Value): Reference {
  const [kind = "", name, namespace] = ["kind", "name", "namespace"].map((key) => value.get(key)?.text);
  return { kind, name, namespace };
}
