import type { Origin } from "../origin";
import type { Json, Step } from "../value";

/** Where a new key goes: next to the first of these keys that exists, else at the end. */
export interface Placement {
  readonly after?: readonly string[];
  readonly before?: readonly string[];
}

/** A change to the value written at `target`, or to what lies at `path` below it. */
export type Edit = { readonly target: Origin } & (
  | { readonly op: "set"; readonly path: readonly Step[]; readonly value: Json; readonly place?: Placement }
  | { readonly op: "append"; readonly path: readonly Step[]; readonly value: Json; readonly place?: Placement }
  | { readonly op: "remove" }
  | { readonly op: "rename"; readonly key: string }
  | { readonly op: "unquote" }
  /** Adds an object after the one at `target`, in the same file. */
  | { readonly op: "add-sibling"; readonly value: Json }
);

export interface TextEdit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The text does not allow this edit to be made safely. */
export class CannotEdit extends Error {}

export function applyTextEdits(text: string, edits: readonly TextEdit[]): string {
  return edits
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}
