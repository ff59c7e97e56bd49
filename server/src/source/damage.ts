/** What a merge, an editor or a paste has done to a text, where a parser would name only the effect. */
export function damageIn(text: string): string | undefined {
  if (/^(<{7}|>{7}) /m.test(text)) return "an unresolved merge conflict";
  if (/\r(?!\n)/.test(text)) return "lines end in a bare carriage return; save the file with LF or CRLF";
  if (/^(?: *|[ \w./-]+:)\u00a0/m.test(text)) return "a no-break space (U+00A0) stands where a space should";
  return undefined;
}
