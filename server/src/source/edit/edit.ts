import type { Origin } from "../origin";
import type { Json, Step } from "../value";

/** Where a new key goes: next to the first of these keys that exists, else at the end. */
export interface Placement {
  readonly after?: readonly Step[];
  readonly before?: readonly Step[];
}

/** A value, perhaps of another file or revision, whose comments a new one takes over. */
export interface Predecessor {
  readonly origin: Origin;
  /** It is being removed, so the comments of the collections that go with it come along too. */
  readonly isRemoved: boolean;
}

interface Addition {
  readonly path: readonly Step[];
  readonly value: Json;
  readonly place?: Placement;
  readonly predecessor?: Predecessor;
}

/** A change to the value written at `target`, or to what lies at `path` below it. */
export type ValueEdit = { readonly target: Origin } & (
  | ({ readonly op: "set" } & Addition)
  /** Adds an item to a list: at `index`, or else at its end. */
  | ({ readonly op: "append"; readonly index?: number } & Addition)
  /** Removes a value with its comments. */
  | { readonly op: "remove" }
  | { readonly op: "rename"; readonly key: string }
  | { readonly op: "unquote" }
  /** Adds an object after the one at `target`, in the same file. */
  | { readonly op: "add-sibling"; readonly value: Json }
);

/** Puts whole documents, as they were written elsewhere, at the start of `target`. */
export interface Insertion {
  readonly op: "insert-text";
  readonly target: Origin;
  readonly text: string;
  /** The target's file does not exist, and an empty text stands for it. */
  readonly createsFile?: boolean;
}

/** Takes out the document that `target` is in, with its comments and one separator. */
export interface DocumentRemoval {
  readonly op: "remove-document";
  readonly target: Origin;
}

export type Edit = ValueEdit | Insertion | DocumentRemoval;

export interface TextEdit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The text does not allow this edit to be made safely. */
export class CannotEdit extends Error {}

export function applyTextEdits(text: string, edits: readonly TextEdit[]): string {
  let result = "";
  let from = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(from, edit.start) + edit.text;
    from = Math.max(from, edit.end);
  }
  return result + text.slice(from);
}
