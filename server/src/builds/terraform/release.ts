import type { Origin } from "../../source/origin";
import type { Span } from "../../source/text";
import { Mapping, Scalar, Sequence, type Value } from "../../source/value";
import { DECIDES_CLAIMS } from "../../kubernetes/storage-fields";
import { chartNamedBy, type Declaration } from "../helm/declared";
import { doubtAbout, doubtsInValues, type Doubt } from "../helm/doubts";
import { assignmentsIn, BadValues, readSources, type ValuesSource } from "../helm/values-sources";
import { field, Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";
import { isUnknownWord } from "../unknown-words";
import { documentsIn } from "./encoding";
import { originOf } from "./syntax";
import { formOf, holdsUnknown, isUnknown, labelOf, Text } from "./values";

/** What the arguments of a `helm_release` say. `folder` is the root module's, where the provider runs. */
export function releaseIn(args: Value, folder: string, reader: Reader) {
  const flag = (name: string) => (field(args, name)?.isTrue ? field(args, name) : undefined);
  const contents: Declaration["contents"] = () => {
    const chart = field(args, "chart");
    const version = field(args, "version");
    const repository = field(args, "repository");
    if (!chart) throw new Unevaluable("it names no chart", args.origin);
    const open = [repository, version].find((one) => one && holdsUnknown(one));
    if (open) throw new Unevaluable("its chart's repository or version is not known", open.origin);
    if (args.entries.has("postrender") && field(args, "postrender"))
      throw new Unevaluable("its post-renderer is not run", args.origin, "plugin");
    // The provider also takes a folder of charts for a repository.
    const isFolder = /^\.\.?(\/|$)/.test(repository?.text ?? "");
    return {
      chart: isFolder
        ? chartNamedBy(new Scalar(chart.origin, `${repository?.text ?? ""}/${chart.text ?? ""}`), {}, folder, reader)
        : chartNamedBy(chart, { repository, version }, folder, reader),
      at: chart,
      ...valuesIn(args),
    };
  };
  return {
    name: field(args, "name"),
    namespace: field(args, "namespace") ?? new Scalar(args.origin, "default"),
    release: {
      reusesValues: flag("reuse_values") !== undefined && !flag("reset_values"),
      takesOwnership: flag("take_ownership") !== undefined,
      replacesAt: flag("force_update"),
    },
    contents,
  };
}

function valuesIn(args: Value): { values: ValuesSource[]; doubts: Doubt[] } {
  const doubts: Doubt[] = [];
  const values = [
    ...itemsOf(args, "values").flatMap((text) => layerOf(text, doubts)),
    ...["set", "set_list", "set_sensitive", "set_wo"].flatMap((name) => itemsOf(args, name).flatMap(settingOf)),
  ];
  return { values, doubts };
}

/** What bears on storage and is left to a module's callers. `args` is worked out without the defaults of its variables. */
export function leftToCallers(args: Value, reader: Reader): Doubt[] {
  const about = (subject: string, value: Value) => doubtAbout(subject, value.origin, value);
  const identity = ["name", "namespace"].flatMap((key) => {
    const value = field(args, key);
    return value && holdsUnknown(value) ? about(`its ${key}`, value) : [];
  });
  try {
    const { values, doubts } = valuesIn(args);
    const layers = values.flatMap((one) => (one.type === "secret" && one.written ? about(one.name, one.written) : []));
    return [...identity, ...doubts, ...layers, ...doubtsInValues(readSources(values, reader, () => []).merged)];
  } catch (error) {
    if (!(error instanceof Unevaluable || error instanceof BadValues)) throw error;
    return [...identity, about("its values", args)];
  }
}

function itemsOf(args: Value, name: string): readonly Value[] {
  const list = field(args, name);
  return !list || list instanceof Sequence ? (list?.items ?? []) : [list];
}

const hidden = (value: Value): ValuesSource => ({ type: "secret", name: labelOf(value), written: value });

function layerOf(written: Value, doubts: Doubt[]): ValuesSource | [] {
  const word = written.text?.trim() ?? "";
  if (isUnknownWord(word)) return hidden(new Scalar(written.origin, word));
  const form = formOf(written);
  if (form?.type === "file") return { type: "file", path: form.path };
  const [document] = documentsIn(withoutUnknownLines(written, doubts));
  if (document?.error)
    throw new Unevaluable(
      `its values are not YAML: ${document.error.reason}`,
      originOf(document.error.at),
      "unknown-values",
    );
  return document ? { type: "inline", value: document.value } : [];
}

/** An unknown line may be any number of keys or items, so it is left out. So are a template's other branches. */
function withoutUnknownLines(written: Value, doubts: Doubt[]): Value {
  const form = formOf(written);
  if (form?.type !== "template" || !form.body.embedding) return written;
  const { body, forks } = form;
  for (const { at, text, inputs } of forks)
    if (DECIDES_CLAIMS.test(text + keysAbove(at))) doubts.push(doubtAbout("which of these lines count", at, inputs));
  const expansions = form.body.embedding.expansions?.map((one) => {
    const span = { source: body.source, start: one.start, end: one.end };
    if (!isUnknownWord(one.placeholder.trim()) || !isAloneOnLine(span)) return one;
    doubts.push(doubtAbout("what this line adds to the values", originOf(span), one.placeholder));
    return { ...one, placeholder: "" };
  });
  const embedding = { ...form.body.embedding, expansions };
  return new Text(written.origin, written.text ?? "", { ...form, body: { ...body, embedding } });
}

function isAloneOnLine({ source, start, end }: Span): boolean {
  const before = source.text.slice(source.lineStart(source.positionAt(start).line), start);
  const last = source.positionAt(end);
  return before.trim() === "" && (last.character === 0 || source.line(last.line).slice(last.character).trim() === "");
}

/** The lines that the first line of YAML at or after a place is nested in. */
function keysAbove({ document: { source }, start, end }: Origin): string {
  const isYaml = (line: string) => /^\s*[^\s#%]/.test(line);
  const from = source.lineStart(source.positionAt(start).line);
  let depth = source.text.slice(from, end).split("\n").find(isYaml)?.search(/\S/) ?? 0;
  let keys = "";
  for (const line of source.text.slice(0, from).split("\n").filter(isYaml).reverse()) {
    if (line.search(/\S/) >= depth) continue;
    depth = line.search(/\S/);
    keys += line;
  }
  return keys;
}

/** The provider hands `NAME=VALUE` to the parser of `--set`, commas and all. */
function settingOf(setting: Value): ValuesSource | ValuesSource[] {
  if (!(setting instanceof Mapping)) return hidden(setting);
  const name = field(setting, "name");
  const value = field(setting, "value") ?? new Scalar(setting.origin, "");
  if (!name || isUnknown(name))
    return { type: "secret", name: "a `set`", written: new Sequence(setting.origin, [setting]) };
  const text = value instanceof Sequence ? `{${value.items.flatMap((item) => item.text ?? []).join()}}` : value.text;
  const type = field(setting, "type")?.text;
  if (type === "literal") return { type: "text", value: new Scalar(value.origin, `${name.text ?? ""}: ${text ?? ""}`) };
  return assignmentsIn(new Scalar(value.origin, `${name.text ?? ""}=${text ?? ""}`), type === "string");
}
