import { objectPath, type Api } from "./api";
import { diskOf, isAttached, UNSIMULATED_DISKS } from "./disks";
import type { World } from "./mirror";
import { admits } from "./selectors";

/** Why a pod that has a node cannot start. With no `reason`, it is only a matter of time. */
export interface Obstacle {
  readonly reason?: string;
}

/** The next write of a simulated kubelet for this pod, if any. Containers start at once and never exit. */
export function kubeletStep(api: Api, world: World, pod) {
  const path = objectPath("pods", pod);
  const { uid, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
  if (world.find("nodes", pod.spec.nodeName)?.status.conditions[0].status === "Unknown") return undefined;
  if (deletionTimestamp) {
    if (deletionGracePeriodSeconds === 0) return undefined;
    return () => api.delete(path, { gracePeriodSeconds: 0, preconditions: { uid } });
  }
  if (!pod.spec.nodeName || pod.status.phase !== "Pending" || obstacleTo(world, pod)) return undefined;
  const conditions = [{ type: "Ready", status: "True", lastTransitionTime: new Date().toISOString() }];
  const { resourceVersion } = pod.metadata;
  return () => api.patch(`${path}/status`, { metadata: { resourceVersion }, status: { phase: "Running", conditions } });
}

export function claimNamesOf(pod): string[] {
  return (pod.spec.volumes ?? []).flatMap((volume) =>
    volume.ephemeral ? `${pod.metadata.name}-${volume.name}` : (volume.persistentVolumeClaim?.claimName ?? []),
  );
}

export function obstacleTo(world: World, pod): Obstacle | undefined {
  const node = world.find("nodes", pod.spec.nodeName);
  if (!node) return { reason: `NodeNotFound: there is no node ${pod.spec.nodeName}` };
  const [unmountable] = mountObstaclesTo(world, pod, node);
  if (unmountable) return unmountable;
  const missing = disksOf(world, pod).filter((disk) => !isAttached(disk, node));
  if (missing.length === 0) return undefined;
  return { reason: missing.map((disk) => multiAttachError(world, disk, node)).find(Boolean) };
}

/** A kubelet sets up each volume by itself, so one's failure does not hide another's. */
export function mountObstaclesTo(world: World, pod, node): Obstacle[] {
  return claimNamesOf(pod).flatMap((name) => {
    const claim = world.find("persistentvolumeclaims", name, pod.metadata.namespace);
    if (claim?.status.phase !== "Bound") return { reason: `FailedMount: claim "${name}" is not bound` };
    const volume = world.find("persistentvolumes", claim.spec.volumeName);
    if (!volume) return {};
    if (!admits(volume.spec.nodeAffinity, node)) {
      return { reason: `FailedMount: the node affinity of volume "${volume.metadata.name}" excludes this node` };
    }
    // Only a pod with `nodeName` gets this far: the scheduler holds back any other.
    const isRival = (other) => other.spec.nodeName === pod.spec.nodeName && mounts(other, claim);
    if (volume.spec.accessModes.includes("ReadWriteOncePod") && world.all("pods").find(isRival) !== pod) {
      return { reason: `FailedMount: claim "${name}" is ReadWriteOncePod and is in use by another pod` };
    }
    return [];
  });
}

function mounts(pod, { metadata }) {
  return pod.metadata.namespace === metadata.namespace && claimNamesOf(pod).includes(metadata.name);
}

function disksOf(world: World, pod): string[] {
  const claims = claimNamesOf(pod).map((name) => world.find("persistentvolumeclaims", name, pod.metadata.namespace));
  const volumes = claims.flatMap((claim) => world.find("persistentvolumes", claim?.spec.volumeName)?.spec ?? []);
  return [...volumes, ...(pod.spec.volumes ?? [])].flatMap((source) => {
    const unsimulated = UNSIMULATED_DISKS.find((type) => source[type]);
    if (unsimulated) throw new Error(`The harness does not simulate ${unsimulated} volumes.`);
    const skipsAttach = world.find("csidrivers", source.csi?.driver)?.spec.attachRequired === false;
    return skipsAttach ? [] : (diskOf(source) ?? []);
  });
}

/**
 * The controller's own refusal, for as long as a pod holds the disk on another node.
 * It reports once for each node, so the event may be on an earlier pod there.
 */
function multiAttachError(world: World, disk: string, node) {
  const holds = (pod) =>
    pod.spec.nodeName !== node.metadata.name &&
    disksOf(world, pod).includes(disk) &&
    world.all("nodes").some((other) => other.metadata.name === pod.spec.nodeName && isAttached(disk, other));
  if (!world.all("pods").some(holds)) return undefined;
  const event = world
    .all("events")
    .findLast(
      (e) => e.message?.includes("Multi-Attach") && world.placements.get(e.involvedObject.uid) === node.metadata.name,
    );
  return event && `${event.reason}: ${event.message}`;
}
