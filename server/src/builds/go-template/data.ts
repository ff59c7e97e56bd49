import type { Origin } from "../../source/origin";
import { Mapping, Scalar, Sequence, Unknown, type Json, type Step, type Value } from "../../source/value";
import { digestOf } from "../helm/helm";

/** What a template works with. A value keeps its origin for as long as it is only passed on. Nothing stands for a missing key. */
export type Datum = Value | undefined;

/** A call is unknown if it throws this. */
export class UnknownResult extends Error {}

/** `at` is the origin for what it makes. */
export type TemplateFunction = (args: readonly Datum[], at: Origin) => Datum;

const MARK = "$unknown_";

/** Stands in the output for what cannot be worked out. It differs where `code` does, so that a plan sees the edit. */
export const placeholderFor = (code: string): string => MARK + digestOf(code).slice(0, 8);

/** Narrower than `isUnknown`: a template may well pass on text such as `${NAME}`. */
export const isOpaque = (datum: Datum): boolean =>
  datum instanceof Unknown ||
  (datum?.text !== undefined && (datum.text.includes(MARK) || /^(ENC\[|ref\+)/.test(datum.text)));

export function isSet(datum: Datum): boolean {
  if (isOpaque(datum)) throw new UnknownResult();
  return datum instanceof Scalar
    ? Boolean(datum.value)
    : datum !== undefined && datum.items.length + datum.entries.size > 0;
}

export function textOf(datum: Datum): string {
  if (datum?.text === undefined || isOpaque(datum)) throw new UnknownResult();
  return datum.text;
}

export const childOf = (datum: Datum, key: Step): Datum =>
  datum instanceof Unknown ? datum : typeof key === "number" ? datum?.items[key] : datum?.entries.get(key);

export function datumOf(json: Json | undefined, at: Origin): Value {
  if (typeof json !== "object" || json === null) return new Scalar(at, json ?? null);
  if (Array.isArray(json))
    return new Sequence(
      at,
      json.map((item: Json) => datumOf(item, at)),
    );
  return new Mapping(at, new Map(Object.entries(json).map(([key, child]) => [key, datumOf(child, at)])));
}

/** Text that spells out a value, as `toYaml` and `quote` give it. What is parsed from it can be traced to that value. */
export class Spelling extends Scalar {
  constructor(
    at: Origin,
    text: string,
    readonly of: Datum,
  ) {
    super(at, text);
  }
}

export const spelledBy = (datum: Datum): Datum => (datum instanceof Spelling ? datum.of : datum);
