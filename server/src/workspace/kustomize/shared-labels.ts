import { writersOf } from "../../source/origin";
import { mapValues, type Value } from "../../source/value";
import type { BuildObject } from "./object";

/**
 * Where the real tool adds a new label to several fields of an object, it puts one node in all of them. Whatever then
 * overwrites the label in one field, say in `metadata`, changes the selector and the pod template too.
 */
export function keepingLabelsShared(object: BuildObject): BuildObject {
  if (object.sharedLabels.length === 0) return object;
  let { value } = object;
  const sharedLabels = object.sharedLabels.map((label) => {
    const overwrites = (part: Value) => part !== label && writersOf(part.origin).includes(label.origin);
    const writers = partsOf(value).filter(overwrites);
    const last = writers.at(-1);
    if (last) value = mapValues(value, (part) => (part === label || writers.includes(part) ? last : part));
    return last ?? label;
  });
  return value === object.value ? object : { ...object, value, sharedLabels };
}

export function withLabelsUnshared(object: BuildObject): BuildObject {
  return object.sharedLabels.length > 0 ? { ...object, sharedLabels: [] } : object;
}

/** The leaves, in the order in which a merge reaches them. */
function partsOf(value: Value): Value[] {
  const fields = [...value.entries].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, child]) => child);
  const children = [...value.items, ...fields];
  return children.length > 0 ? children.flatMap(partsOf) : [value];
}
