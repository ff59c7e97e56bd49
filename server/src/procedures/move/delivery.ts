import type { KubeObject } from "../../kubernetes/object";
import type { Controls } from "../../builds/controls";
import { controlsOf } from "../../builds/sources";
import { KEY } from "../../index/keys";
import type { Explorer } from "../../graph/explorer";
import { volumesOf } from "../../storage/volumes";
import { Lineage } from "../../changes/live/lineage";
import type { Group } from "./group";

/** The controllers that apply anything of a move, or apply those. The outermost comes first. `edited` has the edits. */
export function controllersOf(live: Explorer, edited: Explorer, { members, users }: Group): Controls[] {
  const lineage = new Lineage(live.revision);
  const claims = members.flatMap(({ claim }) => claim ?? []);
  const objects = [...claims, ...users, ...claims.flatMap((claim) => volumesOf(live, claim).volumes)];
  const ids = new Set(objects.flatMap(({ site: { build } }) => (build ? [...lineage.ancestorsOf(build.id)] : [])));
  // A build's id may change with the edits, so a controller is known by the command that names it.
  const nameOf = (controls: Controls | undefined) => controls?.resume[0]?.join(" ");
  const kept = new Set(edited.revision.buildSet.builds.map(({ recipe }) => nameOf(controlsOf(recipe.delivery))));
  return [...ids]
    .sort((a, b) => lineage.ancestorsOf(a).size - lineage.ancestorsOf(b).size)
    .flatMap((id) => lineage.build(id) ?? [])
    .flatMap(({ recipe }) => controlsOf(recipe.delivery) ?? [])
    .map((one) => (kept.has(nameOf(one)) ? { ...one, afterResuming: undefined } : { ...one, refresh: [], resume: [] }));
}

/** Several where clusters share the build that has this object. */
export function clustersOf(live: Explorer, object: KubeObject): string[] {
  const copies = live
    .everywhere(KEY.named(object.kind, object.name))
    .filter(({ site, namespace }) => site.folder === object.site.folder && namespace === object.namespace);
  return [...new Set(copies.flatMap(({ site }) => site.cluster ?? []))];
}
