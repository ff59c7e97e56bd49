import type { Edit, Placement } from "../source/edit/edit";
import { isSameValue, asWritten, type Json, type Step, type Value } from "../source/value";
import type { Difference } from "../kubernetes/differences";
import { append, commentedAs, remove, set } from "./editing";

/** The edits that take one difference back to what `committed` has. Its path leads from either. */
export function undo(present: Value, committed: Value, { path, before, after }: Difference): Edit[] {
  if (!before) return remove(after);
  if (!after) return [commentedAs(before, set(present, path, jsonOf(before), oldPlace(present, committed, path)))];
  const added = extraItems(after, before);
  const deleted = extraItems(before, after);
  if (added.length > 0) return added.flatMap(remove);
  if (deleted.length === 0) return [set(present, path, jsonOf(before))];
  return deleted.map((item) =>
    commentedAs(item, append(present, path, jsonOf(item), undefined, before.items.indexOf(item))),
  );
}

function jsonOf(value: Value): Json {
  const json = value.toJSON();
  return typeof json === "string" ? (asWritten(value) ?? json) : json;
}

/** The items that `longer` has beyond `shorter`, where the two lists differ in nothing else. */
function extraItems(longer: Value, shorter: Value): Value[] {
  const extra = longer.items.filter((item) => !shorter.items.some((other) => isSameValue(other, item)));
  return shorter.items.length > 0 && shorter.items.length + extra.length === longer.items.length ? extra : [];
}

/** Between its old neighbours, for the first key of the path that `present` lacks. */
function oldPlace(present: Value, committed: Value, path: readonly Step[]): Placement {
  const depth = path.findIndex((_, index) => !present.get(...path.slice(0, index + 1)));
  const keys = [...(committed.get(...path.slice(0, depth))?.entries.keys() ?? [])];
  const position = keys.indexOf(String(path[depth]));
  return { after: keys.slice(0, position).reverse(), before: keys.slice(position + 1) };
}
