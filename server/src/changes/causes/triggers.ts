import { fileOf, firstWriterOf, type Origin } from "../../source/origin";
import type { KubeObject } from "../../kubernetes/object";
import { buildOf } from "../../builds/build";
import type { Comparison } from "../matching/comparison";
import { changedLinesIn } from "./changed-lines";

/** The line that takes an object out of the manifests: its own, or else the first that changed in what built it. */
export function lineThatRemoves(comparison: Comparison, object: KubeObject): Origin {
  const { past, present } = comparison;
  const build = buildOf(object);
  const versionsOf = (path: string) => [past, present].map(({ files }) => files.current(path)?.source);
  const isChanged = (path: string) => new Set(versionsOf(path).map((source) => source?.text)).size > 1;
  const own = firstWriterOf(object.value.origin);
  if (!build || (!own.indirect && isChanged(fileOf(own)))) return object.heading.origin;
  const paths = [...build.files].filter(([path]) => isChanged(path)).sort(([, a], [, b]) => a - b);
  // Of several edited lists, the one that named the object's file or folder.
  const steps = fileOf(own).split("/").slice(-3).reverse();
  const lines = paths.flatMap(([path]) => (versionsOf(path).every(Boolean) ? changedLinesIn(comparison, path) : []));
  const naming = steps.flatMap((step) => lines.filter(({ text }) => text.includes(step)));
  return (naming[0] ?? lines[0])?.at ?? object.heading.origin;
}
