import type { Edit } from "../source/edit/edit";
import { firstWriterOf, valueSpan } from "../source/origin";
import { parseDocument } from "../source/parse";
import type { Json } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { isWrittenBeside } from "./editing";

/** Adds an object after this one, so that it joins every build that this one is in. */
export function addBeside(neighbour: KubeObject, value: Json): Edit {
  return { op: "add-sibling", target: firstWriterOf(neighbour.value.origin), value };
}

/** The namespace in the object's own manifest, whatever a build makes of it. */
export function namespaceAsWritten({ value }: KubeObject): string | undefined {
  const namespace = value.get("metadata", "namespace");
  if (!namespace || !isWrittenBeside(namespace, firstWriterOf(value.origin))) return undefined;
  return namespace.origin.overrides
    ? parseDocument(valueSpan(firstWriterOf(namespace.origin))).value?.text
    : namespace.text;
}
