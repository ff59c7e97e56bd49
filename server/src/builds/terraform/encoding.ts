import { parseEmbedded, splitEmbedded } from "../../source/documents";
import { hasContent, parseDocument, type Parsed } from "../../source/parse";
import { Mapping, Scalar, Sequence, type Value } from "../../source/value";
import { formOf, sorted } from "./values";

/** As `jsonencode` writes it. */
export function jsonOf(value: Value): string {
  if (value instanceof Sequence) return `[${value.items.map(jsonOf).join()}]`;
  if (value instanceof Mapping)
    return `{${sorted(value.entries)
      .map(([key, item]) => `${jsonOf(new Scalar(item.origin, key))}:${jsonOf(item)}`)
      .join()}}`;
  return JSON.stringify(value).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
}

/** Laid out as `yamlencode` does it, except that a string always stays on one line. */
export const yamlOf = (value: Value): string => `${linesOf(value).join("\n")}\n`;

function linesOf(value: Value): string[] {
  if (value.items.length > 0)
    return value.items.flatMap((item) => linesOf(item).map((line, index) => (index === 0 ? "- " : "  ") + line));
  if (value.entries.size === 0) return [JSON.stringify(value)];
  return sorted(value.entries).flatMap(([key, item]) => {
    const head = `${JSON.stringify(key)}:`;
    if (item.items.length + item.entries.size === 0) return `${head} ${JSON.stringify(item)}`;
    return [head, ...linesOf(item).map((line) => (item instanceof Mapping ? `  ${line}` : line))];
  });
}

/** The YAML in a string, each value at the place where it was written. */
export function documentsIn(text: Value): Parsed[] {
  const form = formOf(text);
  if (form?.type === "encoded") return [{ value: form.data }];
  return (form?.type === "template" ? splitEmbedded(form.body).map(parseDocument) : parseEmbedded(text)).filter(
    hasContent,
  );
}
