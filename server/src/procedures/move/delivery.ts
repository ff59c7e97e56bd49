import type { KubeObject } from "../../kubernetes/object";
import type { Controls } from "../../builds/controls";
import { controlsOf } from "../../builds/sources";
import { KEY } from "../../index/keys";
import type { Explorer } from "../../graph/explorer";
import { volumesOf } from "../../storage/volumes";
import { Lineage } from "../../changes/live/lineage";
import type { Group } from "./group";

/** The controllers that apply anything of a move, or apply those. The outermost comes first. */
export function controllersOf(live: Explorer, { members, users }: Group): Controls[] {
  const lineage = new Lineage(live.revision);
  const claims = members.flatMap(({ claim }) => claim ?? []);
  const objects = [...claims, ...users, ...claims.flatMap((claim) => volumesOf(live, claim).volumes)];
  const ids = new Set(objects.flatMap(({ site: { build } }) => (build ? [...lineage.ancestorsOf(build.id)] : [])));
  return [...ids]
    .sort((a, b) => lineage.ancestorsOf(a).size - lineage.ancestorsOf(b).size)
    .flatMap((id) => lineage.build(id) ?? [])
    .flatMap(({ recipe }) => controlsOf(recipe.delivery) ?? []);
}

/** Several where clusters share the build that has this object. */
export function clustersOf(live: Explorer, object: KubeObject): string[] {
  const copies = live
    .everywhere(KEY.named(object.kind, object.name))
    .filter(({ site, namespace }) => site.folder === object.site.folder && namespace === object.namespace);
  return [...new Set(copies.flatMap(({ site }) => site.cluster ?? []))];
}
