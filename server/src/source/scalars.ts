import type { Primitive } from "./value";

const spellings = (words: string[], value: Primitive) =>
  words.flatMap((word) =>
    [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)].map((text) => [text, value] as const),
  );

const WORDS = new Map<string, Primitive>([
  ...spellings(["y", "yes", "on", "true"], true),
  ...spellings(["n", "no", "off", "false"], false),
  ...spellings(["", "~", "null"], null),
]);

const LONGEST_WORD = "false".length;
const OCTAL = /^([-+]?)0o?([0-7]+)$/;
const NUMBER = /^(?:0x[\da-f]+|0b[01]+|[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?)$/i;

/** What kubectl makes of an unquoted scalar. It reads YAML 1.1, so `yes` is a boolean and `0644` is octal. */
export function resolvePlain(text: string): Primitive {
  const word = text.length <= LONGEST_WORD ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (text.charAt(0) > "9" || !/^[-+.\d]/.test(text)) return text;
  const digits = text.replaceAll("_", "");
  const octal = OCTAL.exec(digits);
  if (octal) return parseInt(octal.slice(1).join(""), 8);
  return NUMBER.test(digits) ? Number(digits) : text;
}

/** An unquoted key. */
export const plainKey = (text: string): string => String(resolvePlain(text));

/** Whether a path or an image can go unquoted where `old` does. Only an old colon shows that a colon is read there. */
export function isPlainInPlaceOf(old: string, text: string): boolean {
  const isShapedSo = /^(?:\/|[a-z]|[\w.-]+@)(?:[\w./-]|[:@]\w)*$/i.test(text) && resolvePlain(text) === text;
  return isShapedSo && (old.includes(":") || !text.includes(":"));
}

/** Whether every YAML reader takes `text`, unquoted, for that very string, in block and flow style alike. */
export function isSafePlain(text: string): boolean {
  return /^(?:\.\.?\/)*\w[\w./%-]*$/.test(text) && resolvePlain(text) === text && !/^\d{4}-\d\d?-\d\d?/.test(text);
}
