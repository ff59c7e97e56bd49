import { Scalar, type Value } from "../../source/value";
import type { Difference } from "../differences";

const NAME = /^[A-Za-z\d](?:[\w.-]{0,61}[A-Za-z\d])?$/;
const DOMAIN = /^(?=.{1,253}$)[a-z\d](?:[a-z\d.-]*[a-z\d])?$/;

function isQualifiedName(key: string): boolean {
  const [name = "", prefix, ...rest] = key.split("/").reverse();
  return NAME.test(name) && (prefix === undefined || DOMAIN.test(prefix)) && rest.length === 0;
}

export interface InvalidEntry extends Difference {
  /** A clause such as `"1.4+b7" is not a valid label value`. */
  readonly why: string;
}

/** The labels and annotations that an update brings, and that the API server answers with Invalid. */
export function invalidMetadataIn(before: Value, after: Value): InvalidEntry[] {
  return (["label", "annotation"] as const).flatMap((noun) =>
    [...(after.get("metadata", `${noun}s`)?.entries ?? [])].flatMap(([key, value]) => {
      const path = ["metadata", `${noun}s`, key];
      const old = before.get(...path);
      const why = old?.text === value.text ? undefined : faultOf(noun, key, value);
      return why === undefined ? [] : { path, before: old, after: value, why };
    }),
  );
}

function faultOf(noun: "label" | "annotation", key: string, value: Value): string | undefined {
  const isKeyValid =
    new Scalar(value.origin, key).isUnknown || isQualifiedName(noun === "label" ? key : key.toLowerCase());
  if (!isKeyValid) return `"${key}" is not a valid ${noun} key`;
  const text = noun === "label" && !value.origin.isMadeUp ? value.string : undefined;
  return text && !NAME.test(text) ? `"${text}" is not a valid label value` : undefined;
}
