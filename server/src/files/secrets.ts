import { maskCredentials } from "../source/credentials";
import type { Origin } from "../source/origin";
import type { SourceText } from "../source/text";
import { ManifestFile } from "./manifest-file";

const known = new WeakMap<SourceText, readonly Origin[]>();

/** Where a file's Secrets have their values. */
function secretValuesIn(source: SourceText): readonly Origin[] {
  let origins = known.get(source);
  if (!origins) {
    const resources = source.text.includes("Secret") ? new ManifestFile(source).resources : [];
    origins = resources
      .filter(({ kind }) => kind === "Secret")
      .flatMap(({ value }) => ["data", "stringData"].flatMap((key) => [...(value.get(key)?.entries.values() ?? [])]))
      .map(({ origin }) => origin);
    known.set(source, origins);
  }
  return origins;
}

export const isInSecret = ({ document, start }: Origin): boolean =>
  secretValuesIn(document.source).some((value) => value.start <= start && start < value.end);

/** A line to quote in output, with stars in place of a Secret's values and a URL's credentials. */
export function quotableLine(source: SourceText, number: number): string {
  const offset = source.lineStart(number);
  let line = maskCredentials(source.line(number));
  for (const { start, end } of secretValuesIn(source)) {
    const from = Math.max(0, start - offset);
    const to = Math.min(line.length, end - offset);
    if (from < to) line = line.slice(0, from) + line.slice(from, to).replace(/\S/g, "*") + line.slice(to);
  }
  return line;
}
