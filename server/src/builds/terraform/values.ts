import type { DocumentSpan } from "../../source/excerpt";
import type { Origin } from "../../source/origin";
import { Mapping, Scalar, Sequence, type Value } from "../../source/value";
import { compareText } from "../../files/paths";
import { hasUnknownWord, isUnknownWord, unknownWord, withoutDigests } from "../unknown-words";

// Terraform's values are those of YAML, with a word in a string for what is not known.

export const unknown = (at: Origin, label: string, ...inputs: unknown[]): Scalar =>
  new Scalar(at, unknownWord(label, ...inputs));

/** Not even its type is known. */
export const isUnknown = (value: Value): boolean => isUnknownWord(value.text ?? "");

export const holdsUnknown = (value: Value): boolean =>
  hasUnknownWord(value.text ?? "") || [...value.items, ...value.entries.values()].some(holdsUnknown);

export const labelOf = ({ text = "" }: Value): string => withoutDigests(text).slice(1);

/** A branch of a template that may be the one that counts, and is not the one that was taken. */
export interface Fork {
  readonly at: Origin;
  /** Of both branches. */
  readonly text: string;
  readonly inputs: string;
}

/** What a string was made from, which keeps the places of the YAML in it. */
export type Form =
  | { readonly type: "file"; readonly path: string }
  | { readonly type: "encoded"; readonly data: Value }
  | { readonly type: "template"; readonly body: DocumentSpan; readonly forks: readonly Fork[] };

export class Text extends Scalar {
  constructor(
    origin: Origin,
    text: string,
    readonly form: Form,
  ) {
    super(origin, text);
  }

  override withOrigin(origin: Origin): Text {
    return new Text(origin, this.text ?? "", this.form);
  }
}

export const formOf = (value: Value): Form | undefined => (value instanceof Text ? value.form : undefined);

/** Each item is its own key. */
export class SetOf extends Sequence {}

export function setOf(at: Origin, items: readonly Value[]): SetOf {
  const byText = new Map(items.map((item) => [item.text ?? JSON.stringify(item), item]));
  return new SetOf(
    at,
    sorted(byText).map(([, item]) => item),
  );
}

export const sorted = (entries: ReadonlyMap<string, Value>): [string, Value][] =>
  [...entries].sort(([a], [b]) => compareText(a, b));

/** The keys and values that `for` visits. Nothing for a scalar. */
export function pairsOf(value: Value): [Value, Value][] | undefined {
  if (value instanceof Mapping) return sorted(value.entries).map(([key, item]) => [new Scalar(item.origin, key), item]);
  if (!(value instanceof Sequence)) return undefined;
  return value.items.map((item, index) => [value instanceof SetOf ? item : new Scalar(item.origin, index), item]);
}

export const truthOf = ({ text }: Value): boolean | undefined =>
  text === "true" || text === "false" ? text === "true" : undefined;

export const numberOf = ({ text = "" }: Value): number | undefined =>
  /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? Number(text) : undefined;
