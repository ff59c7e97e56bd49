import { canonicalDigestOf } from "./inputs";

// What is not known stands in a string as one word, which YAML and helm take as it is. So it spoils only its own place.

export const UNKNOWN_WORDS = /\$\w+?__[\da-f]{8}/g;
const ONLY_UNKNOWN = new RegExp(`^${UNKNOWN_WORDS.source}$`);

/** The word is the same in two revisions if all that the value would be made from is. */
export function unknownWord(label: string, ...inputs: unknown[]): string {
  const name = label.replace(/[\W_]+/g, "_").replace(/^_|_$/g, "");
  return `$${/^[a-z]/i.test(name) ? name.slice(0, 40) : "unknown"}__${canonicalDigestOf([label, inputs]).slice(0, 8)}`;
}

export const isUnknownWord = (text: string): boolean => ONLY_UNKNOWN.test(text);

export const hasUnknownWord = (text: string): boolean => text.search(UNKNOWN_WORDS) !== -1;

/** For a message. */
export const withoutDigests = (text: string): string => text.replace(UNKNOWN_WORDS, (word) => word.slice(0, -10));
