import { basename, dirname, join } from "node:path/posix";
import picomatch from "picomatch";
import { distinctBy } from "../../source/collections";
import { wholeText } from "../../source/documents";
import type { Origin } from "../../source/origin";
import { Mapping, Scalar, Sequence, type Primitive, type Value } from "../../source/value";
import { compareText } from "../../files/paths";
import { isNull } from "../kustomize/values";
import { documentsIn, jsonOf, yamlOf } from "./encoding";
import { fail, Failure, MOST_SIZE, tooLarge, type Scope } from "./scope";
import { evaluateTemplateFile } from "./templates";
import { holdsUnknown, isUnknown, labelOf, numberOf, setOf, sorted, Text, truthOf, unknown } from "./values";

/** Nothing for a use that is not worked out. Throws `Failure` for one that Terraform refuses. */
type Builtin = (args: readonly Value[], at: Origin, scope: Scope) => Value | Value[] | Primitive | undefined;

export function call(name: string, args: readonly Value[], at: Origin, scope: Scope): Value {
  const open = args.find(holdsUnknown);
  const work = Object.hasOwn(CARRYING, name) ? CARRYING[name] : !open && Object.hasOwn(STRICT, name) && STRICT[name];
  const label = open && isUnknown(open) ? labelOf(open) : name;
  try {
    const result = work ? work(args, at, scope) : undefined;
    if (result === undefined) return unknown(at, label, name, args);
    if (Array.isArray(result)) return new Sequence(at, result);
    return typeof result === "object" && result ? result : new Scalar(at, result);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return open ? unknown(at, label, name, args) : fail(scope, at, name, args);
  }
}

function required<T>(value: T | undefined): T {
  if (value === undefined) throw new Failure();
  return value;
}

const text = (value: Value | undefined) => required(value?.text);
const number = (value: Value | undefined) => required(value && numberOf(value));
const list = (value: Value | undefined) => required(value instanceof Sequence ? value.items : undefined);
const map = (value: Value | undefined) => required(value instanceof Mapping ? value.entries : undefined);
const known = (value: Value | undefined) => required(value && !holdsUnknown(value) ? value : undefined);
const shaped = (value: Value | undefined) => required(value && !isUnknown(value) ? value : undefined);
const scalars = (at: Origin, all: readonly Primitive[]) => all.map((one) => new Scalar(at, one));
const same: Builtin = ([value]) => value;

const ofText =
  (change: (...texts: [string, string]) => Primitive): Builtin =>
  ([first, second]) =>
    change(text(first), second?.text ?? "");

/** Blanks at the ends mean nothing to YAML, so the string keeps its form. */
const trimming =
  (pattern: RegExp): Builtin =>
  ([value], at) => {
    const trimmed = text(value).replace(pattern, "");
    return value instanceof Text ? new Text(at, trimmed, value.form) : trimmed;
  };

const encoding =
  (print: (value: Value) => string): Builtin =>
  ([value], at) =>
    new Text(at, print(shaped(value)), { type: "encoded", data: shaped(value) });

const decoding: Builtin = ([value]) => {
  const [document] = documentsIn(shaped(value));
  return document ? required(document.value) : null;
};

/** A file that is not there may be one that git ignores, so it is no mistake. */
function fileAt(path: Value | undefined, { run }: Scope) {
  return run.read(text(known(path)));
}

/** These pass what is not known on, and leave the rest of their result known. */
const CARRYING: Readonly<Record<string, Builtin>> = {
  file([path], _, scope) {
    const source = fileAt(path, scope);
    return source && new Text(wholeText(source).origin, source.text, { type: "file", path: source.path });
  },
  templatefile([path, variables], _, scope) {
    const source = fileAt(path, scope);
    if (!source || !variables) return undefined;
    const resolve: Scope["resolve"] = ([name = ""], at) => ({ value: unknown(at, name, variables), length: 1 });
    return evaluateTemplateFile(source, { ...scope, names: variables.entries, resolve });
  },
  yamlencode: encoding(yamlOf),
  jsonencode: encoding(jsonOf),
  yamldecode: decoding,
  jsondecode: decoding,
  sensitive: same,
  nonsensitive: same,
  tolist: ([value]) => [...list(value)],
  tomap: same,
  tostring: ([value]) => (value && isNull(value) ? null : text(value)),
  trimspace: trimming(/^\s+|(?<!\s)\s+$/g),
  chomp: trimming(/(?<![\r\n])[\r\n]+$/),
  indent([width, value], at) {
    const lines = text(value).split("\n");
    if (lines.length * number(width) > MOST_SIZE) throw tooLarge(at);
    return lines.join(`\n${" ".repeat(Math.max(0, number(width)))}`);
  },
  join: ([separator, ...lists], at) => joined(lists.flatMap(list).map(text), text(separator), at),
  format([pattern, ...rest]) {
    if (/%(?![sdvq])/.test(text(known(pattern)).replaceAll("%%", ""))) return undefined;
    return text(pattern).replace(/%(.)/g, (_, verb) => {
      if (verb === "%") return "%";
      return verb === "q" ? JSON.stringify(text(rest.shift())) : text(rest.shift());
    });
  },
  merge: (maps, at) => new Mapping(at, new Map(maps.flatMap((one) => (isNull(one) ? [] : [...map(one)])))),
  concat: (lists) => lists.flatMap(list),
  flatten: ([value]) => list(value).flatMap(flattened),
  compact: ([value]) => list(value).filter((item) => item.text),
  lookup: ([value, key, fallback]) => required(map(value).get(text(known(key))) ?? fallback),
  element: ([value, index]) => required(list(value)[number(index) % list(value).length]),
  one: ([value]) => required(list(value).length > 1 ? undefined : (list(value)[0] ?? null)),
  keys: ([value], at) =>
    scalars(
      at,
      sorted(map(value)).map(([key]) => key),
    ),
  values: ([value]) => sorted(map(value)).map(([, item]) => item),
  length: ([value]) =>
    value instanceof Scalar
      ? Array.from(text(known(value))).length
      : (value?.items.length ?? 0) + (value?.entries.size ?? 0),
  coalesce: (args) => shaped(args.find((one) => !isNull(one) && one.text !== "")),
};

const flattened = (value: Value): Value[] => (value instanceof Sequence ? value.items.flatMap(flattened) : [value]);

function joined(parts: readonly string[], separator: string, at: Origin): string {
  if (parts.length * separator.length > MOST_SIZE) throw tooLarge(at);
  return parts.join(separator);
}

const MOST_IN_RANGE = 1024;

/** These are unknown if any part of an argument is. */
const STRICT: Readonly<Record<string, Builtin>> = {
  toset: ([value], at) => setOf(at, list(value)),
  tonumber: ([value]) => (value && isNull(value) ? null : number(value)),
  tobool: ([value]) => (value && isNull(value) ? null : required(value && truthOf(value))),
  lower: ofText((value) => value.toLowerCase()),
  upper: ofText((value) => value.toUpperCase()),
  trimprefix: ofText((value, prefix) => (value.startsWith(prefix) ? value.slice(prefix.length) : value)),
  trimsuffix: ofText((value, suffix) => (suffix && value.endsWith(suffix) ? value.slice(0, -suffix.length) : value)),
  startswith: ofText((value, prefix) => value.startsWith(prefix)),
  endswith: ofText((value, suffix) => value.endsWith(suffix)),
  strcontains: ofText((value, part) => value.includes(part)),
  basename: ofText((path) => basename(path)),
  dirname: ofText(dirname),
  // A path is only ever read from, and stays the same wherever the repository lies.
  abspath: same,
  base64encode: ofText((value) => Buffer.from(value).toString("base64")),
  split: ([separator, value], at) => scalars(at, text(value).split(text(separator))),
  replace: ([value, old, next], at) =>
    /^\/.*\/$|^$/.test(text(old)) ? undefined : joined(text(value).split(text(old)), text(next), at),
  substr([value, offset, length]) {
    const rest = Array.from(text(value)).slice(number(offset));
    return (number(length) < 0 ? rest : rest.slice(0, number(length))).join("");
  },
  contains: ([value, item]) => list(value).some((one) => jsonOf(one) === jsonOf(required(item))),
  distinct: ([value]) => distinctBy(list(value), jsonOf),
  sort: ([value]) => list(value).toSorted((a, b) => compareText(text(a), text(b))),
  zipmap: ([keys, values], at) =>
    new Mapping(at, new Map(list(keys).map((key, index) => [text(key), required(list(values)[index])]))),
  min: (args) => args.map(number).reduce((a, b) => Math.min(a, b), Infinity),
  max: (args) => args.map(number).reduce((a, b) => Math.max(a, b), -Infinity),
  ceil: ([value]) => Math.ceil(number(value)),
  floor: ([value]) => Math.floor(number(value)),
  range(args, at) {
    const [start = 0, end = 0, step] = args.length === 1 ? [0, ...args.map(number)] : args.map(number);
    if (step !== undefined || end < start || end - start > MOST_IN_RANGE) return undefined;
    return Array.from({ length: Math.ceil(end - start) }, (_, index) => new Scalar(at, start + index));
  },
  fileexists: ([path], _, scope) => fileAt(path, scope) !== undefined,
  fileset([folder, pattern], at, { run }) {
    const depth = text(pattern).includes("**") ? 10 : text(pattern).split("/").length;
    const below = (path: string, left: number): string[] => {
      const names = run.step(at, () => run.list(join(text(folder), path)));
      return names ? (left > 0 ? names.flatMap((name) => below(join(path, name), left - 1)) : []) : [path];
    };
    const isMatch = picomatch(text(pattern) || "/", { dot: true });
    return setOf(
      at,
      scalars(
        at,
        below(".", depth).filter((path) => path !== "." && isMatch(path)),
      ),
    );
  },
};
