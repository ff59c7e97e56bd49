import { isSameOrigin, type Origin } from "./origin";

export type Primitive = string | number | boolean | null;
export type Json = Primitive | readonly Json[] | { readonly [key: string]: Json | undefined };
export type Step = string | number;

/** `{{ x }}`, `${X}`, `$(X)`, `$X`, `<x>`, `__X__`, `%X%`, `#{X}`, `@X@` and `SOME_NAME`: something fills these in later. */
const PLACEHOLDER =
  /\{[{%]|\$[{(A-Za-z_]|<[\w%][^<>]*>|__\w+__|%\w+%|#\{|@[\w.]+@|^ENC\[|(?:^|[^\w])[A-Z][A-Z\d]*(?:_[A-Z\d]+)+(?:$|[^\w])/;

const NO_ITEMS: readonly Value[] = [];
const NO_ENTRIES: ReadonlyMap<string, Value> = new Map();

const hasUnknown = (value: Value) => value.hasUnknown;

/**
 * An immutable YAML value that knows where it was written. Every reader works on every shape and gives nothing for the
 * wrong one, so that half-typed manifests need no special care.
 */
export abstract class Value {
  constructor(readonly origin: Origin) {}

  /** The value at a path. A null counts as absent, and everything inside an unknown value is unknown. */
  get(...path: Step[]): Value | undefined {
    let value = path[0] === undefined ? this : this.child(path[0]);
    for (let depth = 1; value && depth < path.length; depth++) value = value.child(path[depth] ?? "");
    return value instanceof Scalar && value.value === null ? undefined : value;
  }

  /** One step down, with nulls kept. */
  child(step: Step): Value | undefined {
    if (this.isUnknown) return this;
    return typeof step === "number" ? this.items[step] : this.entries.get(step);
  }

  get items(): readonly Value[] {
    return NO_ITEMS;
  }

  get entries(): ReadonlyMap<string, Value> {
    return NO_ENTRIES;
  }

  /** Templated, or out of reach of the analysis. */
  get isUnknown(): boolean {
    return false;
  }

  /** Whether this or anything inside it is unknown. */
  get hasUnknown(): boolean {
    return (
      this.isUnknown ||
      this.items.some(hasUnknown) ||
      (this.entries.size > 0 && [...this.entries.values()].some(hasUnknown))
    );
  }

  /** A scalar as text, whatever its type, placeholders and all. */
  get text(): string | undefined {
    return undefined;
  }

  /** A scalar as text, unless it is unknown. */
  get string(): string | undefined {
    return this.isUnknown ? undefined : this.text;
  }

  get integer(): number | undefined {
    return undefined;
  }

  get isTrue(): boolean {
    return this.text === "true";
  }

  /** The known scalars of a list. */
  get strings(): string[] {
    return this.items.map((item) => item.string).filter((text) => text !== undefined);
  }

  abstract withOrigin(origin: Origin): Value;
  abstract toJSON(): Json;
}

export class Scalar extends Value {
  #isUnknown: boolean | undefined;

  constructor(
    origin: Origin,
    readonly value: Primitive,
    /** The text at the origin, where a build derived the value from it, as a name prefix does. */
    readonly written?: string,
  ) {
    super(origin);
  }

  override get isUnknown(): boolean {
    return (this.#isUnknown ??= typeof this.value === "string" && PLACEHOLDER.test(this.value));
  }

  override get text(): string | undefined {
    return this.value === null ? undefined : String(this.value);
  }

  override get integer(): number | undefined {
    return typeof this.value === "number" && Number.isInteger(this.value) ? this.value : undefined;
  }

  withOrigin(origin: Origin): Scalar {
    return new Scalar(origin, this.value, this.written);
  }

  toJSON(): Json {
    return this.value;
  }
}

/** Items that are parsed only when they are asked for, and follow from their text alone. */
export interface Deferred {
  readonly text: string;
  readonly read: () => readonly Value[];
}

export class Sequence extends Value {
  constructor(
    origin: Origin,
    private list: readonly Value[] | Deferred,
    /** Items that a patch deleted, and where. */
    readonly deleted?: ReadonlyMap<Value, Origin>,
  ) {
    super(origin);
  }

  override get items(): readonly Value[] {
    return "read" in this.list ? (this.list = this.list.read()) : this.list;
  }

  /** False only where the text is certain not to be in it. It parses nothing. */
  mayHold(text: string): boolean {
    return !("read" in this.list) || this.list.text.includes(text);
  }

  /** Whether the two are known to be equal without parsing either. */
  isDeferredLike({ list }: Sequence): boolean {
    return "read" in list && "read" in this.list && list.text === this.list.text;
  }

  withItems(items: readonly Value[]): Sequence {
    return new Sequence(this.origin, items, this.deleted);
  }

  withOrigin(origin: Origin): Sequence {
    return new Sequence(origin, this.list, this.deleted);
  }

  toJSON(): Json {
    return this.items.map((item) => item.toJSON());
  }
}

export class Mapping extends Value {
  constructor(
    origin: Origin,
    private readonly map: ReadonlyMap<string, Value>,
    /** Keys that a patch deleted, and where: a missing key can be the cause of a finding too. */
    readonly deleted?: ReadonlyMap<string, Origin>,
  ) {
    super(origin);
  }

  override get entries(): ReadonlyMap<string, Value> {
    return this.map;
  }

  override child(step: Step): Value | undefined {
    return typeof step === "number" ? undefined : this.map.get(step);
  }

  with(key: string, value: Value): Mapping {
    return new Mapping(this.origin, new Map(this.map).set(key, value), this.deleted);
  }

  without(key: string, deletedAt: Origin): Mapping {
    const map = new Map(this.map);
    return map.delete(key) ? new Mapping(this.origin, map, new Map(this.deleted).set(key, deletedAt)) : this;
  }

  withOrigin(origin: Origin): Mapping {
    return new Mapping(origin, this.map, this.deleted);
  }

  toJSON(): Json {
    return Object.fromEntries(Array.from(this.map, ([key, value]) => [key, value.toJSON()]));
  }
}

/** A value of any shape that the analysis cannot work out. */
export class Unknown extends Value {
  override get isUnknown(): boolean {
    return true;
  }

  withOrigin(origin: Origin): Unknown {
    return new Unknown(origin);
  }

  toJSON(): Json {
    return "<unknown>";
  }
}

/** A scalar's text as its author wrote it, before any build changed it. */
export function asWritten(value: Value): string | undefined {
  return value instanceof Scalar ? (value.written ?? value.text) : undefined;
}

/** Rebuilds a tree from the leaves up. */
export function mapValues(value: Value, change: (value: Value) => Value): Value {
  if (value instanceof Sequence) {
    const items = value.items.map((item) => mapValues(item, change));
    return change(new Sequence(value.origin, items, value.deleted));
  }
  if (value instanceof Mapping) {
    const entries = Array.from(value.entries, ([key, child]) => [key, mapValues(child, change)] as const);
    return change(new Mapping(value.origin, new Map(entries), value.deleted));
  }
  return change(value);
}

/** Whether two values are equal, and were written in the same places. */
export function isSameWriting(a: Value, b: Value | undefined): boolean {
  if (a === b) return true;
  if (!b || a.constructor !== b.constructor || !isSameOrigin(a.origin, b.origin)) return false;
  if (a instanceof Scalar) return a.value === b.toJSON();
  if (a.items.length !== b.items.length || a.entries.size !== b.entries.size) return false;
  return (
    a.items.every((item, index) => isSameWriting(item, b.items[index])) &&
    [...a.entries].every(([key, child]) => isSameWriting(child, b.entries.get(key)))
  );
}

/** Whether two values are equal, wherever they were written. It stops at the first difference. */
export function isSameValue(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (!a || a.constructor !== b?.constructor) return false;
  if (a instanceof Scalar) return a.value === b.toJSON();
  if (a instanceof Sequence && b instanceof Sequence && a.isDeferredLike(b)) return true;
  if (a.entries.size !== b.entries.size || a.items.length !== b.items.length) return false;
  for (const [key, child] of a.entries) if (!isSameValue(child, b.entries.get(key))) return false;
  return a.items.every((item, index) => isSameValue(item, b.items[index]));
}
