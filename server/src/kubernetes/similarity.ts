import { distance } from "fastest-levenshtein";

/** Within two edits, unless the words are so short that two edits make another word. */
export function isNearMiss(a: string, b: string): boolean {
  if (a === b || Math.abs(a.length - b.length) > 2) return false;
  const edits = distance(a, b);
  return edits <= 2 && 2 * edits <= Math.max(a.length, b.length);
}

const CONTRASTS = /\d+|(?<=[-\d])[a-f]$|ssd|hdd|rwo|rwx|rox|xfs|zfs|nfs|efs|ebs|rbd|lrs|zrs|grs/g;

/** A near miss that is not a deliberate variant, as `gp2` is of `gp3`, `zone-a` of `zone-b` and `fast-hdd` of `fast-ssd`. */
export function isTypo(a: string, b: string): boolean {
  const [marksA, marksB] = [a, b].map((text) => text.match(CONTRASTS) ?? []);
  const digitsOf = (text: string) => text.replace(/\D/g, "");
  const isVariant = marksA?.length === marksB?.length && marksA?.join() !== marksB?.join();
  return isNearMiss(a, b) && digitsOf(a) === digitsOf(b) && !isVariant;
}

/** A near miss, or the same name with a dashed suffix. */
export function isSimilarName(a: string, b: string): boolean {
  return isNearMiss(a, b) || a.startsWith(`${b}-`) || b.startsWith(`${a}-`);
}

/** The word that a slip most likely stands for. */
export function meantBy(slip: string, words: readonly string[]): string | undefined {
  const plain = (word: string) => word.toLowerCase().replace(/[-_ ]/g, "");
  const similar = words.filter((word) => isSimilarName(slip, word) || plain(slip) === plain(word));
  return closestTo(slip, similar, (word) => word);
}

export function closestTo<T>(name: string, candidates: readonly T[], nameOf: (candidate: T) => string): T | undefined {
  return candidates.toSorted((a, b) => distance(name, nameOf(a)) - distance(name, nameOf(b)))[0];
}
