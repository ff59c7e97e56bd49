import type { Origin } from "../source/origin";
import type { Span } from "../source/text";
import type { Build } from "../kubernetes/object";
import type { Severity } from "../config/schema";
import { compareText } from "../files/paths";
import type { Occurrence } from "./occurrences";

/** One cause, on the characters that cause it. */
export interface Finding {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly at: Origin;
  /** The part of `at` to underline. */
  readonly span: Span;
  readonly related: readonly { readonly span: Span; readonly message: string }[];
  /** One for each build that has the fault. The first gave the message. */
  readonly occurrences: readonly [Occurrence, ...Occurrence[]];
}

export function compareFindings(a: Finding, b: Finding): number {
  return (
    compareText(a.span.source.path, b.span.source.path) ||
    a.span.start - b.span.start ||
    compareText(a.rule, b.rule) ||
    compareText(a.message, b.message)
  );
}

export const buildsOf = (occurrences: readonly Occurrence[]): Build[] => [
  ...new Set(occurrences.flatMap(({ subject }) => subject.site.build ?? [])),
];
