import type { KubeObject } from "../kubernetes/object";
import { isOperated } from "../kubernetes/operated";
import { Claim, StorageClass, Volume } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import { isWorkload } from "../kubernetes/workload";
import { classOf } from "./classes";
import { query, type Graph } from "../graph/graph";
import { claimsMountedBy } from "./mounts";
import { follow } from "../graph/references";
import { volumesOf } from "./volumes";

// These depend on every claim and workload, so a rule that used them would run again after each edit.

const allClaims = query((graph): readonly Claim[] =>
  [KEY.all("PersistentVolumeClaim"), KEY.workloads, KEY.operated]
    .flatMap((key) => graph.everywhere(key))
    .flatMap(claimsIn),
);

function claimsIn(object: KubeObject): readonly Claim[] {
  if (isOperated(object)) return object.claims;
  return isWorkload(object) ? object.ownClaims : object instanceof Claim ? [object] : [];
}

/** The claims and claim templates that get this class, by its name or as the default. */
export function claimsOfClass(graph: Graph, storageClass: StorageClass): Claim[] {
  const mayGet = ({ className }: Claim) => !className || className.text === storageClass.name;
  return allClaims(graph, graph).filter(
    (claim) => mayGet(claim) && classOf(graph, claim).definitions.includes(storageClass),
  );
}

function claimsOfVolume(graph: Graph, volume: Volume): Claim[] {
  return allClaims(graph, graph).filter((claim) => volumesOf(graph, claim).volumes.includes(volume));
}

/** The claims and claim templates that lead to or from an object. */
export function claimsAround(graph: Graph, object: KubeObject): readonly Claim[] {
  if (object instanceof StorageClass) return claimsOfClass(graph, object);
  if (object instanceof Volume) return claimsOfVolume(graph, object);
  if (object instanceof Claim) return [object];
  if (isOperated(object)) {
    const named = object.claimNames.flatMap(
      (name) => follow(graph, object, "PersistentVolumeClaim", Claim, name).matches,
    );
    return [...named, ...object.claims.filter(({ storage }) => !storage.isScratch)];
  }
  if (!isWorkload(object)) return [];
  return [...claimsMountedBy(graph, object).map(({ claim }) => claim), ...object.claimTemplates];
}
