import type { Edit, Placement, Predecessor } from "../source/edit/edit";
import { firstWriterOf, valueSpan, writersOf, type Origin } from "../source/origin";
import { parseDocument } from "../source/parse";
import { Mapping, type Json, type Step, type Value } from "../source/value";

/** Changes a value where it was last written. */
export const replace = (value: Value, json: Json): Edit => ({ op: "set", target: value.origin, path: [], value: json });

/** Changes the value at a path, or adds it with whatever leads to it. */
export function set(root: Value, path: readonly Step[], value: Json, place?: Placement): Edit {
  const { reached, rest } = descend(root, path);
  const [key, ...inner] = rest;
  if (key === undefined) return replace(reached, value);
  // A patch that sets the key to null would delete it again, so the value takes the place of that null.
  const deletion = reached instanceof Mapping ? reached.deleted?.get(String(key)) : undefined;
  if (deletion && parseDocument(valueSpan(deletion)).value?.toJSON() === null)
    return { op: "set", target: deletion, path: inner, value };
  return { op: "set", value, ...below(reached, rest, place) };
}

/** Adds an item to a list: at `index`, or else at its end. `place` is for the key of a list that is not there yet. */
export function append(root: Value, path: readonly Step[], value: Json, place?: Placement, index?: number): Edit {
  const { reached, rest } = descend(root, path);
  return { op: "append", value, index, ...below(reached, rest, place) };
}

/** Where to write what lies at a path below a collection. A chart may take it from its values. */
function below(collection: Value, path: readonly Step[], place: Placement | undefined) {
  const [key, ...rest] = path;
  const valuesLocation = collection.origin.inlets?.get(String(key));
  return valuesLocation
    ? { target: valuesLocation.target, path: [...valuesLocation.path, ...rest] }
    : { target: homeOf(collection), path, place };
}

/** Removes a value from every layer that wrote it, since an older one would otherwise show through. */
export function remove(value: Value | undefined): Edit[] {
  return value ? writersOf(value.origin).map((target) => ({ op: "remove", target })) : [];
}

/** Removes an object that is written in one place. Nothing for one that a patch edits, or that a template computes. */
export function removeObject({ origin }: Value): Edit[] {
  if (origin.indirect || writersOf(origin).length > 1) return [];
  const isDocument = parseDocument(origin.document).value?.origin.start === origin.start;
  return [{ op: isDocument ? "remove-document" : "remove", target: origin }];
}

/** Makes an addition take over the comments of a value that the same fix removes. */
export function insteadOf(removed: Value | undefined, edit: Edit): Edit {
  return removed ? inheriting(edit, { origin: firstWriterOf(removed.origin), isRemoved: true }) : edit;
}

/** Makes an addition bring back the comments that its value had in another revision. */
export function commentedAs(old: Value, edit: Edit): Edit {
  return inheriting(edit, { origin: old.origin, isRemoved: false });
}

function inheriting(edit: Edit, predecessor: Predecessor): Edit {
  return edit.op === "set" || edit.op === "append" ? { ...edit, predecessor } : edit;
}

export function renameKey(value: Value, key: string): Edit[] {
  return writersOf(value.origin).map((target) => ({ op: "rename", target, key }));
}

/** Where new entries of a collection go: to the oldest layer that has not been replaced, so that all builds get them. */
export function homeOf(collection: Value): Origin {
  const children = [...collection.items, ...collection.entries.values()];
  const contributes = (writer: Origin) => children.some((child) => isWrittenBeside(child, writer));
  return (
    writersOf(collection.origin).findLast((writer) => !writer.indirect && contributes(writer)) ?? collection.origin
  );
}

/** Whether the document of `other` writes the value, whatever a later layer made of it. */
export function isWrittenBeside(value: Value, { document }: Origin): boolean {
  return writersOf(value.origin).some(
    (writer) => writer.document.source === document.source && writer.document.start === document.start,
  );
}

function descend(root: Value, path: readonly Step[]): { reached: Value; rest: readonly Step[] } {
  const [step, ...rest] = path;
  const child = step === undefined || root.isUnknown ? undefined : root.get(step);
  return child ? descend(child, rest) : { reached: root, rest: path };
}
