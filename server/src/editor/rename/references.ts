import { fileOf, placeOf } from "../../source/origin";
import type { KubeObject } from "../../kubernetes/object";
import type { Explorer } from "../../graph/explorer";
import { linksOf, type Link } from "../links";
import type { Renaming } from ".";
import { CannotRename } from "./refusal";

/** An object of one build, on both sides of a rename. */
export interface Pair {
  readonly before: KubeObject;
  readonly after: KubeObject;
}

/**
 * Throws if a reference gets the new name in a build where it means something that keeps the old one. A base's text is
 * a reference in each of its overlays, and each may have its own claim.
 */
export function checkReferences(graph: Explorer, { places, name }: Renaming, pairs: readonly Pair[]): void {
  const isFollowing = (link: Link) => link.follow(graph).some(({ at }) => places.has(placeOf(at.origin)));
  for (const { before, after } of pairs) {
    const edited = linksOf(after);
    const stranded = linksOf(before).find(
      (link, index) => link.at.text !== edited[index]?.at.text && !isFollowing(link),
    );
    if (!stranded) continue;
    const [meant] = stranded.follow(graph);
    const where = meant ? `in ${graph.label(fileOf(meant.at.origin))}` : "that is not in the manifests";
    const build = before.site.build ? ` in ${before.site.build.label}` : "";
    throw new CannotRename(
      `The new name would break ${before.title}${build}. It shares the reference in ` +
        `${graph.label(fileOf(stranded.at.origin))}, and there "${name}" means a ${stranded.sort} ${where}, which keeps its name.`,
    );
  }
}
