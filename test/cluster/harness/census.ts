import { diskOf, isAttached } from "./disks";
import { claimNamesOf, mountObstaclesTo, obstacleTo } from "./kubelet";
import type { World } from "./mirror";
import { whyUnbound, whyUnscheduled } from "./state";
import { progressOfWorkloads } from "./workloads";

/** The annotation on a pod template that has the id of its workload. */
export const OWNER = "claimcheck.test/owner";

/** `shop/Deployment/web`, or `/PersistentVolume/disk`. */
export const idOf = ({ kind, metadata: { namespace = "", name } }): string => `${namespace}/${kind}/${name}`;

export const claimId = (namespace: string, name: string) =>
  idOf({ kind: "PersistentVolumeClaim", metadata: { namespace, name } });

/** Nothing for an object that makes no pods. */
export const podTemplateOf = (object) =>
  object.kind === "Pod" ? object : (object.spec?.jobTemplate ?? object).spec?.template;

/** A scenario of several namespaces at rest, object by object. */
export type Census = ReturnType<typeof censusOf>;

export function censusOf(world: World) {
  const progress = progressOfWorkloads(world).map((one) => ({ ...one, owner: ownerOf(one.workload.spec.template) }));
  const isComplete = (owner: string) => progress.every((one) => one.owner !== owner || one.complete);
  return {
    pods: world.all("pods").map((pod) => describePod(world, pod)),
    claims: world.all("persistentvolumeclaims").map((claim) => describeClaim(world, claim)),
    releasedVolumes: world
      .all("persistentvolumes")
      .flatMap(({ status, metadata }) => (status.phase === "Released" ? (metadata.name as string) : [])),
    /** The workloads that have all their pods, running and of the present template. */
    complete: [...new Set(progress.map(({ owner }) => owner))].filter(isComplete),
    failedCreates: progress.flatMap(({ owner, failedCreate }) => (failedCreate ? { owner, reason: failedCreate } : [])),
  };
}

const ownerOf = ({ metadata }): string => metadata.annotations[OWNER];

function describePod(world: World, pod) {
  const { namespace, labels } = pod.metadata;
  const node = world.find("nodes", pod.spec.nodeName);
  const isMissing = (name: string) => {
    const claim = world.find("persistentvolumeclaims", name, namespace);
    const disk = diskOf(world.find("persistentvolumes", claim?.spec.volumeName)?.spec ?? {});
    return node !== undefined && disk !== undefined && !isAttached(disk, node);
  };
  const why = () => (node ? obstacleTo(world, pod)?.reason : whyUnscheduled(world, pod));
  return {
    owner: ownerOf(pod),
    app: labels.app as string,
    node: pod.spec.nodeName as string | undefined,
    /** Why it does not run. */
    reason: pod.status.phase === "Running" ? undefined : why(),
    /** Why it would not run even without that. */
    furtherReasons: (node && pod.status.phase !== "Running" ? mountObstaclesTo(world, pod, node) : [])
      .slice(1)
      .flatMap(({ reason }) => reason ?? []),
    claims: claimNamesOf(pod).map((name) => claimId(namespace, name)),
    unattached: claimNamesOf(pod).flatMap((name) => (isMissing(name) ? claimId(namespace, name) : [])),
  };
}

function describeClaim(world: World, claim) {
  const { namespace, name } = claim.metadata;
  const volume = world.find("persistentvolumes", claim.spec.volumeName);
  const isReleasedFrom = ({ spec: { claimRef }, status, metadata }) =>
    status.phase === "Released" &&
    (metadata.name === claim.spec.volumeName || (claimRef.namespace === namespace && claimRef.name === name));
  return {
    id: claimId(namespace, name),
    /** Why it is not bound. */
    reason: claim.status.phase === "Bound" ? undefined : `${claim.status.phase}: ${whyUnbound(world, claim)}`,
    isOnePod: claim.spec.accessModes.includes("ReadWriteOncePod") as boolean,
    isHostPath: volume?.spec.hostPath !== undefined,
    isPinned: volume?.spec.nodeAffinity !== undefined,
    /** A volume that is meant for it, and is Released. */
    released: world.all("persistentvolumes").find(isReleasedFrom)?.metadata.name as string | undefined,
  };
}
