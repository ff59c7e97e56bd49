import type { DocumentSpan } from "./excerpt";
import { firstLineOf, type Span } from "./text";

/** Where a value was written. It holds offsets only, so that no syntax tree outlives parsing. */
export interface Origin {
  /** The YAML document that holds the value. An inline patch is a document of its own inside another. */
  readonly document: DocumentSpan;
  readonly start: number;
  readonly end: number;
  /** Where the value's key starts; equal to `start` for a list item or a whole document. */
  readonly keyStart: number;
  /** The value that this one overrode or, for a collection, was merged into. */
  readonly overrides?: Origin;
  /** The text here only leads to the value, as a template or a placeholder does, so no fix may edit it. */
  readonly indirect?: boolean;
  /** The text here is a variable, such as `${APP}`, and the writer that overrides it gives its value. */
  readonly isVariable?: boolean;
  /** The line of a template that prints this value. */
  readonly printedAt?: Origin;
  /** For a mapping that a template prints: where to write a key that it lacks, so that it will be printed. */
  readonly inlets?: ReadonlyMap<string, ValuesLocation>;
  /** The value holds a stand-in for something that is chosen at install time, so no fix may copy it. */
  readonly isMadeUp?: boolean;
  /** A chart prints another value here at its next upgrade, though nothing was edited. */
  readonly isUnstable?: boolean;
  /** The value is written in a chart that the user cannot open, and this place only names that chart. */
  readonly standsFor?: string;
  /** For a default of such a chart: where to write a value that overrides it. */
  readonly overrideAt?: ValuesLocation;
}

/** A place in a values file, at `path` below `target`. It need not exist yet. */
export interface ValuesLocation {
  readonly target: Origin;
  readonly path: readonly string[];
}

export const fileOf = (origin: Origin): string => origin.document.source.path;

/** The value's own characters. */
export const valueSpan = ({ document, start, end }: Origin): Span => ({ source: document.source, start, end });

/** What to underline: the key and the value, as far as the end of their first line. */
export function headSpan({ document, keyStart, end }: Origin): Span {
  return firstLineOf({ source: document.source, start: keyStart, end });
}

/** Every place that wrote the value, the last writer first. */
export function writersOf(origin: Origin): Origin[] {
  return origin.overrides ? [origin, ...writersOf(origin.overrides)] : [origin];
}

export function firstWriterOf(origin: Origin): Origin {
  return origin.overrides ? firstWriterOf(origin.overrides) : origin;
}

/** Puts `older` at the far end of the chain of overrides. */
export function overriding(origin: Origin, older: Origin): Origin {
  return { ...origin, overrides: origin.overrides ? overriding(origin.overrides, older) : older };
}

/** Equal for two origins exactly when they name the same characters. */
export const placeOf = (origin: Origin): string =>
  `${fileOf(origin)}:${origin.keyStart}:${origin.start}${origin.standsFor ?? ""}`;

export function isSameOrigin(a: Origin | undefined, b: Origin | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  const isSamePlace = a.document.source === b.document.source && a.start === b.start && a.keyStart === b.keyStart;
  return (
    isSamePlace && a.indirect === b.indirect && a.isUnstable === b.isUnstable && isSameOrigin(a.overrides, b.overrides)
  );
}
