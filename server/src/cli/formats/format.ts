import { rangeOf, type Span } from "../../source/text";
import type { Coverage } from "../../index/coverage";
import type { Skipped } from "../../files/skipped";
import type { Finding } from "../../findings/finding";
import type { Service } from "../../service/service";
import { shown } from "../terminal";

export interface CheckResult {
  readonly service: Service;
  readonly findings: readonly Finding[];
  readonly coverage: Coverage;
  /** How many findings a baseline left out. */
  readonly known: number;
  /** Whether to list each skipped part, and not only one for each cause. */
  readonly listsAll: boolean;
}

export type Format = (outcome: CheckResult) => string | Promise<string>;

/** With positions from 1. The end is the first character after the span. */
export function locationOf(span: Span) {
  const { start, end } = rangeOf(span);
  const oneBased = ({ line, character }: typeof start) => ({ line: line + 1, column: character + 1 });
  return { file: shown(span.source.path), range: { start: oneBased(start), end: oneBased(end) } };
}

/** `web/deployment.yaml:6:3` */
export function describeLocation(span: Span): string {
  const { file, range } = locationOf(span);
  return `${file}:${range.start.line}:${range.start.column}`;
}

export const reasonWithLine = ({ line, reason }: Skipped): string =>
  line === undefined ? reason : `line ${line}: ${reason}`;
