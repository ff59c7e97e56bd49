import { fileOf, type Origin } from "../source/origin";
import type { Unreadable } from "../source/parse";

/** Why something was left out, in words that follow a count. The ids are public. */
export const SKIP_CAUSES = {
  "chart-not-fetched": "the chart is not on this machine",
  "helm-unavailable": "helm cannot be run",
  "chart-failed": "the chart does not render",
  "unknown-values": "values come from outside the repository",
  "missing-file": "a build lists a file that is missing",
  "unreadable-file": "the file cannot be read",
  "outside-repository": "a path leads outside the repository",
  "invalid-manifest": "the text is not a manifest that a cluster accepts",
  "not-evaluated": "a step of the build cannot be worked out",
  "remote-resource": "the resource is remote",
  "other-repository": "the source is not in this repository",
  plugin: "a plugin or a generator is not run",
  unused: "no build uses it",
  excluded: "the configuration excludes it",
  "not-compared": "it cannot be compared with git",
} as const;

export type SkipCause = keyof typeof SKIP_CAUSES;

/** Why a release is not rendered. */
export const OF_A_CHART: readonly SkipCause[] = [
  "chart-not-fetched",
  "helm-unavailable",
  "chart-failed",
  "unknown-values",
];

/** Something that the analysis left out. `line` is one-based. */
export interface Skipped {
  readonly cause: SkipCause;
  readonly file: string;
  readonly line?: number;
  readonly reason: string;
  /** Equal in two revisions if all that the part would have been made from is. */
  readonly inputs?: string;
  /** Tells it from the other parts of its kind in one build, in any version: a chart's name, for one. */
  readonly name?: string;
  /** For `chart-not-fetched`: the places in the cache that a fetch has to fill. None if no fetch can help. */
  readonly awaits?: readonly string[];
  /** What it leaves out cannot be a claim, or change one. */
  readonly holdsNoStorage?: boolean;
}

export function skippedAt(origin: Origin, cause: SkipCause, reason: string): Skipped {
  return { cause, file: fileOf(origin), line: origin.document.source.positionAt(origin.keyStart).line + 1, reason };
}

export function toSkipped({ reason, at }: Unreadable): Skipped {
  return { cause: "invalid-manifest", file: at.source.path, line: at.source.positionAt(at.start).line + 1, reason };
}
