import {
  demandOf,
  generatedPrefix,
  isReservedFor,
  mismatches,
  withoutOrdinal,
  type Pairing,
} from "../kubernetes/binding";
import type { KubeObject } from "../kubernetes/object";
import { Claim, NO_PROVISIONER, StorageClass, Volume } from "../kubernetes/storage";
import { Workload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import { classOf, provisionersOf } from "./classes";
import { liveVolumeOf } from "./live";
import { agreed, canSee, inOrder, isNeighbour, neighbourhoodOf, query, type Graph } from "../graph/graph";
import { follow, resolve } from "../graph/references";
import { shared } from "../graph/shared";

/** The existing volumes that a claim will bind to. */
export interface VolumeLink {
  /** It takes one of these; a claim template takes one for each pod. Empty where a provisioner makes the volume. */
  readonly volumes: readonly Volume[];
  /** `live` is a claim that the snapshot shows as bound already. */
  readonly pairing: Pairing | "live" | "none";
  readonly isUnknown: boolean;
}

const NO_VOLUME: VolumeLink = { volumes: [], pairing: "none", isUnknown: false };

export const isVolume = (object: unknown): object is Volume => object instanceof Volume;

/** Accepts a volume that is reserved for no claim, and fits this one. */
export function freeVolumeFor(claim: Claim, className: string | undefined) {
  return (object: KubeObject): object is Volume =>
    isVolume(object) && !object.claimRef && mismatches(claim, className, object, "unnamed").length === 0;
}

export const volumesOf = query((graph, claim: Claim): VolumeLink => {
  const live = liveVolumeOf(graph, claim);
  return live ? { volumes: [live], pairing: "live", isUnknown: false } : writtenVolumesOf(graph, claim);
});

/** The same by the manifests, whatever the claim is bound to in the snapshot. */
export function writtenVolumesOf(graph: Graph, claim: Claim): VolumeLink {
  if (claim.volumeName) {
    const { matches, isUnknown } = follow(graph, claim, "PersistentVolume", Volume, claim.volumeName);
    return { volumes: matches, pairing: "claim-names-volume", isUnknown };
  }
  const reserved = reservedVolumes(graph, claim);
  if (reserved.length > 0) return { volumes: reserved, pairing: "volume-names-claim", isUnknown: false };

  const { name, isUnknown, definitions } = classOf(graph, claim);
  if (isUnknown || (name === undefined && definitions.length > 0)) return NO_VOLUME;
  const fits = freeVolumeFor(claim, name ?? "");
  // A provisioner serves the claim anyway, so a volume of its class elsewhere is more likely another project's.
  const scopes = isStatic(graph, claim) ? claim.site.scopes : [neighbourhoodOf(claim.site)];
  const key = KEY.volumeOfClass(name ?? "");
  const { matches } = graph.nearestOf(scopes, [key], freeWithinReach(graph, claim, name ?? ""));
  const candidates = matches.length > 0 ? matches : graph.cluster(claim).live(key).filter(fits);
  const volumes = candidates.filter((volume) => !isNamedByAnother(graph, volume, claim));
  // A claim without a class takes a classless volume only on a cluster that has no default.
  return volumes.length === 0 ? NO_VOLUME : { volumes, pairing: "unnamed", isUnknown: name === undefined };
}

/** A volume in another folder or build serves the claims beside it first, and the class that is defined nearest to it. */
function freeWithinReach(graph: Graph, claim: Claim, className: string | undefined) {
  const isOfAnotherClass = (volume: Volume) => {
    const { definitions } = classOf(graph, claim);
    const own = volume.className ? follow(graph, volume, "StorageClass", StorageClass, volume.className).matches : [];
    return definitions.length > 0 && own.length > 0 && !own.some((one) => definitions.includes(one));
  };
  const isSpokenFor = (volume: Volume) => {
    const name = volume.className?.text ?? "";
    const neighbours = [KEY.all("PersistentVolumeClaim"), KEY.workloads].flatMap((key) => graph.beside(key, volume));
    const rivals = neighbours
      .flatMap((one) => (one instanceof Claim ? one : one instanceof Workload ? one.ownClaims : []))
      .filter((one) =>
        one.volumeName ? one.volumeName.text === volume.name : (classOf(graph, one).name ?? "") === name,
      );
    const isTaken = rivals.some(({ owner, volumeName }) => owner ?? volumeName);
    return (
      isTaken ||
      rivals.length >= graph.beside(KEY.volumeOfClass(volume.className ? volume.className.string : ""), volume).length
    );
  };
  const isInReach = (volume: Volume) =>
    isNeighbour(claim, volume) || !(isOfAnotherClass(volume) || isSpokenFor(volume));
  return (objects: readonly KubeObject[]) => {
    const ask = () => `free for ${demandOf(claim, className)}`;
    const free = shared(graph, objects, ask, () => objects.filter(freeVolumeFor(claim, className)));
    return inOrder(free.filter(isInReach));
  };
}

/** Whether some volume of these manifests, however far off, could serve the claim. */
export function mayBindStatically(graph: Graph, claim: Claim): boolean {
  const { volumes, isUnknown } = volumesOf(graph, claim);
  if (volumes.length > 0 || isUnknown || claim.volumeName) return true;
  const { name } = classOf(graph, claim);
  return [KEY.volumeOfClass(name ?? ""), KEY.volumeOfClass(undefined)].some(
    (key) => graph.nearestOf(claim.site.scopes, [key], freeWithinReach(graph, claim, name)).matches.length > 0,
  );
}

/** Whether nothing is known to make volumes for the claim, so that it has to find one. */
export function isStatic(graph: Graph, claim: Claim): boolean {
  const provisioners = provisionersOf(graph, claim);
  if (provisioners.length > 0) return provisioners.every(({ name }) => name === NO_PROVISIONER);
  const { name } = classOf(graph, claim);
  return name !== undefined && name !== "standard" && name !== "default";
}

/** Whether it is certain that nothing makes volumes for the claim. */
export function hasNoProvisioner(graph: Graph, claim: Claim): boolean {
  return (
    classOf(graph, claim).name === "" || agreed(provisionersOf(graph, claim), ({ name }) => name) === NO_PROVISIONER
  );
}

function reservedVolumes(graph: Graph, claim: Claim): readonly Volume[] {
  const name = claim.owner ? generatedPrefix(claim) : claim.name;
  if (name === undefined) return [];
  const isReserved = (object: KubeObject): object is Volume =>
    isVolume(object) &&
    isReservedFor(object, claim) === true &&
    isMeantBy(graph, object, claim) &&
    mismatches(claim, undefined, object, "volume-names-claim").length === 0;
  return graph.nearest(claim.site.scopes, [KEY.reservedFor(name)], isReserved).matches;
}

/** A `claimRef` resolves from its volume, to the nearest claim of that name, as any other reference does. */
function isMeantBy(graph: Graph, volume: Volume, claim: Claim): boolean {
  if (isNeighbour(claim, volume)) return true;
  const holder = { site: volume.site, namespace: volume.claimRef?.get("namespace")?.string };
  const name = volume.claimRef?.get("name")?.string ?? "";
  const nearest = claim.owner
    ? graph.nearest(volume.site.scopes, [KEY.generates(withoutOrdinal(name) ?? "")], (one): one is KubeObject =>
        canSee(holder, one),
      ).matches
    : resolve(graph, holder, claim.kind, name).matches;
  // From another folder, a name alone is too little: the namespace or the class must confirm it.
  const isConfirmed =
    claim.namespace !== undefined || (claim.className && claim.className.text === (volume.className?.text ?? ""));
  return nearest.includes(claim.owner ?? claim) && isConfirmed === true;
}

function isNamedByAnother(graph: Graph, volume: Volume, claim: Claim): boolean {
  const key = KEY.namesVolume(volume.name ?? "");
  return graph.within(key, neighbourhoodOf(volume.site)).some((other) => other !== claim);
}

/** Whether its class is known not to let it grow. */
export function hasFixedSize(graph: Graph, claim: Claim): boolean {
  const { definitions } = classOf(graph, claim);
  return definitions.length > 0
    ? definitions.every(({ value }) => ["false", undefined].includes(value.get("allowVolumeExpansion")?.text))
    : hasNoProvisioner(graph, claim);
}
