import { fileOf, firstWriterOf, type Origin } from "../../source/origin";
import type { SourceText } from "../../source/text";
import type { KubeObject } from "../../kubernetes/object";
import { buildOf } from "../../builds/build";
import type { Comparison } from "../matching/comparison";

/** The line that takes an object out of the manifests: its own, or else the first that changed in what built it. */
export function lineThatRemoves({ past, present }: Comparison, object: KubeObject): Origin {
  const build = buildOf(object);
  const versionsOf = (path: string) => [past, present].map(({ files }) => files.current(path)?.source);
  const isChanged = (path: string) => new Set(versionsOf(path).map((source) => source?.text)).size > 1;
  const own = firstWriterOf(object.value.origin);
  if (!build || (!own.indirect && isChanged(fileOf(own)))) return object.heading.origin;
  const paths = [...build.files].filter(([path]) => isChanged(path)).sort(([, a], [, b]) => a - b);
  // Of several edited lists, the one that named the object's file or folder.
  const steps = fileOf(own).split("/").slice(-3).reverse();
  const lines = paths.flatMap(([path]) => {
    const [old, next] = versionsOf(path);
    return old && next ? differingLines(old, next) : [];
  });
  const naming = steps.flatMap((step) => lines.filter(({ text }) => text.includes(step)));
  return (naming[0] ?? lines[0])?.at ?? object.heading.origin;
}

/** The lines that only one version has, those of the present first. */
function differingLines(old: SourceText, next: SourceText): { text: string; at: Origin }[] {
  const onlyIn = (source: SourceText, other: SourceText) => {
    const shared = new Set(other.text.split("\n").map((line) => line.trim()));
    const document = { source, start: 0, end: source.text.length };
    return Array.from(source.text.matchAll(/\S.*/g))
      .filter(([text]) => !shared.has(text.trim()))
      .map(({ 0: text, index: start }) => ({
        text,
        at: { document, start, keyStart: start, end: start + text.length },
      }));
  };
  return [...onlyIn(next, old), ...onlyIn(old, next)];
}
