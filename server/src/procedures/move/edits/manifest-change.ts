import type { Edit } from "../../../source/edit/edit";
import { fileOf } from "../../../source/origin";
import type { Value } from "../../../source/value";
import type { KubeObject } from "../../../kubernetes/object";
import { isWithin } from "../../../files/paths";
import { isPrinted } from "../places";

/** `edits` do what the words ask. There are none where that takes a person. */
export type ManifestChange = readonly [at: Value, words: string, edits?: readonly Edit[]];

/** The overlays that share a base may lie outside the paths that were read. */
export function cautionFor(object: KubeObject, { origin }: Value): string {
  const { build, folder } = object.site;
  if (!build?.files.has(fileOf(origin)) || isWithin(fileOf(origin), folder) || isPrinted(object)) return "";
  return `. If other overlays use this file, make the change in ${build.label} instead`;
}
