import { relative } from "node:path/posix";
import { fileOf, placeOf } from "../../source/origin";
import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { neighbourhoodOf } from "../../graph/graph";
import { sourceOf } from "../../editor/locate";
import { releaseOf } from "./releases";

export function locate({ origin }: Value, home: string): { file: string; line: number } {
  return { file: relative(home, fileOf(origin)), line: origin.document.source.positionAt(origin.keyStart).line + 1 };
}

/** `shop/app.yaml:5` */
export function fileAndLine(value: Value, home: string): string {
  const { file, line } = locate(value, home);
  return `${file}:${line}`;
}

/** Whether a chart's template prints the object. */
export const isPrinted = ({ value: { origin } }: KubeObject): boolean =>
  origin.indirect === true || origin.printedAt !== undefined;

/** Where to edit to put an object in another namespace. */
export interface NamespaceSetting {
  /**
   * - `own`: the object's `metadata.namespace`.
   * - `absent`: the same, which has yet to be written.
   * - `shared`: a field that sets it for a whole build, such as a kustomization's `namespace`.
   * - `release`: wherever the chart is installed.
   */
  readonly kind: "own" | "absent" | "shared" | "release";
  readonly at: Value;
  /** Equal for the objects that one edit moves. */
  readonly id: string;
}

export function namespaceSettingOf(object: KubeObject): NamespaceSetting {
  const at = object.value.get("metadata", "namespace");
  if (isPrinted(object) && (!at || at.origin.indirect)) {
    const setting = releaseOf(object)?.namespace;
    if (setting && setting.string === object.namespace)
      return { kind: "shared", at: setting, id: placeOf(setting.origin) };
    return { kind: "release", at: at ?? object.heading, id: neighbourhoodOf(object.site) };
  }
  if (!at) return { kind: "absent", at: object.heading, id: sourceOf(object.value) };
  const isOwn = at.origin.document === object.heading.origin.document && !isPrinted(object);
  return { kind: isOwn ? "own" : "shared", at, id: placeOf(at.origin) };
}
