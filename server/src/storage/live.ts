import { withoutOrdinal } from "../kubernetes/binding";
import type { KubeObject } from "../kubernetes/object";
import { Claim, Volume } from "../kubernetes/storage";
import type { LiveCluster } from "../live/live-cluster";
import { KEY } from "../index/keys";
import { copiesInOtherOverlays, hasTwin } from "../graph/environments";
import { canSee, type Graph, type Holder } from "../graph/graph";
import { buildOf } from "../builds/build";

// What the snapshot says of the manifests' objects. A danger that it shows always counts. What would excuse one counts only where
// the snapshot is surely of that object.

/** Nothing where it may be of another cluster. One snapshot for all tells of their nodes and classes, but not of their claims. */
export function snapshotFor(graph: Graph, holder: Holder): LiveCluster | undefined {
  const { snapshot, hasOwnSnapshot } = graph.cluster(holder);
  return snapshot && (hasOwnSnapshot || graph.clusterNames.length <= 1) ? snapshot : undefined;
}

/** The one live object of a name. */
export function liveNamed(
  graph: Graph,
  holder: Holder,
  kind: string,
  name: string | undefined,
): KubeObject | undefined {
  const namesakes = snapshotFor(graph, holder) ? graph.cluster(holder).live(KEY.named(kind, name)) : [];
  const [live, other] = namesakes.filter((object) => canSee(holder, object));
  return other ? undefined : live;
}

/** A template stands for many, so `name` says which. */
export function liveClaimOf(
  graph: Graph,
  claim: Claim,
  name = claim.owner ? undefined : claim.name,
): Claim | undefined {
  const live = claim.site.isLive ? claim : liveNamed(graph, claim, claim.kind, name);
  return live instanceof Claim ? live : undefined;
}

export function liveVolumeOf(graph: Graph, claim: Claim, claimName?: string): Volume | undefined {
  const name = liveClaimOf(graph, claim, claimName)?.volumeName?.string;
  if (name === undefined || (claim.volumeName && claim.volumeName.string !== name)) return undefined;
  const [volume] = graph.cluster(claim).live(KEY.named("PersistentVolume", name));
  return volume instanceof Volume ? volume : undefined;
}

/** Whether the live object of its name is this one, and not that of another environment. */
export const isIdentified = (graph: Graph, object: KubeObject): boolean =>
  graph.cluster(object).hasOwnSnapshot || !hasTwin(graph, object);

/** Whether a live volume can be relied on to be the claim's, and to stay as it is. */
export function isCurrentVolume(graph: Graph, claim: Claim, volume: Volume): boolean {
  const isMadeAgain =
    claim.className?.string !== undefined && claim.className.string !== (volume.className?.text ?? "");
  // The next sync puts the manifest's policy back.
  const isOverridden = graph
    .everywhere(KEY.named(volume.kind, volume.name))
    .some((one) => one instanceof Volume && canSee(claim, one) && one.reclaimPolicy !== volume.reclaimPolicy);
  return isIdentified(graph, claim.owner ?? claim) && !isMadeAgain && !isOverridden;
}

/** The snapshot's claims in a holder's namespace. */
export const liveClaimsBeside = (graph: Graph, holder: Holder): Claim[] =>
  (snapshotFor(graph, holder) ? graph.cluster(holder).live(KEY.all("PersistentVolumeClaim")) : []).filter(
    (one): one is Claim => one instanceof Claim && canSee(holder, one),
  );

/** What the claim has in the cluster, or else what its manifest asks for. */
export function realSizeOf(graph: Graph, claim: Claim, name: string): string | undefined {
  const live = liveClaimOf(graph, claim, name);
  return (live?.value.get("status", "capacity", "storage") ?? live?.size ?? claim.size)?.text;
}

/** Whether the cluster is certain not to have a claim, nor another of its StatefulSet's. */
export function isAbsent(graph: Graph, claim: Claim, name: string): boolean {
  const snapshot = snapshotFor(graph, claim);
  const holder = claim.owner ?? claim;
  const isNamed = [claim, holder].every(({ name: own, nameValue }) => own !== undefined && !nameValue?.origin.isMadeUp);
  if (!snapshot?.listsEveryClaim || !isNamed || mayGoElsewhere(graph, holder)) return false;
  const stemOf = (text = "") => (claim.owner ? withoutOrdinal(text) : text);
  const isIt = (other: { name?: string; namespace?: string } | undefined) =>
    other !== undefined &&
    stemOf(other.name) === stemOf(name) &&
    [undefined, other.namespace].includes(claim.namespace);
  return (
    !snapshot.claims.all.some(isIt) && !snapshot.volumes.all.some((one) => one.phase === "Bound" && isIt(one.claim))
  );
}

function mayGoElsewhere(graph: Graph, holder: KubeObject): boolean {
  if (holder.site.cluster !== undefined) return false;
  const isOverlay = !buildOf(holder)?.owner && copiesInOtherOverlays(graph, holder).length > 0;
  return isOverlay || hasTwin(graph, holder) || graph.incompleteBuilds().some(({ recipe }) => recipe.standsForSeveral);
}
