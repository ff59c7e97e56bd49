import { isSample } from "../kubernetes/build-role";
import { couldBeEqual } from "../kubernetes/object";
import type { Claim, StorageClass, Volume } from "../kubernetes/storage";
import { classOf } from "./classes";
import { isCurrentVolume, liveVolumeOf } from "./live";
import { agreed, type Graph } from "../graph/graph";
import { hasNoProvisioner, volumesOf, writtenVolumesOf } from "./volumes";

/** A class that has no manifest, and that a storage chart makes of its values. */
type ReleasedClass = Pick<StorageClass, "title" | "reclaimPolicy">;

export interface Reclaim {
  /** Nothing where it is not known. */
  readonly policy: string | undefined;
  readonly deciders: readonly (Volume | StorageClass | ReleasedClass)[];
  /** It is what the class gives to new volumes. An older volume keeps the policy that it was made with. */
  readonly isOfClass: boolean;
}

/**
 * What deleting the claim does. The volume's policy decides: a class gives its own only to volumes that it provisions.
 * `name` picks one of a template's claims.
 */
export function reclaimOf(graph: Graph, claim: Claim, name?: string): Reclaim {
  const live = liveVolumeOf(graph, claim, name);
  if (live && (live.reclaimPolicy !== "Retain" || isCurrentVolume(graph, claim, live)))
    return { policy: live.reclaimPolicy, deciders: [live], isOfClass: false };
  const { volumes, isUnknown } = live ? writtenVolumesOf(graph, claim) : volumesOf(graph, claim);
  const isOfClass = volumes.length === 0 && !claim.volumeName && !hasNoProvisioner(graph, claim);
  const deciders: Reclaim["deciders"] = isOfClass ? classesOf(graph, claim) : volumes;
  return {
    policy: isUnknown ? undefined : agreed(deciders, ({ reclaimPolicy }) => reclaimPolicy),
    deciders,
    isOfClass,
  };
}

/** Each class that the claim may have got. One that its cluster may not have is no ground to call a deletion safe. */
function classesOf(graph: Graph, claim: Claim): Reclaim["deciders"] {
  const { name, definitions, isDefault, isAssumed, isUnknown } = classOf(graph, claim);
  const isByMarker = isDefault && graph.cluster(claim).facts.defaultStorageClass === undefined;
  const isSettled = isUnknown || definitions.some(({ site }) => site.isLive ?? !isByMarker);
  const releases = isSettled ? [] : graph.storageReleases();
  const released = releases
    .filter((build) => !isSample(build) && couldBeEqual(build.site.cluster, claim.site.cluster))
    .filter(({ site, owner }) => !isByMarker || owner !== undefined || site.cluster !== undefined)
    .flatMap(({ output }) => output.charts ?? [])
    .flatMap(({ classes = [], request }) =>
      classes
        .filter(
          (one) =>
            (isByMarker ? one.isDefault : one.name === name) && definitions.every((other) => other.name !== one.name),
        )
        .map((one) => ({ title: `class "${one.name}" of chart ${request.name}`, reclaimPolicy: one.reclaimPolicy })),
    );
  return isAssumed && released.length === 0 ? [] : [...definitions, ...released];
}
