import { overriding } from "../../source/origin";
import { Mapping, Scalar, Sequence, Unknown, type Value } from "../../source/value";
import type { MergeSchema } from "./merge-schema";
import { causedBy, isNull, mapItems, replacing, textAt, Unevaluable, withField } from "./values";

/** `custom` stands for a schema that the kustomization brings, under which any list may or may not merge. */
type Schema = MergeSchema | "custom" | undefined;

const DIRECTIVE = "$patch";

/** Gives nothing where the patch deletes the value. */
export function strategicMerge(base: Value | undefined, patch: Value, schema: Schema): Value | undefined {
  if (isNull(patch)) return undefined;
  const old = isNull(base) ? undefined : base;
  if (patch instanceof Mapping) return mergeMapping(old, patch, schema);
  if (patch instanceof Sequence) return mergeList(old, patch, schema);
  if (!old || old instanceof Scalar || old.isUnknown || patch.isUnknown) return replacing(patch, old);
  return mismatch(old, patch);
}

function mismatch(base: Value, patch: Value): Value {
  if (base.isUnknown) return base;
  throw new Unevaluable("the patch gives this field a different shape from the one it has", patch.origin);
}

const unknownFrom = (patch: Value, base: Value | undefined) => replacing(new Unknown(causedBy(patch.origin)), base);

function directiveOf(holder: Value | undefined): string {
  const directive = holder?.entries.get(DIRECTIVE);
  if (!directive) return "merge";
  if (directive.text && ["merge", "replace", "delete"].includes(directive.text)) return directive.text;
  throw new Unevaluable(`${DIRECTIVE} must be merge, replace or delete`, directive.origin);
}

const below = (schema: Schema, key: string): Schema => (schema === "custom" ? schema : schema?.fields?.get(key));

function mergeMapping(base: Value | undefined, patch: Mapping, schema: Schema): Value | undefined {
  const directive = directiveOf(patch);
  if (directive === "delete") return undefined;
  const kept = directive === "replace" ? undefined : base;
  if (kept && !(kept instanceof Mapping)) return mismatch(kept, patch);

  const entries = new Map(kept?.entries);
  const deleted = new Map(kept?.deleted);
  for (const [key, value] of entries) {
    if (!patch.entries.has(key)) entries.set(key, withoutRepeats(value, below(schema, key)));
  }
  for (const [key, change] of patch.entries) {
    if (key === DIRECTIVE) continue;
    const merged = strategicMerge(entries.get(key), change, below(schema, key));
    if (merged) {
      entries.set(key, merged);
      deleted.delete(key);
    } else if (entries.delete(key)) deleted.set(key, change.origin);
  }
  if (!kept) for (const key of base?.entries.keys() ?? []) if (!entries.has(key)) deleted.set(key, patch.origin);
  const origin = base ? overriding(patch.origin, base.origin) : patch.origin;
  return new Mapping(origin, entries, deleted.size > 0 ? deleted : undefined);
}

function mergeList(base: Value | undefined, patch: Sequence, schema: Schema): Value | undefined {
  if (base && !base.isUnknown && !(base instanceof Sequence)) return mismatch(base, patch);
  if (schema === "custom") {
    const mayMerge = base && (base.isUnknown || base.items.some((item) => item instanceof Mapping));
    return mayMerge ? unknownFrom(patch, base) : replacing(patch, base);
  }
  const keys = schema?.keys;
  if (!keys) return replacing(patch, base);

  const marker = patch.items.find((item) => item.entries.size === 1 && item.entries.has(DIRECTIVE));
  const directive = directiveOf(marker);
  if (directive === "delete") return undefined;
  // With no list to replace, the real tool may keep the marker and lose the items.
  if (directive === "replace" && !base) return unknownFrom(patch, base);
  const kept = directive === "replace" ? undefined : base;
  if (kept?.isUnknown) return kept;
  const changes = patch.items.filter((item) => item !== marker);
  const hasRepeats = byKey(changes, keys).size < changes.length;
  if (hasRepeats || (kept && !isClearlyKeyed([...changes, ...kept.items], keys))) return unknownFrom(patch, base);

  const items = mergeItems(kept?.items ?? [], changes, keys, schema);
  return replacing(new Sequence(patch.origin, items, deletedItems(base, items, patch, keys)), base);
}

/** Each old item that has gone, with the item of the patch that names it, or else the patch's list. */
function deletedItems(base: Value | undefined, items: readonly Value[], patch: Sequence, keys: readonly string[]) {
  const left = byKey(items, keys);
  const changes = byKey(patch.items, keys);
  const deleted = new Map(base instanceof Sequence ? base.deleted : undefined);
  for (const [key, old] of byKey(base?.items ?? [], keys)) {
    if (!left.has(key)) deleted.set(old, (changes.get(key) ?? patch).origin);
  }
  return deleted.size > 0 ? deleted : undefined;
}

function mergeItems(
  items: readonly Value[],
  changes: readonly Value[],
  keys: readonly string[],
  schema: Schema,
): Value[] {
  const staysInPlace = usesSecondKey([...items, ...changes], keys);
  const rest = new Map(Array.from(byKey(items, keys), ([key, item]) => [key, withoutRepeats(item, schema)]));
  const firsts = byKey(items.toReversed(), keys);
  const lasts = byKey(items, keys);
  // The patch's items come first, in its order.
  const leading: Value[] = [];
  for (const [key, change] of byKey(changes, keys)) {
    const old = rest.get(key);
    const directive = directiveOf(change);
    // The real tool puts the old item back over one that asks to replace it, and a repeat over the item that it merged.
    const isLost =
      directive === "replace" ? !staysInPlace : directive === "merge" && firsts.get(key) !== lasts.get(key);
    const merged = old && isLost ? old : strategicMerge(lasts.get(key), change, schema);
    if (merged && old && staysInPlace) rest.set(key, merged);
    else {
      rest.delete(key);
      if (merged) leading.push(merged);
    }
  }
  return [...leading, ...rest.values()];
}

function usesSecondKey(items: readonly Value[], [, second]: readonly string[]): boolean {
  return second !== undefined && items.some((item) => textAt(item, second) !== "");
}

function keyOf(item: Value, keys: readonly string[]): string {
  return keys.length === 0 ? (item.text ?? "") : keys.map((key) => textAt(item, key)).join("\n");
}

/** Of two items with one key, the later takes the place of the earlier. */
function byKey(items: readonly Value[], keys: readonly string[]): Map<string | Value, Value> {
  return new Map(items.map((item) => [keyOf(item, keys).trim() || item, item]));
}

/** The real tool loses or doubles items that lack a key, or that differ only in whether they spell out a second one. */
function isClearlyKeyed(items: readonly Value[], [first, second]: readonly string[]): boolean {
  if (first === undefined) return items.every((item) => item instanceof Scalar);
  const spellsSecond = new Map<string, boolean>();
  return items.every((item) => {
    const key = textAt(item, first);
    const spelled = second !== undefined && textAt(item, second) !== "";
    const isConsistent = spellsSecond.get(key) !== !spelled;
    spellsSecond.set(key, spelled);
    return key !== "" && isConsistent;
  });
}

/** Any merge drops repeated items from every list that merges, even one that the patch does not mention. */
function withoutRepeats(value: Value, schema: Schema): Value {
  if (!schema || schema === "custom") return value;
  if (value instanceof Sequence && schema.keys) {
    const distinct = [...byKey(value.items, schema.keys).values()];
    const list = distinct.length < value.items.length ? new Sequence(value.origin, distinct) : value;
    return mapItems(list, (item) => withoutRepeats(item, schema));
  }
  if (!(value instanceof Mapping)) return value;
  let mapping = value;
  for (const [key, inner] of schema.fields ?? []) {
    const child = value.entries.get(key);
    if (child) mapping = withField(mapping, key, withoutRepeats(child, inner));
  }
  return mapping;
}
