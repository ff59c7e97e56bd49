import type { Origin } from "../../source/origin";
import type { SkipCause } from "../../files/skipped";
import type { ChartRequest } from "../../builds/helm/find-chart";
import type { Comparison } from "../matching/comparison";
import type { Unit } from "../matching/units";

/** Why a change could not be compared. The ids are public. */
export type GapCause =
  | SkipCause
  /** No build reads a changed file, and it could reach a cluster. */
  | "unread-file"
  /** A field that is not modelled has changed, or one whose value is not known. */
  | "unmodelled-field"
  /** A resource of a kind that is not known asks for storage. */
  | "unknown-resource"
  /** A namespace is deleted, and the manifests do not show what it holds. */
  | "unknown-contents"
  | "nothing-read";

/** The line to show. */
export interface Place {
  readonly file: string;
  /** One-based. */
  readonly line?: number | undefined;
  /** The line is in the git revision, and the present has nothing left of it. */
  readonly isPast: boolean;
}

/** A change that was not understood: the plan names it, and fails until someone approves. */
export interface Gap extends Place {
  readonly cause: GapCause;
  /** What changed, and why it was not compared. No full stop. */
  readonly reason: string;
  /** How to make it readable, or what to look at by hand. Whole sentences. */
  readonly remedy: string;
  /** Nothing where no build has to do with it. */
  readonly unit?: Unit;
  /** The file that names the unread part, where the change is in another. */
  readonly namedIn?: string;
  /** It is a part of the present that is listed as skipped anyway. */
  readonly isSkipped?: boolean;
  /** The charts that it waits for, where it lacks nothing else. */
  readonly charts?: readonly ChartRequest[];
  /** It waits only for repositories and files that can be fetched. */
  readonly awaitsRemotes?: boolean;
}

export function placeAt({ present }: Comparison, origin: Origin): Place {
  const { source } = origin.document;
  return { file: source.path, line: source.positionAt(origin.keyStart).line + 1, isPast: !present.isCurrent(source) };
}
