import valid from "semver/functions/valid";
import maxSatisfying from "semver/ranges/max-satisfying";

/** The highest of the tags that a range takes, as Flux and Argo CD choose it. */
export function highestTag(tags: readonly string[], range: string): string | undefined {
  const versions = tags.filter((tag) => valid(tag, { loose: true }) !== null);
  return maxSatisfying(versions, range.replaceAll(",", " "), { loose: true }) ?? undefined;
}

export const isExactVersion = (range: string): boolean => valid(range, { loose: true }) !== null;

export const isCommitId = (name: string): boolean => /^[\da-f]{7,64}$/i.test(name);
