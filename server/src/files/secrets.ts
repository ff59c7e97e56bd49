import { maskCredentials } from "../source/credentials";
import type { Origin } from "../source/origin";
import type { SourceText } from "../source/text";
import { ManifestFile } from "./manifest-file";

/** Where a file's Secrets have their values. */
function secretValuesIn(source: SourceText): readonly Origin[] {
  return (source.text.includes("Secret") ? new ManifestFile(source).resources : [])
    .filter(({ kind }) => kind === "Secret")
    .flatMap(({ value }) => ["data", "stringData"].flatMap((key) => [...(value.get(key)?.entries.values() ?? [])]))
    .map(({ origin }) => origin);
}

export const isInSecret = ({ document, start }: Origin): boolean =>
  document.source.derive(secretValuesIn).some((value) => value.start <= start && start < value.end);

/** The value of a key such as `rootPassword`, unless it is empty or a template. */
const PASSWORD =
  /(?<=(?:password|token|(?:secret|api|access)_?key)["']?: {0,8})(?:"[^"{$]+"|'[^'{$]+'|[^\s"'{$,}][^\s,}]*)/gi;

/** A line to quote in output, with stars in place of a Secret's values, a password and a URL's credentials. */
export function quotableLine(source: SourceText, number: number): string {
  const offset = source.lineStart(number);
  let line = maskCredentials(source.line(number)).replace(PASSWORD, ({ length }) => "*".repeat(length));
  for (const { start, end } of source.derive(secretValuesIn)) {
    const from = Math.max(0, start - offset);
    const to = Math.min(line.length, end - offset);
    if (from < to) line = line.slice(0, from) + line.slice(from, to).replace(/\S/g, "*") + line.slice(to);
  }
  return line;
}
