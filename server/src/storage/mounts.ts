import type { Value } from "../source/value";
import { withoutOrdinal } from "../kubernetes/binding";
import type { KubeObject } from "../kubernetes/object";
import type { PodVolume } from "../kubernetes/pod-volume";
import { Claim } from "../kubernetes/storage";
import { isWorkload, Workload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import { attachesToOneNode, backendOf } from "./backend";
import { agreed, canSee, isNeighbour, query, type Graph, type Holder } from "../graph/graph";
import { follow, referrersOf, type Resolution } from "../graph/references";
import { shared } from "../graph/shared";

/** A pod volume that names a claim. All the workload's pods share that claim. */
export interface Mount extends Resolution<Claim> {
  readonly workload: Workload;
  readonly volume: PodVolume;
  readonly claimName: Value;
  /** The claim, where there is one or its rivals agree. */
  readonly claim: Claim | undefined;
}

export type ResolvedMount = Mount & { readonly claim: Claim };

export const mountsOf = query((graph, workload: Workload): readonly Mount[] =>
  workload.volumes.flatMap((volume) => {
    const { claimName } = volume;
    if (!claimName) return [];
    const { matches, isUnknown } = follow(graph, workload, "PersistentVolumeClaim", Claim, claimName);
    const claim =
      matches.length > 1
        ? shared(
            graph,
            matches,
            () => "agreed",
            (own) => agreedClaim(own, matches),
          )
        : matches[0];
    return [{ matches, isUnknown, workload, volume, claimName, claim }];
  }),
);

function agreedClaim(graph: Graph, rivals: readonly Claim[]): Claim | undefined {
  const essence = (claim: Claim) =>
    [claim.accessModes, claim.volumeMode, backendOf(graph, claim)?.kind, attachesToOneNode(graph, claim)].join();
  return agreed(rivals, (rival) => rival, essence);
}

/** One mount for each claim that is known. */
export const claimsMountedBy = query((graph, workload: Workload): readonly ResolvedMount[] => {
  const resolved = mountsOf(graph, workload).filter((mount): mount is ResolvedMount => mount.claim !== undefined);
  return resolved.filter((mount, index) => resolved.findIndex((other) => other.claim === mount.claim) === index);
});

/** The disks that attach to one node, and that the workload's pods wait for. */
export const awaitedDisksOf = (graph: Graph, workload: Workload): ResolvedMount[] =>
  claimsMountedBy(graph, workload).filter(
    ({ claim }) =>
      attachesToOneNode(graph, claim) &&
      mountsOf(graph, workload).some((one) => one.claim === claim && !workload.leavesUnmounted(one.volume.name)),
  );

/** The claims that shape where the workload's pods can run: those it mounts, and those each pod gets for itself. */
export function claimsOf(graph: Graph, workload: Workload): Claim[] {
  return [...claimsMountedBy(graph, workload).map(({ claim }) => claim), ...workload.ownClaims];
}

/** Who mounts a claim. A reference that is as near to a rival in another folder is not known to mean this one. */
export const usersOf = query((graph, claim: Claim): readonly ResolvedMount[] => {
  if (claim.owner || claim.name === undefined) return [];
  return referrersOf(graph, claim, KEY.mounts(claim.name), "uncontested").flatMap(({ holder, matches }) => {
    if (!isWorkload(holder) || !matches.every((match) => isNeighbour(claim, match))) return [];
    // Among rivals, the first speaks for all, and only if they agree.
    const mounts = matches.length > 1 ? mountsOf(graph, holder) : mountsOf(graph.aside(), holder);
    return mounts.find((one): one is ResolvedMount => one.claim === claim) ?? [];
  });
});

/** The claim templates that make a claim of this name. */
export function templatesBehind(graph: Graph, holder: Holder, claimName: string): Claim[] {
  const prefix = withoutOrdinal(claimName);
  if (prefix === undefined) return [];
  const isVisibleSet = (object: KubeObject): object is Workload => isWorkload(object) && canSee(holder, object);
  const { matches } = graph.nearest(holder.site.scopes, [KEY.generates(prefix)], isVisibleSet);
  return matches.flatMap((set) =>
    set.claimTemplates.filter(({ name }) => `${name ?? ""}-${set.name ?? ""}` === prefix),
  );
}
