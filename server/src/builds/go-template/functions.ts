import { basename, dirname } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { RE2JS, RE2JSException } from "re2js";
import { parseEmbedded } from "../../source/documents";
import { fitsOnKeyLine, renderDocument } from "../../source/edit/render";
import type { Origin } from "../../source/origin";
import { hasContent } from "../../source/parse";
import { Mapping, Scalar, Sequence, Unknown, type Json, type Step } from "../../source/value";
import { compareText } from "../../files/paths";
import { mergeValues } from "../helm/values";
import {
  childOf,
  datumOf,
  isOpaque,
  isSet,
  spelledBy,
  Spelling,
  textOf,
  UnknownResult,
  type Datum,
  type TemplateFunction,
} from "./data";

// The functions of Go's templates and of Sprig that deployments commonly use. Any other gives an unknown value.

const ofTexts =
  (compute: (...texts: string[]) => Json | undefined): TemplateFunction =>
  (args, at) => {
    if (args.length < compute.length) throw new UnknownResult();
    return datumOf(compute(...args.map(textOf)), at);
  };

function numberOf(datum: Datum): number {
  const number = Number(textOf(datum));
  if (Number.isNaN(number)) throw new UnknownResult();
  return number;
}

const ofNumbers =
  (compute: (a: number, b: number) => number | boolean): TemplateFunction =>
  ([a, b], at) =>
    new Scalar(at, compute(numberOf(a), numberOf(b)));

function jsonOf(datum: Datum): Json {
  if (isOpaque(datum)) throw new UnknownResult();
  return datum?.toJSON() ?? null;
}

const isEqual = (a: Datum, b: Datum) => isDeepStrictEqual(jsonOf(a), jsonOf(b));
const stepOf = (key: Datum): Step => key?.integer ?? textOf(key);

function known(datum: Datum): Datum {
  if (datum instanceof Unknown) throw new UnknownResult();
  return datum;
}

const itemsOf = (datum: Datum) => known(datum)?.items ?? [];
const entriesOf = (datum: Datum) => [...(known(datum)?.entries ?? [])];
const orNull = (datum: Datum, at: Origin) => datum ?? new Scalar(at, null);

const spelling =
  (spell: (datum: Datum, ...args: Datum[]) => string): TemplateFunction =>
  (args, at) =>
    new Spelling(at, spell(known(args.at(-1)), ...args), spelledBy(args.at(-1)));

function indented(datum: Datum, width: Datum): string {
  if (datum?.text === undefined) throw new UnknownResult();
  return datum.text.replace(/^/gm, " ".repeat(Math.min(Math.max(numberOf(width), 0), 1000)));
}

function toYaml(datum: Datum): string {
  const json = datum?.toJSON() ?? null;
  return fitsOnKeyLine(json) ? JSON.stringify(json) : renderDocument(json).trimEnd();
}

function fromYaml([text]: readonly Datum[]): Datum {
  const [parsed] = text?.text === undefined ? [] : parseEmbedded(text).filter(hasContent);
  if (!parsed?.value) throw new UnknownResult();
  return parsed.value;
}

function printf(format: string, ...texts: string[]): string {
  return format.replace(/%./g, (verb) => {
    const text = verb === "%%" ? "%" : texts.shift();
    if (text === undefined || !/[%sdvtq]$/.test(verb)) throw new UnknownResult();
    return verb === "%q" ? JSON.stringify(text) : text;
  });
}

function compiled(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    throw error instanceof RE2JSException ? new UnknownResult() : error;
  }
}

const MOST_ITEMS = 10_000;

export const FUNCTIONS: Readonly<Record<string, TemplateFunction>> = {
  index: ([datum, ...keys]) => keys.map(stepOf).reduce(childOf, datum),
  get: ([datum, key], at) => childOf(datum, textOf(key)) ?? new Scalar(at, ""),
  dig: (args) => args.slice(0, -2).map(stepOf).reduce(childOf, args.at(-1)) ?? args.at(-2),
  hasKey: ([datum, key], at) => new Scalar(at, known(datum)?.entries.has(textOf(key)) ?? false),
  keys: ([datum], at) =>
    datumOf(
      entriesOf(datum).map(([key]) => key),
      at,
    ),
  pick: ([datum, ...keys], at) =>
    new Mapping(at, new Map(entriesOf(datum).filter(([key]) => keys.map(textOf).includes(key)))),
  omit: ([datum, ...keys], at) =>
    new Mapping(at, new Map(entriesOf(datum).filter(([key]) => !keys.map(textOf).includes(key)))),
  dict: (args, at) =>
    new Mapping(
      at,
      new Map(args.flatMap((key, index) => (index % 2 === 0 ? [[textOf(key), orNull(args[index + 1], at)]] : []))),
    ),
  merge: (args) => args.map(known).toReversed().reduce(mergeValues, undefined),
  mergeOverwrite: (args) => args.map(known).reduce(mergeValues, undefined),
  set: ([datum, key, value], at) => new Mapping(at, new Map(entriesOf(datum)).set(textOf(key), orNull(value, at))),
  deepCopy: ([datum]) => datum,

  list: (args, at) =>
    new Sequence(
      at,
      args.map((item) => orNull(item, at)),
    ),
  append: ([list, item], at) => new Sequence(at, [...itemsOf(list), orNull(item, at)]),
  concat: (lists, at) => new Sequence(at, lists.flatMap(itemsOf).slice(0, MOST_ITEMS)),
  first: ([list]) => itemsOf(list)[0],
  last: ([list]) => itemsOf(list).at(-1),
  has: ([item, list], at) =>
    new Scalar(
      at,
      itemsOf(list).some((one) => isEqual(one, item)),
    ),
  len: ([datum], at) =>
    new Scalar(at, datum instanceof Scalar ? textOf(datum).length : itemsOf(datum).length + entriesOf(datum).length),
  join: ([separator, list], at) => new Scalar(at, itemsOf(list).map(textOf).join(textOf(separator))),
  sortAlpha: ([list], at) => datumOf(itemsOf(list).map(textOf).sort(compareText), at),
  until: ([count], at) =>
    datumOf(
      Array.from({ length: Math.min(numberOf(count), MOST_ITEMS) }, (_, index) => index),
      at,
    ),

  default: ([fallback, datum]) => (isSet(datum) ? datum : fallback),
  coalesce: (args) => args.find(isSet),
  required: ([, datum]) => datum,
  ternary: ([yes, no, condition]) => (isSet(condition) ? yes : no),
  empty: ([datum], at) => new Scalar(at, !isSet(datum)),
  not: ([datum], at) => new Scalar(at, !isSet(datum)),
  and: (args) =>
    args.find((one) => !isOpaque(one) && !isSet(one)) ??
    (args.includes(undefined) ? undefined : (args.find(isOpaque) ?? args.at(-1))),
  or: (args) => args.find(isSet) ?? args.at(-1),
  eq: ([datum, ...others], at) =>
    new Scalar(
      at,
      others.some((other) => isEqual(datum, other)),
    ),
  ne: ([a, b], at) => new Scalar(at, !isEqual(a, b)),
  lt: ofNumbers((a, b) => a < b),
  le: ofNumbers((a, b) => a <= b),
  gt: ofNumbers((a, b) => a > b),
  ge: ofNumbers((a, b) => a >= b),
  add: ofNumbers((a, b) => a + b),
  sub: ofNumbers((a, b) => a - b),
  mul: ofNumbers((a, b) => a * b),
  int: ([datum], at) => (datum?.integer === undefined ? new Scalar(at, Math.trunc(numberOf(datum))) : datum),

  toYaml: spelling((datum) => toYaml(datum)),
  mustToYaml: spelling((datum) => toYaml(datum)),
  toJson: spelling((datum) => JSON.stringify(datum ?? null)),
  toString: spelling(textOf),
  quote: spelling((datum) => JSON.stringify(isOpaque(datum) ? datum?.text : textOf(datum))),
  squote: spelling((datum) => `'${textOf(datum)}'`),
  indent: spelling((datum, width) => indented(datum, width)),
  nindent: spelling((datum, width) => `\n${indented(datum, width)}`),
  fromYaml,
  fromJson: fromYaml,

  print: ofTexts((...texts) => texts.join("")),
  printf: ofTexts(printf),
  lower: ofTexts((text) => text.toLowerCase()),
  upper: ofTexts((text) => text.toUpperCase()),
  trim: ofTexts((text) => text.trim()),
  base: ofTexts((path) => basename(path)),
  dir: ofTexts((path) => dirname(path)),
  b64enc: ofTexts((text) => Buffer.from(text).toString("base64")),
  replace: ofTexts((old, next, text) => text.split(old).join(next)),
  regexMatch: ofTexts((pattern, text) => compiled(pattern).matcher(text).find()),
  regexReplaceAll: ofTexts((pattern, text, next) =>
    compiled(pattern)
      .matcher(text)
      .replaceAll(next.replace(/\$\{(\d+)\}/g, "$$$1")),
  ),
  splitList: ofTexts((separator, text) => text.split(separator)),
  contains: ofTexts((part, text) => text.includes(part)),
  hasPrefix: ofTexts((prefix, text) => text.startsWith(prefix)),
  hasSuffix: ofTexts((suffix, text) => text.endsWith(suffix)),
  trimPrefix: ofTexts((prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimSuffix: ofTexts((suffix, text) => (suffix && text.endsWith(suffix) ? text.slice(0, -suffix.length) : text)),
  trunc: ofTexts((length, text) => (Number(length) < 0 ? text.slice(Number(length)) : text.slice(0, Number(length)))),
};
