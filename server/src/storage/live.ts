import { withoutOrdinal } from "../kubernetes/binding";
import type { KubeObject } from "../kubernetes/object";
import { Claim, Volume } from "../kubernetes/storage";
import type { LiveCluster } from "../live/live-cluster";
import { KEY } from "../index/keys";
import { canSee, type Graph, type Holder } from "../graph/graph";

// What the snapshot says of the manifests' objects.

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

/** What the claim has in the cluster, or else what its manifest asks for. */
export function realSizeOf(graph: Graph, claim: Claim, name: string): string | undefined {
  const live = liveClaimOf(graph, claim, name);
  return (live?.value.get("status", "capacity", "storage") ?? live?.size ?? claim.size)?.text;
}

/** Whether the cluster is certain not to have a claim, nor another of its StatefulSet's. */
export function isAbsent(graph: Graph, claim: Claim, name: string): boolean {
  const snapshot = snapshotFor(graph, claim);
  const holder = claim.owner ?? claim;
  // Overlays that go to no known cluster may be several environments.
  const hasTwins = holder.site.cluster === undefined && graph.everywhere(KEY.copies(holder)).length > 1;
  const isNamed = [claim, holder].every(({ name: own, nameValue }) => own !== undefined && !nameValue?.origin.isMadeUp);
  if (!snapshot?.listsEveryClaim || hasTwins || !isNamed) return false;
  const stemOf = (text = "") => (claim.owner ? withoutOrdinal(text) : text);
  const isIt = (other: { name?: string; namespace?: string } | undefined) =>
    other !== undefined &&
    stemOf(other.name) === stemOf(name) &&
    [undefined, other.namespace].includes(claim.namespace);
  return (
    !snapshot.claims.all.some(isIt) && !snapshot.volumes.all.some((one) => one.phase === "Bound" && isIt(one.claim))
  );
}
