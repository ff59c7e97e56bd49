import { countOf } from "../../source/wording";
import type { KubeObject } from "../../kubernetes/object";
import { Operated } from "../../kubernetes/operated";
import { Claim, StorageClass, Volume } from "../../kubernetes/storage";
import { Workload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import { compareObjects } from "../../index/object-index";
import type { Revision } from "../../index/revision";
import { adoptersOf } from "../../storage/adoption";
import { claimsAround } from "../../storage/claims";
import type { Explorer } from "../../graph/explorer";
import { neighbourhoodOf } from "../../graph/graph";
import { usersOf } from "../../storage/mounts";
import { operatedUsersOf } from "../../storage/operators";
import { objectsAt, objectsFrom, writersIn, type Cursor } from "../locate";
import type { MapScope } from "./model";
import { isSample } from "../../kubernetes/build-role";

/** A workspace with more storage objects than this opens on the current one. */
const SMALL = 40;

function isOnMap(object: KubeObject): boolean {
  if (object instanceof Workload) return object.ownClaims.length > 0 || object.volumes.some((one) => one.claimName);
  if (object instanceof Operated)
    return object.claimNames.length > 0 || object.claims.some(({ storage }) => !storage.isScratch);
  return object instanceof Claim || object instanceof Volume || object instanceof StorageClass;
}

const KEYS = [
  KEY.workloads,
  KEY.operated,
  KEY.all("PersistentVolumeClaim"),
  KEY.all("PersistentVolume"),
  KEY.all("StorageClass"),
];

/** Every claim, volume and class, and the workloads that use any. */
export function storageObjectsOf({ index }: Revision, accept: (object: KubeObject) => boolean): KubeObject[] {
  return KEYS.flatMap((key) =>
    index
      .everywhere(key)
      .filter((object) => isOnMap(object) && accept(object))
      .sort(compareObjects),
  );
}

/** To be said with the map, so that an app which is missing is not taken to have no storage. */
export function blindSpotOf(
  { buildSet }: Revision,
  covers: (folder: string) => boolean = () => true,
): string | undefined {
  const { length } = buildSet.builds.filter((one) => one.partial && !isSample(one) && covers(one.site.folder));
  return length > 0 ? `${countOf(length, "build")} could not be read in full, so apps may be missing` : undefined;
}

export function defaultScope({ index }: Revision, cursor: Cursor | undefined): MapScope {
  return cursor && KEYS.flatMap((key) => index.everywhere(key).filter(isOnMap)).length > SMALL ? "object" : "workspace";
}

export function selectObjects(graph: Explorer, scope: MapScope, cursor?: Cursor): KubeObject[] {
  const { revision } = graph;
  if (scope !== "object") return storageObjectsOf(revision, scopeTest(revision, scope, cursor));
  return (cursor ? currentObjects(revision, cursor) : []).flatMap((object) => neighboursOf(graph, object));
}

/** Whether a scope covers the place of an object, which may be one of the git revision. */
export function scopeTest(revision: Revision, scope: MapScope, cursor?: Cursor): (object: KubeObject) => boolean {
  const beside = cursor && scope === "build" ? objectsFrom(revision, cursor.path) : [];
  const places = new Set(beside.map(({ site }) => neighbourhoodOf(site)));
  return ({ site }) => scope === "workspace" || places.has(neighbourhoodOf(site));
}

/** The object at the cursor, or else those of its file, or else those of the builds that read the file. */
function currentObjects(revision: Revision, cursor: Cursor): KubeObject[] {
  const all = objectsFrom(revision, cursor.path).filter(isOnMap);
  const own = all.filter(({ value }) => writersIn(revision, value, cursor.path).length > 0);
  return [objectsAt(revision, cursor).filter(isOnMap), own].find(({ length }) => length > 0) ?? all;
}

/** The object, the claims that lead to or from it, and all who mount those. */
function neighboursOf(graph: Explorer, object: KubeObject): KubeObject[] {
  const users = claimsAround(graph, object).flatMap((claim) => [
    ...(claim.owner
      ? [claim.owner]
      : [...usersOf(graph, claim), ...adoptersOf(graph, claim)].map(({ workload }) => workload)),
    ...operatedUsersOf(graph, claim).map(({ resource }) => resource),
    claim,
  ]);
  return [object, ...users];
}
