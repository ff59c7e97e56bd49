import { difference, distinctBy } from "../source/collections";
import { BINDING_ANNOTATIONS, demandOf, isReservedFor, mismatches, type Criterion } from "../kubernetes/binding";
import type { KubeObject } from "../kubernetes/object";
import { isSimilarName } from "../kubernetes/similarity";
import { Claim, type Volume } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import { compareObjects } from "../index/object-index";
import { isWorkload } from "../kubernetes/workload";
import { classOf } from "./classes";
import { agreed, canSee, inOrder, isNeighbour, neighbourhoodOf, type Graph, type Holder } from "../graph/graph";
import { shared } from "../graph/shared";
import { freeVolumeFor, isVolume, volumesOf } from "./volumes";

/** Why a claim will not bind to a volume. */
export type Refusal = { readonly volume: Volume } & (
  | { readonly type: "mismatch"; readonly criteria: readonly [Criterion, ...Criterion[]] }
  | { readonly type: "reserved" }
  | { readonly type: "named"; readonly by: Claim }
);

/** For a claim that names its volume. */
export function refusalByNamedVolume(graph: Graph, claim: Claim): Refusal | undefined {
  const { volumes, pairing } = volumesOf(graph, claim);
  if (pairing !== "claim-names-volume") return undefined;
  const refusalBy = (volume: Volume): Refusal | undefined => {
    const isReserved = isReservedFor(volume, claim);
    // A claim and a volume that name each other bind unchecked.
    if (volume.claimRef) return isReserved === false ? { type: "reserved", volume } : undefined;
    const by = claimsNaming(graph, volume, claim).find((other) => compareObjects(other, claim) < 0);
    // So does a claim that is marked as bound already, as an exported one is.
    const isChecked = !claim.annotation(BINDING_ANNOTATIONS.completed);
    return (isChecked ? mismatchOf(graph, claim, volume) : undefined) ?? (by && { type: "named", volume, by });
  };
  return agreed(volumes, refusalBy, (refusal) => refusal?.type);
}

/** Whether this build or folder only offers storage, and has no claim of its own that its volumes could be for. */
export const isStore = (graph: Graph, { site }: Holder): boolean =>
  !site.isLive &&
  [KEY.all("PersistentVolumeClaim"), KEY.workloads].every(
    (key) => graph.unordered(key, neighbourhoodOf(site)).length === 0,
  );

/** Something in the store that has the nearest volumes of the claim's class, or else the class itself. */
export function storeOf(graph: Graph, claim: Claim): KubeObject | undefined {
  const { name, definitions } = classOf(graph, claim);
  if (!name) return undefined;
  const firstOf = (objects: readonly KubeObject[]) =>
    shared(
      graph,
      objects,
      () => "the first",
      () => inOrder([...objects]).slice(0, 1),
    );
  const [nearest = definitions[0]] = graph.nearestOf(claim.site.scopes, [KEY.volumeOfClass(name)], firstOf).matches;
  return nearest && isStore(graph, nearest) ? nearest : undefined;
}

/** For a claim that has to find a volume and finds none: the nearest miss among the volumes beside `place`. */
export function refusalByNeighbours(graph: Graph, claim: Claim, place: Holder = claim): Refusal | undefined {
  const { name } = classOf(graph, claim);
  const reserved = claim.name === undefined ? [] : graph.beside(KEY.reservedFor(claim.name), place).filter(isVolume);
  const { taken, nearestFree } = volumesBeside(graph, claim, name, place);
  const refusals = [...reserved, ...inOrder([...taken, ...nearestFree])].map((volume): Refusal | undefined => {
    if (volume.claimRef && isReservedFor(volume, claim) === false) return { type: "reserved", volume };
    const [by] = claimsNaming(graph, volume, claim);
    return by ? { type: "named", volume, by } : mismatchOf(graph, claim, volume);
  });
  if (!refusals.every((refusal) => refusal !== undefined)) return undefined;
  const distance = (refusal: Refusal) => (refusal.type === "mismatch" ? refusal.criteria.length : Infinity);
  return refusals.sort((a, b) => distance(a) - distance(b) || 0)[0];
}

/** The volumes of a class that some claim has taken, and of the others the one that comes nearest to fitting. */
function volumesBeside(graph: Graph, claim: Claim, className: string | undefined, place: Holder) {
  const scope = neighbourhoodOf(place.site);
  const ofClass = className === undefined ? [] : graph.unordered(KEY.volumeOfClass(className), scope);
  const ask = () => `beside ${scope} for ${demandOf(claim, className)} in ${neighbourhoodOf(claim.site)}`;
  return shared(graph, ofClass, ask, (own) => {
    const volumes = inOrder(ofClass.filter(isVolume).filter((volume) => isNeighbour(place, volume)));
    const taken = volumes.filter(
      ({ claimRef, name = "" }) => claimRef ?? own.beside(KEY.namesVolume(name), claim).length > 0,
    );
    const misses = (volume: Volume) => mismatches(claim, className, volume, "unnamed").length;
    const free = difference(volumes, taken).map((volume) => ({ volume, distance: misses(volume) }));
    const nearest = free.sort((a, b) => a.distance - b.distance).slice(0, 1);
    return { taken, nearestFree: nearest.map(({ volume }) => volume) };
  });
}

/** A volume beside `place` that only the name of its class keeps from the claim, and that no neighbour of the claim is meant to get. */
export function classMismatch(graph: Graph, claim: Claim, place: Holder = claim): Refusal | undefined {
  const scope = neighbourhoodOf(place.site);
  const { name } = classOf(graph, claim);
  const volumes = graph.unordered(KEY.all("PersistentVolume"), scope);
  if (volumes.length === 0) return undefined;
  const volume = shared(
    graph,
    volumes,
    () => `stray in ${scope} for ${demandOf(claim, name)} in ${neighbourhoodOf(claim.site)}`,
    (own) => {
      const claims = [KEY.all(claim.kind), KEY.workloads]
        .flatMap((key) => own.beside(key, claim))
        .flatMap((one) => (one instanceof Claim ? one : isWorkload(one) ? one.ownClaims : []));
      const wanted = new Set(claims.flatMap((one) => [one.name, one.volumeName?.text, classOf(own, one).name]));
      const isStray = (one: Volume) =>
        isNeighbour(place, one) &&
        // A store serves claims elsewhere too, so only a name like the claim's own shows whom a volume is for.
        (place === claim ? Boolean(one.className?.text) : isSimilarName(name ?? "", one.className?.text ?? "")) &&
        ![one.name, one.className?.text, one.claimRef?.get("name")?.text].some((text) => text && wanted.has(text)) &&
        mismatches(claim, name, one, "unnamed").join() === "class";
      return inOrder(volumes.filter(isVolume)).find(isStray);
    },
  );
  return volume && { type: "mismatch", volume, criteria: ["class"] };
}

/** The claims like this one, beside and before it, that between them take all the volumes that it could get. */
export function claimsAhead(graph: Graph, claim: Claim): readonly Claim[] {
  const { pairing, isUnknown } = volumesOf(graph, claim);
  if (pairing !== "unnamed" || isUnknown || claim.owner) return [];
  const scope = neighbourhoodOf(claim.site);
  const { name } = classOf(graph, claim);
  const claims = graph.unordered(KEY.all(claim.kind), scope);
  const demand = demandOf(claim, name);
  const { served, unserved } = shared(
    graph,
    claims,
    () => `queue in ${scope} for ${demand}`,
    (own) => {
      const key = KEY.volumeOfClass(name ?? "");
      const all = [...own.unordered(key, claim.site.scopes.at(-1) ?? ""), ...own.cluster(claim).live(key)];
      const free = all
        .filter(freeVolumeFor(claim, name))
        .filter((volume) => own.beside(KEY.namesVolume(volume.name ?? ""), claim).length === 0);
      const isAlike = (other: KubeObject): other is Claim =>
        other instanceof Claim &&
        isNeighbour(claim, other) &&
        demandOf(other, classOf(own, other).name) === demand &&
        volumesOf(own, other).pairing === "unnamed";
      // Of another app's volumes, nothing shows how many are left over. Namesakes are alternatives.
      const isClosed = free.length < claims.length && free.every((one) => isNeighbour(claim, one) || isStore(own, one));
      const queue = isClosed ? distinctBy(inOrder(claims.filter(isAlike)), (one) => one.name) : [];
      return { served: queue.slice(0, free.length), unserved: new Set(queue.slice(free.length)) };
    },
  );
  return unserved.has(claim) ? served : [];
}

function mismatchOf(graph: Graph, claim: Claim, volume: Volume): Refusal | undefined {
  const pairing = claim.volumeName ? "claim-names-volume" : volume.claimRef ? "volume-names-claim" : "unnamed";
  const [first, ...others] = mismatches(claim, classOf(graph, claim).name, volume, pairing);
  return first && { type: "mismatch", volume, criteria: [first, ...others] };
}

/** Other claims beside this one that name the volume. A namesake is an alternative, not a rival. */
function claimsNaming(graph: Graph, volume: Volume, claim: Claim): Claim[] {
  const isRival = (other: KubeObject): other is Claim =>
    other instanceof Claim && (other.name !== claim.name || !canSee(claim, other));
  return volume.name === undefined ? [] : graph.beside(KEY.namesVolume(volume.name), claim).filter(isRival);
}
