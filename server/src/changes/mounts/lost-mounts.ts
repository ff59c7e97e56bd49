import { join } from "node:path/posix";
import { distinctBy } from "../../source/collections";
import type { Value } from "../../source/value";
import { containersOf, isInside, VolumeMount, type Container } from "../../kubernetes/container";
import { couldBeEqual } from "../../kubernetes/object";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import type { Graph } from "../../graph/graph";
import { isScratchPath, mayHoldData } from "../../databases/lasting-mounts";
import { imageOf, serversOf } from "../../databases/servers";
import { maybeSameNode, onlyNode } from "../../kubernetes/nodes";
import type { ClaimChange } from "../claims/claim-change";
import type { Comparison } from "../matching/comparison";
import { replacementsOf } from "../matching/replacements";
import { doubtAboutMigration, counterpartOf, type BeforeAndAfter } from "./containers";
import { disksOf, isReached, carriesDataOver, diskOf, type Disk } from "./disks";

/** A place where a container had its data, and where it will now find something else. */
export interface LostMount {
  readonly workloads: BeforeAndAfter<Workload>;
  /** The mount's path in the container. */
  readonly path: string;
  readonly old: Disk;
  /** What is there now. Nothing for a volume that goes with the pod, and for no mount at all. */
  readonly next: Disk | undefined;
  /** `other-path`: it still mounts the disk, but somewhere else. `other-node`: it gets the same path of another node. */
  readonly finds: "other-disk" | "empty-volume" | "no-mount" | "other-path" | "other-node";
  /** What would make it harmless, and cannot be told. It follows "unless". */
  readonly unless?: string | undefined;
  /** The app keeps the disk, and gives up only a sidecar's view of it, or scratch space on it. */
  readonly isSpare?: boolean;
  /** The value of the present that brings it about. */
  readonly cause: Value;
}

/** The third question, for each mount of each workload that lives on: does it still lead to the same disk? */
export function lostMountsOf(comparison: Comparison, claimChanges: readonly ClaimChange[]): LostMount[] {
  const destroyed = new Set(claimChanges.filter(({ action }) => action === "destroy").map(({ claim }) => claim));
  const olds = comparison.units.before.flatMap(({ objects }) => objects).filter(isWorkload);
  return olds.flatMap((workload) => {
    const pair = comparison.pairOf(workload);
    const isUnchanged = pair?.after.object === workload;
    // A Job is over when it ends, and a build that gave way to a different one may be another environment.
    if (isUnchanged || workload.kind === "Job" || pair?.how === "new-build" || pair?.how === "renamed") return [];
    const mounts = dataMountsOf(comparison.before, workload);
    const replacements = mounts.length > 0 ? replacementsOf(comparison, workload) : [];
    const losses = mounts.flatMap((mount) => {
      const isDestroyed = mount.disk.claim !== undefined && destroyed.has(mount.disk.claim);
      const all = replacements.map((replacement) => lossIn(comparison, mount, replacement, isDestroyed));
      return all.includes(undefined) ? [] : (all.find((one) => one?.isSpare) ?? all[0] ?? []);
    });
    return distinctBy(losses, ({ old, isSpare }) => [old.claimName ?? old.address, isSpare].join());
  });
}

interface DataMount {
  readonly container: Container;
  readonly mount: VolumeMount;
  readonly path: string;
  readonly disk: Disk;
}

/** A block device counts as a mount at its path. */
function mountsIn(
  { mounts, written }: Container,
  misplaced: readonly Value[],
): { mount: VolumeMount; path: string | undefined }[] {
  const others = [...(written.get("volumeDevices")?.items ?? []), ...misplaced].map((one) => new VolumeMount(one));
  return [...mounts, ...others].map((mount) => ({ mount, path: mount.path ?? mount.written.get("devicePath")?.text }));
}

/**
 * The mounts that have slipped out of the last container to the pod's level. The API server refuses such a manifest, so what
 * runs is an earlier one that had them in their place.
 */
function misplacedMountsOf({ workload, written }: Container): readonly Value[] {
  const isLast = workload.podSpec?.get("containers")?.items.at(-1) === written;
  return (isLast ? workload.podSpec.get("volumeMounts")?.items : undefined) ?? [];
}

/** What a container only reads is another's data, and what a DaemonSet has from its node is the node's. */
function dataMountsOf(graph: Graph, workload: Workload): DataMount[] {
  return containersOf(workload).flatMap((container) =>
    mountsIn(container, misplacedMountsOf(container)).flatMap(({ mount, path }) => {
      const isReadOnly =
        mount.isReadOnly || workload.volumes.some((one) => one.name === mount.volumeName && one.isReadOnly);
      const disk = isReadOnly ? undefined : diskOf(graph, workload, mount.volumeName);
      const isNodes = disk?.claimName === undefined && (workload.kind === "DaemonSet" || !mayHoldData(mount));
      return disk && path !== undefined && !isNodes ? { container, mount, path, disk } : [];
    }),
  );
}

function lossIn(
  comparison: Comparison,
  old: DataMount,
  replacement: Workload,
  isDestroyed: boolean,
): LostMount | undefined {
  const { container, path, disk } = old;
  const counterpart = counterpartOf(comparison, container, replacement);
  // A container that has gone needs no data. What cannot be read at all is listed with its build.
  if (!counterpart || replacement.podSpec?.isUnknown) return undefined;
  // A mount that slips only now is lost wherever unknown fields are dropped, and not refused.
  const wasMisplaced = misplacedMountsOf(container).includes(old.mount.written);
  const mounts = mountsIn(counterpart, wasMisplaced ? misplacedMountsOf(counterpart) : []).map((one) => ({
    ...one,
    disk: diskOf(comparison.after, replacement, one.mount.volumeName),
  }));
  const oldVolume = replacement.volumes.find(
    ({ name }) => diskOf(comparison.after, replacement, name)?.claimName === disk.claimName,
  );
  const loss = (finds: LostMount["finds"], cause: Value, next?: Disk, unless?: string): LostMount => ({
    workloads: { before: container.workload, after: replacement },
    path,
    old: disk,
    next,
    finds,
    cause,
    unless,
  });
  const there = mounts.find((one) => one.path === path);
  const keeping = mounts.filter((one) => one.disk && hasDataOf(comparison, old, one.disk, one.mount, isDestroyed));
  if (there && keeping.includes(there)) {
    const node = otherNodeFor(old, replacement);
    return node && loss("other-node", node);
  }
  const unknown = [there?.disk?.at, replacement.podSpec?.get("volumes"), counterpart.written.get("volumeMounts")];
  const placeholder = [...unknown, ...mounts.map(({ mount }) => mount.pathValue)].find((one) => one?.isUnknown);
  if (placeholder) return loss("other-disk", placeholder, undefined, "the placeholder gives the old value");

  const moved = keeping.find((one) => one.path !== undefined);
  if (moved?.path !== undefined && followsTheMount(comparison, old, counterpart, moved.mount)) return undefined;
  if (!there?.disk && isSpare(comparison, old, replacement, moved !== undefined))
    return { ...loss("no-mount", replacement.heading), isSpare: true };
  if (!there && moved) {
    const isNested = isInside(moved.path ?? "", path) || isInside(path, moved.path ?? "");
    const mayFollow = isNested || counterpart.image?.text !== container.image?.text;
    return loss(
      "other-path",
      moved.mount.pathValue,
      undefined,
      mayFollow ? "its program looks in the new place" : undefined,
    );
  }
  if (!there) {
    const at = counterpart.written.get("name") ?? replacement.heading;
    if (disk.claimName !== undefined || isServers(comparison.before, old)) return loss("no-mount", at);
    // A share that no claim stands for is often just no longer needed.
    return disksOf(comparison.after, replacement).length > 0
      ? undefined
      : loss("no-mount", at, undefined, "it kept nothing there");
  }
  const isRewired = there.mount.volumeName !== old.mount.volumeName;
  const volume = replacement.volumes.find(({ name }) => name === there.mount.volumeName)?.written;
  const source = [...(volume?.entries ?? [])].find(([key]) => key !== "name")?.[1];
  const named = there.mount.written.get("name") ?? there.mount.written;
  const isRenamed = there.disk?.claim?.owner === replacement && !isRewired;
  const cause = isRenamed ? replacement.heading : isRewired ? named : (there.disk?.at ?? source ?? named);
  const migration =
    disk.claimName && oldVolume && doubtAboutMigration({ before: container, after: counterpart }, oldVolume.name);
  return loss(there.disk ? "other-disk" : "empty-volume", cause, there.disk, migration);
}

/** The node that a workload is now pinned to, where its data is a directory of the one that it was pinned to. */
function otherNodeFor({ container, disk }: DataMount, replacement: Workload): Value | undefined {
  const was = onlyNode(container.workload.nodeLimits);
  const is = onlyNode(replacement.nodeLimits);
  const isOfNode = disk.address?.startsWith("hostPath/") === true;
  return isOfNode && was && is && !maybeSameNode(was, is) ? is : undefined;
}

function isSpare({ before, after }: Comparison, old: DataMount, replacement: Workload, keepsItself: boolean): boolean {
  const { container, path, disk } = old;
  if (keepsItself) return isScratchPath(path);
  const isSidecar = containersOf(container.workload)[0]?.written !== container.written && !imageOf(before, container);
  const mountsIt = (graph: Graph, workload: Workload) =>
    dataMountsOf(graph, workload).filter(
      (one) => one.container.name !== container.name && one.disk.claimName === disk.claimName,
    );
  const others = mountsIt(after, replacement);
  return (
    isSidecar &&
    disk.claimName !== undefined &&
    others.length > 0 &&
    others.length >= mountsIt(before, container.workload).length &&
    !isMainProgram(container)
  );
}

const isMainProgram = ({ name, workload }: Container) =>
  name !== undefined && [workload.name, "app", "main"].includes(name);

/** Another directory of the same claim is a restart's matter. */
function hasDataOf(
  comparison: Comparison,
  old: DataMount,
  next: Disk,
  mount: VolumeMount,
  isDestroyed: boolean,
): boolean {
  const { claimName, claim, holder, address, at } = old.disk;
  // A name that is spelled out may be the very one that a chart derived from its release's.
  const isNamesake = claimName === next.claimName || at.origin.isMadeUp !== next.at.origin.isMadeUp;
  if (
    claimName !== undefined &&
    next.claimName !== undefined &&
    isNamesake &&
    couldBeEqual(holder.namespace, next.holder.namespace)
  )
    return true;
  const isSameDirectory = couldBeEqual(old.mount.directory, mount.directory);
  if (address && next.address && !isDestroyed && isReached(comparison, next)) {
    const place = join(address, old.mount.directory ?? "", "/");
    if (address === next.address && isSameDirectory) return true;
    if (place === join(next.address, mount.directory ?? "", "/")) return true;
  }
  if (claimName === undefined)
    return next.claim === undefined ? false : next.address === undefined && next.claim.volumeName !== undefined;
  const former = { name: claimName, claim, isDestroyed };
  return isSameDirectory && next.claim !== undefined && carriesDataOver(comparison, former, next.claim);
}

/** Whether the program is known to look at the mount's new path. For a known server, its data directory tells. */
function followsTheMount(
  { before, after }: Comparison,
  old: DataMount,
  container: Container,
  mount: VolumeMount,
): boolean {
  const { path = "" } = mount;
  if (imageOf(before, old.container)) return true;
  const deeper = isInside(path, old.path) ? old.path : isInside(old.path, path) ? path : undefined;
  if (deeper !== undefined && old.mount.placeOf(deeper) === mount.placeOf(deeper)) return true;
  const configMaps = after.resourcesAppliedWith(container.workload, "ConfigMap").map(({ resource }) => resource.value);
  const settings = ["command", "args", "env", "workingDir"].map((key) => container.written.get(key));
  return namesPath(JSON.stringify([settings, configMaps]).replaceAll(/\\[nt]/g, " "), path);
}

/** As a whole path or the start of one, and not as a part of another word. */
const namesPath = (text: string, path: string) =>
  text
    .split(path)
    .some((start, at, parts) => at + 1 < parts.length && !/[\w.]$/.test(start) && !/^[\w-]/.test(parts[at + 1] ?? ""));

const isServers = (graph: Graph, { container, mount }: DataMount) =>
  serversOf(graph, container.workload).some(
    ({ likelyData: data }) => data !== undefined && data.on !== "container" && data.mount.written === mount.written,
  );
