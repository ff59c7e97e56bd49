import type { Span } from "../source/text";
import type { SkipCause, Skipped } from "../files/skipped";
import type { RenderedBuild } from "../builds/build";
import type { Revision } from "../index/revision";
import { toolOf } from "../builds/sources";

/** Something that was not read, on the line that names it. */
export interface Unread {
  readonly cause: SkipCause;
  readonly reason: string;
  readonly at: Span;
}

/**
 * The releases that were not rendered, and the files that a build lists in vain. A build stays the same object until it changes, so
 * with `known` an edit sends nothing again for the others.
 */
export function unreadIn(revision: Revision, known: WeakMap<RenderedBuild, readonly Unread[]>): Unread[] {
  return revision.buildSet.builds.flatMap((build) => {
    if (build.output.skipped.length === 0 || build.role === "chart-trial") return [];
    const unread = known.get(build) ?? shownOf(build).flatMap((skipped) => placed(skipped, revision));
    known.set(build, unread);
    return unread;
  });
}

function shownOf({ recipe, role, coverage, output }: RenderedBuild): readonly Skipped[] {
  const isRelease =
    role === "unread" ? toolOf(recipe.delivery).upgradesRelease : role !== "manifests" && role !== "script";
  return output.skipped.filter(
    ({ cause }) => cause === "missing-file" || cause === "outside-repository" || (isRelease && coverage === "unread"),
  );
}

function placed({ cause, reason, file, line = 1 }: Skipped, { files }: Revision): Unread | [] {
  // A file inside a packed chart has no line to open.
  const source = files.holds(file) && !file.endsWith(".tgz") ? files.current(file)?.source : undefined;
  if (!source) return [];
  const start = source.lineStart(line - 1);
  const text = source.line(line - 1);
  return {
    cause,
    reason,
    at: { source, start: start + Math.max(0, text.search(/\S/)), end: start + text.trimEnd().length },
  };
}
