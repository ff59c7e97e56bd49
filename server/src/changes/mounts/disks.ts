import { normalize } from "node:path/posix";
import type { Value } from "../../source/value";
import { Volume, Claim } from "../../kubernetes/storage";
import type { Workload } from "../../kubernetes/workload";
import { creates } from "../../builds/deliveries";
import { KEY } from "../../index/keys";
import { agreed, canSee, type Graph, type Holder } from "../../graph/graph";
import { follow } from "../../graph/references";
import { dataSourceOf, isRestoredFrom, originalNameOf } from "../../storage/restores";
import { volumesOf } from "../../storage/volumes";
import { claimsAround } from "../../storage/claims";
import { occasionOf } from "../delivery/owners";
import type { Comparison } from "../matching/comparison";

/** What a volume of a pod leads to, where that outlives the pod. */
export interface Disk {
  /** For a claim template, that of the first pod's claim. Nothing for a source that the pod names itself. */
  readonly claimName: string | undefined;
  readonly claim: Claim | undefined;
  readonly holder: Holder;
  /** Where the data is, if the manifests show it. Equal for an export that a pod names, and for a volume of that export. */
  readonly address: string | undefined;
  /** What names it. */
  readonly at: Value;
}

/** By the key of a source, the fields that tell one disk or export from another. The last may be a path. */
const ADDRESSES = new Map([
  ["nfs", ["server", "path"]],
  ["hostPath", ["path"]],
  ["local", ["path"]],
  ["csi", ["driver", "volumeHandle"]],
  ["iscsi", ["iqn", "lun"]],
  ["rbd", ["image"]],
  ["azureFile", ["shareName"]],
  ["azureDisk", ["diskName"]],
  ["awsElasticBlockStore", ["volumeID"]],
  ["gcePersistentDisk", ["pdName"]],
  ["cinder", ["volumeID"]],
  ["vsphereVolume", ["volumePath"]],
]);

function addressOf(type: string, source: Value): string | undefined {
  const attributes = source.get("driver")?.text === "nfs.csi.k8s.io" ? source.get("volumeAttributes") : undefined;
  const parts = attributes
    ? ["server", "share"].map((key) => attributes.get(key)?.text)
    : ADDRESSES.get(type)?.map((key) => source.get(key)?.text);
  const scheme = attributes ? "nfs" : type === "local" ? "hostPath" : type;
  return parts && !parts.includes(undefined) ? normalize(`${scheme}/${parts.join("/")}/`) : undefined;
}

export function diskOfClaim(graph: Graph, claim: Claim, claimName: string): Disk {
  const { volumes, isUnknown } = volumesOf(graph, claim);
  const address = isUnknown
    ? undefined
    : agreed(volumes, ({ source }) => source && addressOf(source.type, source.value));
  return { claimName, claim, holder: claim, address, at: claim.heading };
}

/** Nothing for a volume that goes with its pod, or that the workload does not have. */
export function diskOf(graph: Graph, workload: Workload, volumeName: string | undefined): Disk | undefined {
  const named = (claimName: string, at: Value, template?: Claim): Disk => {
    const [claim = template] = follow(graph, workload, "PersistentVolumeClaim", Claim, claimName).matches;
    return {
      address: undefined,
      ...(claim && diskOfClaim(graph, claim, claimName)),
      claimName,
      claim,
      holder: workload,
      at,
    };
  };
  const template = workload.claimTemplates.find(({ displayName }) => displayName === volumeName);
  if (template) {
    const ordinal = workload.spec("ordinals", "start")?.integer ?? 0;
    return named(`${template.displayName}-${workload.displayName}-${ordinal}`, template.heading, template);
  }
  const volume = workload.volumes.find(({ name }) => name === volumeName);
  if (volume?.claimName?.text !== undefined) return named(volume.claimName.text, volume.claimName);
  const [type = "", at] = [...(volume?.written.entries ?? [])].find(([key]) => key !== "name") ?? [];
  const address = at && addressOf(type, at);
  return at && address ? { claimName: undefined, claim: undefined, holder: workload, address, at } : undefined;
}

export function disksOf(graph: Graph, workload: Workload): Disk[] {
  return workload.mounts.flatMap((mount) => diskOf(graph, workload, mount.get("name")?.text) ?? []);
}

/** A new claim that delivery passes over, such as a hook for the first install, leads to no disk. */
function isNeverMade(comparison: Comparison, claim: Claim | undefined): boolean {
  const placed = comparison.come.find(({ object }) => object === claim);
  return placed !== undefined && !creates(placed.object, occasionOf(comparison, placed.unit));
}

/**
 * The volume that a new claim fits, and that another claim had. It stays that claim's, even once it is Released, so the new
 * claim gets it only if somebody hands it over. Naming the volume, or the claim in its `claimRef`, shows that somebody will.
 */
export function takenVolumeOf(comparison: Comparison, claim: Claim): Volume | undefined {
  const { before, after } = comparison;
  const { volumes, pairing } = volumesOf(after, claim);
  const isTaken = (volume: Volume) => {
    const old = before.everywhere(KEY.named(volume.kind, volume.name)).filter((one) => canSee(volume, one));
    return old.some((one) => claimsAround(before, one).length > 0);
  };
  const isNew = !comparison.predecessorOf(claim.owner ?? claim);
  return pairing === "unnamed" && isNew && volumes.every(isTaken) ? volumes[0] : undefined;
}

/** Whether a pod of the present gets the disk that the manifests lead it to. */
export const isReached = (comparison: Comparison, { claim }: Disk): boolean =>
  !claim || !(isNeverMade(comparison, claim) || takenVolumeOf(comparison, claim));

/** A claim of the past. */
interface OldClaim {
  readonly name: string;
  readonly claim: Claim | undefined;
  readonly isDestroyed: boolean;
}

/** Whether a claim of the present has an old one's data: it is bound to its volume, or is a clone or a restore of it. */
export function carriesDataOver(comparison: Comparison, old: OldClaim, claim: Claim): boolean {
  const { before, after } = comparison;
  if (isNeverMade(comparison, claim)) return false;
  if (isFilledFrom(comparison, claim, old.name)) return true;
  const oldVolumes = old.claim ? volumesOf(before, old.claim).volumes.map(({ name }) => name) : [];
  const volume = claim.volumeName?.text;
  if (volume === undefined || (old.isDestroyed && oldVolumes.length > 0)) return false;
  // A new claim that names a volume which these manifests do not show is taken to have been moved by hand.
  const { volumes } = volumesOf(after, claim);
  const isRebound =
    oldVolumes.length > 0
      ? oldVolumes.includes(volume)
      : !before.everywhere(KEY.namesVolume(volume)).some((one) => one !== old.claim);
  return isRebound && volumes.every(({ reclaimPolicy }) => reclaimPolicy !== "Delete");
}

function isFilledFrom({ before, after }: Comparison, claim: Claim, oldName: string): boolean {
  const original = originalNameOf(after, claim)?.text;
  // A snapshot that was taken by hand is not in the manifests, and is the usual way to restore.
  const isUnseen = original === undefined && dataSourceOf(claim)?.get("kind")?.text === "VolumeSnapshot";
  return original === oldName || isUnseen || isRestoredFrom(before, after, claim, oldName);
}

/** As a message names it. */
export function titleOfDisk({ claimName, address = "" }: Disk): string {
  return claimName === undefined
    ? address.replace("/", ' "/').replace(/\/$/, '"').replace('nfs "/', 'nfs "')
    : `claim "${claimName}"`;
}
