import { parseEmbedded } from "../../source/documents";
import type { Origin } from "../../source/origin";
import type { Parsed } from "../../source/parse";
import { Mapping, Scalar, Sequence, Unknown, type Step, type Value } from "../../source/value";
import { causedBy, emptyMapping, replacing } from "../kustomize/values";
import type { Reader } from "../reader";
import { mergeValues } from "./values";

/** One layer of a release's values. */
export type ValuesSource =
  /** With `replacesDefaults`, a relative path is in the chart, and the chart's own values.yaml does not apply. */
  | { readonly type: "file"; readonly path: string; readonly isOptional?: boolean; readonly replacesDefaults?: boolean }
  | { readonly type: "inline"; readonly value: Value }
  /** YAML in a string. */
  | { readonly type: "text"; readonly value: Value }
  /** As `--set PATH=VALUE`. */
  | { readonly type: "set"; readonly path: string; readonly value: Value; readonly isString?: boolean }
  /** Values that cannot be read, and are unlikely to bear on storage. They may be `written` in the repository, or at `path`, encrypted. */
  | { readonly type: "secret"; readonly name: string; readonly written?: Value | undefined; readonly path?: string };

/** What `--set` takes: `a=1,b={x,y},c=one\,two`. */
export function assignmentsIn({ origin, text = "" }: Value, isString: boolean): ValuesSource[] {
  const assignments = text.matchAll(/((?:\\.|[^=,\\])+)=(\{[^}]*\}|(?:\\.|[^,\\])*)/gs);
  return Array.from(assignments, ([, path = "", value = ""]) => ({
    type: "set",
    path,
    value: new Scalar(origin, value.replace(/\\(.)/gs, "$1")),
    isString,
  }));
}

/** Values that cannot be read. */
export class BadValues extends Error {}

/** The layers that the sources give, and all of them merged. */
export function readSources(
  sources: readonly ValuesSource[],
  { layout }: Pick<Reader, "layout">,
  documentsAt: (path: string) => readonly Parsed[] | undefined,
): { layers: Value[]; merged: Value | undefined } {
  const layers: Value[] = [];
  let merged: Value | undefined;
  const add = (values: readonly Value[]) => {
    layers.push(...values);
    merged = values.reduce(mergeValues, merged);
  };
  for (const source of sources) {
    if (source.type === "file") {
      const documents = documentsAt(source.path);
      if (!documents && !source.isOptional) throw new BadValues(`${layout.label(source.path)}: no such file`);
      add(mappingsIn(documents ?? [], layout.label(source.path)));
    } else if (source.type === "inline") add(mappingsIn([{ value: source.value }], "its values"));
    else if (source.type === "text") add(mappingsIn(parseEmbedded(source.value), "its values"));
    else if (source.type === "set") {
      const value = source.isString ? new Scalar(source.value.origin, source.value.text ?? "") : typed(source.value);
      merged = withValueAt(merged, stepsOf(source.path), value, source.value.origin);
    }
  }
  return { layers, merged };
}

function mappingsIn(documents: readonly Parsed[], what: string): Value[] {
  return documents.flatMap(({ value, error }) => {
    if (error) throw new BadValues(`failed to parse ${what}: ${error.reason}`);
    if (value.toJSON() === null) return [];
    if (!(value instanceof Mapping)) throw new BadValues(`${what} cannot be worked out, or are not a mapping`);
    return [value];
  });
}

/** `--set` knows whole numbers, booleans, null and lists in braces. All else is text. */
function typed(written: Value): Value {
  const { text, origin } = written;
  if (text === undefined || written instanceof Unknown) return new Scalar(causedBy(origin), "${unknown}");
  const list = /^\{(.*)\}$/.exec(text)?.[1]?.split(",");
  if (list)
    return new Sequence(
      causedBy(origin),
      list.map((item) => typed(new Scalar(causedBy(origin), item))),
    );
  const isLiteral = /^(?:true|false|null|0|-?[1-9]\d{0,14})$/i.test(text);
  return new Scalar(origin, isLiteral ? (JSON.parse(text.toLowerCase()) as boolean | number | null) : text);
}

const MOST_ITEMS = 1000;

/** `a.b[0].c\.d` */
function stepsOf(path: string): Step[] {
  return Array.from(path.matchAll(/\[(\d+)\]|((?:\\.|[^.[\\])+)/g), ([, index, key = ""]) =>
    index === undefined ? key.replace(/\\(.)/g, "$1") : Math.min(Number(index), MOST_ITEMS),
  );
}

function withValueAt(root: Value | undefined, [step, ...rest]: readonly Step[], value: Value, at: Origin): Value {
  if (step === undefined) return replacing(value, root);
  const child = withValueAt(root?.get(step), rest, value, at);
  if (typeof step === "string") return (root instanceof Mapping ? root : emptyMapping(at)).with(step, child);
  const length = Math.max(step + 1, root?.items.length ?? 0);
  const items = Array.from({ length }, (_, index) => root?.items[index] ?? new Scalar(causedBy(at), null));
  return new Sequence(root?.origin ?? causedBy(at), items.with(step, child));
}

/** A switch of storage that is left to a placeholder. A template would take any such text for "on". */
export function unknownSwitchIn(values: Value | undefined, path: readonly string[] = []): string | undefined {
  for (const [key, value] of values?.entries ?? []) {
    const name = [...path, key].join(".");
    const isSwitch = /enabled?$/i.test(key) && /persist|storage|volume|autoscal|hpa/i.test(name);
    const found = isSwitch && value.isUnknown ? name : unknownSwitchIn(value, [...path, key]);
    if (found !== undefined) return found;
  }
  return undefined;
}
