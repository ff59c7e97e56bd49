import type { KubeObject } from "../kubernetes/object";
import { Claim, StorageClass, Volume } from "../kubernetes/storage";
import { KEY } from "../workspace/keys";
import type { Workspace } from "../workspace/workspace";
import { classOf } from "./classes";
import { query, type Graph } from "./graph";
import { claimsMountedBy, isWorkload } from "./mounts";
import { volumesOf } from "./volumes";

// These look at the whole workspace and note no dependency on it, so they are for requests and not for rules.

const allClaims = query((_, { index }: Workspace): readonly Claim[] =>
  [...index.everywhere(KEY.all("PersistentVolumeClaim")), ...index.everywhere(KEY.workloads)].flatMap((object) =>
    isWorkload(object) ? object.ownClaims : object instanceof Claim ? [object] : [],
  ),
);

/** The claims and claim templates that get this class, by its name or as the default. */
export function claimsOfClass(graph: Graph, storageClass: StorageClass): Claim[] {
  const mayGet = ({ className }: Claim) => !className || className.text === storageClass.name;
  return allClaims(graph, graph.workspace).filter(
    (claim) => mayGet(claim) && classOf(graph, claim).definitions.includes(storageClass),
  );
}

function claimsOfVolume(graph: Graph, volume: Volume): Claim[] {
  return allClaims(graph, graph.workspace).filter((claim) => volumesOf(graph, claim).volumes.includes(volume));
}

/** The claims and claim templates that lead to or from an object. */
export function claimsAround(graph: Graph, object: KubeObject): readonly Claim[] {
  if (object instanceof StorageClass) return claimsOfClass(graph, object);
  if (object instanceof Volume) return claimsOfVolume(graph, object);
  if (object instanceof Claim) return [object];
  if (!isWorkload(object)) return [];
  return [...claimsMountedBy(graph, object).map(({ claim }) => claim), ...object.claimTemplates];
}
