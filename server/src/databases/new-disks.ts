import type { Value } from "../source/value";
import { containersOf } from "../kubernetes/container";
import type { Workload } from "../kubernetes/workload";
import type { Claim } from "../kubernetes/storage";
import { backendOf } from "../storage/backend";
import { classOf, provisionersOf } from "../storage/classes";
import { agreed, type Graph } from "../graph/graph";
import { usersOf } from "../storage/mounts";
import { needsOwnDirectory, unprivilegedUserOf, type ClaimedData, type Server } from "./servers";
import { hasNoProvisioner, volumesOf } from "../storage/volumes";

/** A disk as its driver has just formatted it. */
export interface NewDisk {
  /** Nothing where neither the class nor the driver's default says. */
  readonly fileSystem: string | undefined;
  readonly belongsToRoot: boolean;
  /** The class's value that shows it. */
  readonly at: Value | undefined;
}

/** The drivers that format a disk as ext4 where the class names no file system. */
const EXT4_BY_DEFAULT =
  /^(?:ebs\.csi\.aws\.com|pd\.csi\.storage\.gke\.io|disk\.csi\.azure\.com|driver\.longhorn\.io|kubernetes\.io\/(?:aws-ebs|gce-pd|azure-disk))$|(?:^|\.)rbd\.csi\.ceph\.com$/;

/**
 * What the server finds on its claim at the first start. Nothing where the volume exists already, is filled from a source,
 * or is mounted by something else that may prepare it.
 */
export function newDiskOf(graph: Graph, server: Server, data: ClaimedData): NewDisk | undefined {
  const { claim } = data;
  if (!claim || claim.site.isLive || claim.allowsManyNodes || claim.volumeMode !== "Filesystem") return undefined;
  if (claim.spec("dataSource") ?? claim.spec("dataSourceRef")) return undefined;
  const isDefined = classOf(graph, claim).definitions.length > 0;
  const disk = isDefined ? diskOfClass(graph, claim) : usualDisk(graph, claim);
  const isNew = disk && volumesOf(graph, claim).pairing === "none";
  return isNew && !isMountedByOthers(graph, server, data) ? disk : undefined;
}

/** Where the class is not defined. Of one that the claim names and nothing describes, too little is known. */
function usualDisk(graph: Graph, claim: Claim): NewDisk | undefined {
  const { kind, isAssumed, at } = backendOf(graph, claim) ?? {};
  const { name = "", isDefault } = classOf(graph, claim);
  const isStated = graph.cluster(claim).backendOf(name) !== undefined;
  const isUsual = provisionersOf(graph, claim).some((one) => EXT4_BY_DEFAULT.test(one.name));
  if (kind !== "attached" || !(isStated || (isAssumed ? isDefault && !hasNoProvisioner(graph, claim) : isUsual)))
    return undefined;
  return { fileSystem: "ext4", belongsToRoot: !/ceph|rbd/.test(name), at };
}

function diskOfClass(graph: Graph, claim: Claim): NewDisk | undefined {
  const disks = provisionersOf(graph, claim).map(({ name, driver, definition }): NewDisk | undefined => {
    const isDisk = driver.backend === "attached" && !name.includes("cephfs");
    if (!definition || definition.value.get("parameters")?.isUnknown) return undefined;
    const written = definition.parameter("csi.storage.k8s.io/fstype") ?? definition.parameter("fstype");
    // TopoLVM and its like format a volume too. A driver that serves directories ignores the parameter.
    if (!isDisk && !(written && /lvm/.test(name))) return undefined;
    return {
      fileSystem: written ? written.string?.toLowerCase() : EXT4_BY_DEFAULT.test(name) ? "ext4" : undefined,
      // Some releases of Ceph's driver open a new volume to everyone.
      belongsToRoot: isDisk && !name.includes("ceph"),
      at: written ?? definition.provisioner,
    };
  });
  return agreed(
    disks,
    (one) => one,
    (one) => [one?.fileSystem, one?.belongsToRoot].join(),
  );
}

/** The new disk, where it belongs to root and the server can neither take it over nor make do with `fsGroup`. */
export function unwritableDiskOf(graph: Graph, server: Server, data: ClaimedData): NewDisk | undefined {
  const { workload } = server.container;
  if (unprivilegedUserOf(server) === undefined) return undefined;
  if (workload.podSpec?.get("securityContext", "fsGroup") && !needsOwnDirectory(server, data)) return undefined;
  const disk = newDiskOf(graph, server, data);
  return disk?.belongsToRoot && !isForOpenShift(graph, workload) ? disk : undefined;
}

/** Whether another container of the pod, or another workload, can write to the claim. */
export function isMountedByOthers(
  graph: Graph,
  { container: { workload, written } }: Server,
  { mount, claim }: Pick<ClaimedData, "mount" | "claim">,
): boolean {
  const others = [...containersOf(workload, "initContainers"), ...containersOf(workload)].filter(
    (other) => other.written !== written,
  );
  return (
    workload.hasUnknownMounts ||
    others.some(({ mounts }) => mounts.some((one) => one.volumeName === mount.volumeName && !one.isReadOnly)) ||
    (claim !== undefined && usersOf(graph, claim).some((user) => user.workload !== workload))
  );
}

/** OpenShift gives each pod a user and an `fsGroup` of its own. */
function isForOpenShift(graph: Graph, workload: Workload): boolean {
  return (
    workload.kind === "DeploymentConfig" ||
    ["Route", "SecurityContextConstraints", "ImageStream"].some((kind) =>
      graph.resourcesAppliedWith(workload, kind).some(({ resource }) => resource.apiVersion.includes(".openshift.io/")),
    )
  );
}
