import { parseDocument } from "../../source/parse";
import { SourceText } from "../../source/text";
import { Mapping, mapValues, Scalar, Sequence, Unknown, type Value } from "../../source/value";
import { withValue } from "../kustomize/object";
import { EVERYTHING, type Stage } from "../kustomize/stage";
import { field, mapItems, replacing, textAt } from "../kustomize/values";
import type { Variables } from "../recipe";
import { applyFunction, defaultIn } from "./string-functions";

const SWITCH = "kustomize.toolkit.fluxcd.io/substitute";

/** `$$`, or a variable with its function, whose arguments may hold one more. `${#NAME}` is its length. */
const REFERENCE = /\$\$(?=\{)|\$\{(#?)([A-Za-z_]\w*)((?:[:=,^/#%](?:[^{}]|\{[^{}]*\})*)?)\}/g;
const WHOLE_REFERENCE = new RegExp(`^(?:${REFERENCE.source})$`);

/** Flux's `postBuild`. A variable whose value is not in the repository stays as written, and so unknown. */
export function substituteVariables(stage: Stage, postBuild: Value | undefined, external: Variables): void {
  const sources = [...external, field(postBuild, "substitute")];
  const variables = new Map(sources.flatMap((source) => [...(source?.entries ?? [])]));
  // An object that cannot be read is taken to add variables, and not to repeat those that can.
  const isComplete = !external.includes(undefined);
  // Without any variable Flux leaves the text alone, defaults included.
  if (variables.size === 0 && textAt(postBuild, "substituteStrategy") !== "Always") return;
  const substitution = new Substitution(variables, isComplete);
  stage.apply(EVERYTHING, (object) => {
    const metadata = field(object.value, "metadata");
    const isOff = ["labels", "annotations"].some((key) => textAt(field(metadata, key), SWITCH) === "disabled");
    return isOff ? object : withValue(object, substitution.applyTo(object.value));
  });
}

class Substitution {
  constructor(
    private readonly variables: ReadonlyMap<string, Value>,
    /** Whether a variable that is not listed is certain to be unset. */
    private readonly isComplete: boolean,
  ) {}

  applyTo(value: Value): Value {
    if (value instanceof Sequence) return mapItems(value, (item) => this.applyTo(item));
    if (value instanceof Scalar) return this.scalar(value);
    if (!(value instanceof Mapping)) return value;
    const entries = Array.from(value.entries, ([key, child]) => [this.expand(key), this.applyTo(child)] as const);
    const isSame = entries.every(([key, child]) => value.entries.get(key) === child);
    return isSame ? value : new Mapping(value.origin, new Map(entries), value.deleted);
  }

  private scalar(scalar: Scalar): Value {
    if (typeof scalar.value !== "string") return scalar;
    const text = this.expand(scalar.value);
    if (text === scalar.value) return scalar;
    const origin = { ...scalar.origin, indirect: true };
    const value =
      isPrintedPlain(scalar.value) && !text.includes("${") ? reread(text, origin) : new Scalar(origin, text);
    const entry = this.variables.get(WHOLE_REFERENCE.exec(scalar.value)?.[2] ?? "");
    if (entry?.text !== text || !(value instanceof Scalar)) return value;
    return replacing(value.withOrigin(entry.origin), scalar.withOrigin({ ...scalar.origin, isVariable: true }));
  }

  private expand(text: string): string {
    if (!text.includes("${")) return text;
    return text.replace(REFERENCE, (written: string, asksLength: string, name: string | undefined, call: string) => {
      if (name === undefined) return "$";
      const entry = this.variables.get(name);
      if (entry ? !(entry instanceof Scalar) : !this.isComplete) return written;
      const value = entry && (entry.text ?? "").replaceAll("\n", "");
      const fallback = defaultIn(call);
      if (fallback !== undefined) return value === undefined || value === "" ? this.expand(fallback) : value;
      const filled = this.expand(call);
      if (value === undefined || (call && entry?.isUnknown) || filled.includes("${")) return written;
      return asksLength ? String(value.length) : (applyFunction(filled, value) ?? written);
    });
  }
}

/** Flux substitutes in the printed build, where a string has quotes only if it needs them, however it was written. */
function isPrintedPlain(text: string): boolean {
  return !/^[\s!"#%&'*,>@[\]`{|}]|^[-?:] |: | #|\n|[\s:]$/.test(text);
}

function reread(text: string, origin: Value["origin"]): Value {
  const { value } = parseDocument({ source: new SourceText("", `value: ${text}`), start: 0, end: text.length + 7 });
  const read = value?.entries.get("value");
  return read ? mapValues(read, (part) => part.withOrigin(origin)) : new Unknown(origin);
}
