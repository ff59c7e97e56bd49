import type { Unreadable } from "../source/parse";
import type { SourceText, Span } from "../source/text";
import { isManifestPath } from "../config/discovery";
import { isKustomizationPath } from "../files/paths";
import { OF_A_CHART, type SkipCause, type Skipped } from "../files/skipped";
import type { RenderedBuild } from "../builds/build";
import { CURED_BY_REMOTES } from "../builds/checkout-uses";
import type { Revision } from "../index/revision";
import { toolOf } from "../builds/sources";
import type { Fetched } from "../host/fetch";

/** Something that was not read, on the line that names it. */
export interface Unread {
  /** An editor offers to fetch for `chart-not-fetched`, which is no use for `chart-not-fetchable`. */
  readonly cause: SkipCause | "chart-not-fetchable";
  readonly reason: string;
  readonly at: Span;
}

/** What the editor is told was not read. A notice stays the same object until it changes, so an edit sends no other again. */
export class Notices {
  private ofBuilds = new WeakMap<RenderedBuild, readonly Unread[]>();
  private readonly ofErrors = new WeakMap<Unreadable, Unread>();
  /** By its place in the cache, why the last attempt to fetch something failed. */
  private readonly failures = new Map<string, string>();

  noteFetched({ wanted, failure }: Fetched): void {
    if (failure === undefined) this.failures.delete(wanted.path);
    else this.failures.set(wanted.path, failure);
    this.ofBuilds = new WeakMap();
  }

  /** The releases that were not rendered, and the files that a build lists in vain. */
  ofBuildsIn(revision: Revision): Unread[] {
    return revision.buildSet.builds.flatMap((build) => {
      if (build.output.skipped.length === 0 || build.role === "chart-trial") return [];
      const unread = this.ofBuilds.get(build) ?? shownOf(build).flatMap((one) => this.notice(revision, build, one));
      this.ofBuilds.set(build, unread);
      return unread;
    });
  }

  /** The manifests, kustomizations and patches that do not parse. */
  ofBrokenFilesIn(revision: Revision): Unread[] {
    return [...new Set(errorsIn(revision))].flatMap((error) => {
      const { source, start } = error.at;
      if (isTemplate(documentAround(source.text, start))) return [];
      const notice = this.ofErrors.get(error) ?? {
        cause: "invalid-manifest",
        reason: `This cannot be read, so it is not checked: ${error.reason}`,
        at: lineOf(source, source.positionAt(start).line),
      };
      this.ofErrors.set(error, notice);
      return notice;
    });
  }

  private notice(
    { files }: Revision,
    build: RenderedBuild,
    { cause, reason, file, line = 1, awaits }: Skipped,
  ): Unread | [] {
    // A file inside a packed chart has no line to open.
    const source = files.holds(file) && !file.endsWith(".tgz") ? files.current(file)?.source : undefined;
    if (!source) return [];
    const remotes = CURED_BY_REMOTES.includes(cause) ? build.checkoutUses.flatMap(({ root }) => root ?? []) : [];
    const [failure] = (awaits ?? remotes).flatMap((path) => this.failures.get(path) ?? []);
    return {
      cause: awaits?.length === 0 ? "chart-not-fetchable" : cause,
      reason: failure === undefined ? reason : `${reason}. The last fetch failed: ${failure}`,
      at: lineOf(source, line - 1),
    };
  }
}

function shownOf({ recipe, role, coverage, output }: RenderedBuild): readonly Skipped[] {
  const isRelease =
    role === "unread" ? toolOf(recipe.delivery).upgradesRelease : role !== "manifests" && role !== "script";
  // A kustomization's charts are releases inside its build.
  const isOfUnreadRelease = (cause: SkipCause) =>
    role === "manifests" ? OF_A_CHART.includes(cause) : isRelease && coverage === "unread";
  return output.skipped.filter(
    ({ cause }) => cause === "missing-file" || cause === "outside-repository" || isOfUnreadRelease(cause),
  );
}

function errorsIn({ files, members, buildSet }: Revision): Unreadable[] {
  const errors = files.unreadableAmong((path) => {
    const member = members.get(path);
    return member !== undefined && (member.site !== undefined || buildSet.consumed.has(path));
  });
  // A kustomization or a patch need not look like a manifest. One that does not parse makes a step of its build fail.
  const steps = buildSet.builds
    .filter(({ role, output }) => role === "manifests" && output.skipped.some(({ cause }) => cause === "not-evaluated"))
    .flatMap(({ files: read, output }) => [...read.keys(), ...output.skipped.map(({ file }) => file)])
    .filter((path) => isManifestPath(path) && files.holds(path) && files.unreadable(path).length === 0)
    .flatMap((path) => {
      const file = files.current(path);
      return file && (isKustomizationPath(path) || file.resources.length === 0) ? file.documents : [];
    });
  return [...errors, ...steps.flatMap(({ error }) => error ?? [])];
}

/** It is not meant to be YAML yet: an action starts a line or a value. */
const isTemplate = (text: string) => !/^<{7} /m.test(text) && /^[ \t-]*(?:[\w./-]+: +)?\{[{%]/m.test(text);

function documentAround(text: string, offset: number): string {
  const end = text.indexOf("\n---", offset);
  return text.slice(Math.max(0, text.lastIndexOf("\n---", offset - 1)), end === -1 ? undefined : end);
}

function lineOf(source: SourceText, line: number): Span {
  const start = source.lineStart(line);
  const text = source.line(line);
  return { source, start: start + Math.max(0, text.search(/\S/)), end: start + text.trimEnd().length };
}
