import type { Origin } from "../../source/origin";
import type { SourceText } from "../../source/text";
import { Scalar, type Value } from "../../source/value";
import { memoized } from "../../source/collections";
import { Unevaluable } from "../kustomize/values";
import { unknown } from "./values";

/** What an expression can refer to. */
export interface Scope {
  readonly run: Run;
  /** Bound by `for`, `count` and the like. */
  readonly names: ReadonlyMap<string, Value>;
  /** The value of a name such as `var.size`, and how many of the words it took. */
  readonly resolve: (words: readonly string[], at: Origin) => { value: Value; length: number } | undefined;
  /** Inside `try` or `can`. */
  readonly isTrying?: boolean;
}

export const withNames = (scope: Scope, names: Iterable<readonly [string, Value]>): Scope => ({
  ...scope,
  names: new Map([...scope.names, ...names]),
});

/** Terraform would stop here. */
export class Failure extends Error {}

/** Outside `try` a mistake may be Claimcheck's own, so the value is only unknown. */
export function fail({ isTrying }: Scope, at: Origin, label: string, ...inputs: unknown[]): Value {
  if (isTrying) throw new Failure();
  return unknown(at, label, ...inputs);
}

const MOST_STEPS = 300_000;
const MOST_DEPTH = 300;
export const MOST_SIZE = 4_000_000;

/** One evaluation of a root module. */
export class Run {
  /** Rises whenever a default is used that a caller outside the repository may override. */
  assumptions = 0;
  private steps = 0;
  private depth = 0;

  constructor(
    /** Both take a path as the root module would write it. */
    readonly read: (path: string) => SourceText | undefined,
    readonly list: (folder: string) => readonly string[] | undefined,
  ) {}

  step<T>(at: Origin, work: () => T): T {
    if (++this.steps > MOST_STEPS || this.depth >= MOST_DEPTH) throw tooLarge(at);
    this.depth++;
    try {
      return work();
    } finally {
      this.depth--;
    }
  }

  /** As it would be written out: a local that is used twice counts twice. */
  sizeOf(value: Value): number {
    return value instanceof Scalar ? 1 + (value.text?.length ?? 0) : this.sizeOfParts(value);
  }

  private readonly sizeOfParts = memoized(({ items, entries }: Value): number =>
    [...items, ...entries.values()].reduce((sum, part) => sum + this.sizeOf(part), 1),
  );

  /** With whether the result rests on such a default. */
  watch<T>(work: () => T): { value: T; isAssumed: boolean } {
    const before = this.assumptions;
    return { value: work(), isAssumed: this.assumptions > before };
  }
}

export const tooLarge = (at: Origin): Unevaluable => new Unevaluable("it is too large to work out", at);
