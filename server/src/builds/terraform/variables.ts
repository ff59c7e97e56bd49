import { Mapping, Scalar, Sequence, type Value } from "../../source/value";
import { isNull } from "../kustomize/values";
import { evaluate } from "./evaluate";
import type { Scope } from "./scope";
import { childOf, childrenOf, textOf, type Node } from "./syntax";
import { numberOf, setOf, truthOf } from "./values";

/** A variable's value as its `type` makes it, with the defaults of `optional` filled in. */
export function converted(value: Value, type: Node | undefined, scope: Scope): Value {
  if (!type) return value;
  const call = childOf(type, "function_call");
  const name = textOf(childOf(call, "identifier") ?? type);
  const [inner, fallback] = childrenOf(childOf(call, "function_arguments"), "expression");
  const { origin } = value;
  if (name === "optional")
    return converted(isNull(value) && fallback ? evaluate(fallback, scope) : value, inner, scope);
  if (value instanceof Scalar) {
    const typed = { number: numberOf(value), bool: truthOf(value), string: value.text }[name];
    return typed === undefined || typed === value.value ? value : new Scalar(origin, typed);
  }
  if (value instanceof Sequence && (name === "list" || name === "set")) {
    const items = value.items.map((item) => converted(item, inner, scope));
    return name === "set" ? setOf(origin, items) : new Sequence(origin, items);
  }
  if (name === "map")
    return new Mapping(
      origin,
      new Map(Array.from(value.entries, ([key, item]) => [key, converted(item, inner, scope)])),
    );
  if (name !== "object") return value;
  const fields = childrenOf(childOf(childOf(inner, "collection_value"), "object"), "object_elem").map((element) => {
    const [key = element, fieldType] = childrenOf(element, "expression");
    const field = textOf(key).replaceAll('"', "");
    return [field, converted(value.entries.get(field) ?? new Scalar(origin, null), fieldType, scope)] as const;
  });
  return new Mapping(origin, new Map(fields));
}
