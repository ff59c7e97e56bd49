import { withoutCredentials } from "../source/credentials";

/** A line break would end a Markdown span, and other control characters cannot be seen. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, "\uFFFD");
}

export function markdownCode(text: string): string {
  const longestRun = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  const padding = longestRun > 0 || text === "" ? " " : "";
  return fence + padding + printable(withoutCredentials(text)) + padding + fence;
}

/** For the middle of a line. Bare addresses are broken up too, since many renderers link them. */
export function markdownText(text: string): string {
  return printable(withoutCredentials(text)).replace(/[\\`*_[\]<>&~$@|]|:(?=\/\/)|(?<=www)\./gi, "\\$&");
}

export function markdownLink(text: string, address: string | undefined): string {
  if (address === undefined) return markdownText(text);
  // An editor may spell a URI with characters that would end the link.
  const escaped = address
    .replace(/[\s<>\\]/g, encodeURIComponent)
    .replaceAll("(", "%28")
    .replaceAll(")", "%29");
  return `[${markdownText(text)}](${escaped})`;
}

/** Our own Markdown, for a reader that would show its marks. */
export function plainText(markdown: string): string {
  const marks = /\\(.)|(`+) ?(.*?) ?\2|\]\([^)]*\)|[[*_]/g;
  return markdown.replace(marks, (_mark, escaped?: string, _fence?: string, code?: string) => escaped ?? code ?? "");
}
