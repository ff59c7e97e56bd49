import { basename, dirname, isAbsolute, join, resolve } from "node:path/posix";
import { splitEmbedded } from "../../source/documents";
import { fileOf } from "../../source/origin";
import { hasContent, parseDocument } from "../../source/parse";
import { Scalar, type Value } from "../../source/value";
import { ancestorsOf, isWithin } from "../../files/paths";
import { DECIDES_CLAIMS } from "../../kubernetes/storage-fields";
import { chartNamedBy, type Declaration } from "../helm/declared";
import { assignmentsIn, type ValuesSource } from "../helm/values-sources";
import { canonicalDigestOf } from "../inputs";
import { Unevaluable } from "../kustomize/values";
import type { Reader } from "../reader";
import { hasUnknownWord, isUnknownWord, UNKNOWN_WORDS, unknownWord, withoutDigests } from "../unknown-words";
import { flagOf, flagsOf, type CommandLine } from "../script/command-line";
import type { Ran } from "./shell";

/** A command of helm, with what the commands before it have set. */
export interface Call extends CommandLine {
  readonly ran: Ran;
  readonly aliases: ReadonlyMap<string, string>;
  readonly context: string | undefined;
  /** All the commands of its job. */
  readonly job: readonly Ran[];
}

const exists = (path: string, reader: Reader) => reader.list(dirname(path))?.includes(basename(path)) === true;

const valuesPathsOf = (line: CommandLine) => flagsOf(line, "values").flatMap(({ text = "" }) => text.split(","));

/** A script may be started in its own folder or in any above. The one from which most of its paths lead somewhere counts. */
function folderOf(call: Call, reader: Reader): string {
  const { folder, at } = call.ran;
  if (isAbsolute(folder)) return folder;
  const home = dirname(fileOf(at));
  const boundary = reader.layout.boundaryOf(home);
  const starts = [boundary, ...ancestorsOf(home).filter((one) => isWithin(one, boundary))].map((one) =>
    join(one, folder),
  );
  const paths = [...call.operands.slice(2).map(({ text = "" }) => text), ...valuesPathsOf(call)].map((path) =>
    hasUnknownWord(basename(path)) ? dirname(path) : path,
  );
  const hitsFrom = (start: string) => paths.filter((path) => exists(resolve(start, path), reader)).length;
  return starts.reduce((best, start) => (hitsFrom(start) > hitsFrom(best) ? start : best));
}

/** `-f deploy/$ENV.yaml` stands for one release for each file that fits, with the variable filled in everywhere. */
export function environmentsOf(call: Call, reader: Reader): { call: Call; name?: string }[] {
  const folder = folderOf(call, reader);
  const paths = valuesPathsOf(call).map((path) => resolve(folder, path));
  const pattern = valuesPathsOf(call).find(
    (path) => new Set(path.match(UNKNOWN_WORDS)).size === 1 && /\.ya?ml$/.test(path),
  );
  const [word] = pattern?.match(UNKNOWN_WORDS) ?? [];
  if (pattern === undefined || word === undefined || hasUnknownWord(folder)) return [{ call }];
  const steps = resolve(folder, pattern).split("/");
  const at = steps.findIndex((step) => step.includes(word));
  const [head = "", tail = ""] = steps[at]?.split(word) ?? [];
  const isValues = (path: string) =>
    !paths.includes(path) && !/\/(\.|Chart\.)[^/]*$/.test(path) && reader.file(path)?.resources.length === 0;
  const names = (reader.list(steps.slice(0, at).join("/")) ?? [])
    .filter((name) => name.length > head.length + tail.length && name.startsWith(head) && name.endsWith(tail))
    .map((name) => name.slice(head.length, name.length - tail.length))
    .filter((name) => isValues(steps.map((step) => step.split(word).join(name)).join("/")));
  const filled = (name: string): Call => {
    const fill = ({ origin, text = "" }: Value) => new Scalar(origin, text.split(word).join(name));
    return {
      ...call,
      operands: call.operands.map(fill),
      flags: call.flags.map(([flag, value]) => [flag, fill(value)]),
    };
  };
  const isToldApart = [call.operands[1], flagOf(call, "namespace")].some((one) => one?.text?.includes(word));
  return names.length === 0
    ? [{ call }]
    : names.map((name) => ({ call: filled(name), name: isToldApart ? undefined : name }));
}

/** What `helm install` or `helm upgrade` declares. */
export function installedBy(call: Call, variables: readonly string[], reader: Reader) {
  const { ran, aliases } = call;
  const folder = folderOf(call, reader);
  const named = flagOf(call, "name") ?? flagOf(call, "name-template");
  const isUnnamed = named !== undefined || call.flags.some(([name]) => name === "generate-name" || name === "g");
  // A variable that is left over holds more flags.
  const operands = call.operands.slice(1);
  const extras: Value[] = [];
  while (operands.length > (isUnnamed ? 1 : 2)) {
    const index = operands.findLastIndex(({ text = "" }) => isUnknownWord(text));
    extras.unshift(...operands.splice(index, 1));
  }
  const [name, chart] = isUnnamed ? [named, ...operands] : operands;
  const isOn = (flag: string) => (flagOf(call, flag)?.isTrue ? flagOf(call, flag) : undefined);
  const values = [...valuesOf(call, folder, reader), ...extras.map((extra) => hidden(extra)), ...editsOfValues(call)];
  const contents: Declaration["contents"] = () => {
    const repository = flagOf(call, "repo");
    const version = flagOf(call, "version");
    if (!chart) throw new Unevaluable("its chart is not known", ran.at);
    const open = [repository, version].find((one) => hasUnknownWord(one?.text ?? ""));
    if (open) throw new Unevaluable("its chart's repository or version is not known", open.origin);
    if (flagOf(call, "post-renderer")) throw new Unevaluable("its post-renderer is not run", ran.at, "plugin");
    const source = chartNamedBy(chart, { repository, version, aliases }, folder, reader);
    if ("folder" in source && hasUnknownWord(source.folder))
      throw new Unevaluable("the folder that it runs in is not known", ran.at);
    return { chart: source, at: chart, values };
  };
  return {
    name,
    variant: valuesPathsOf(call).join(),
    release: {
      variables,
      reusesValues: (isOn("reuse-values") ?? isOn("reset-then-reuse-values")) !== undefined && !isOn("reset-values"),
      takesOwnership: isOn("take-ownership") !== undefined,
      replacesAt: isOn("force") ?? isOn("force-replace"),
    },
    contents,
    doubts: [],
    inputs: () => ({
      inputs: canonicalDigestOf([call.operands, call.flags, values]),
      paths: values.flatMap((source) => (source.type === "file" ? source.path : [])),
    }),
  };
}

/** Its name stops short of any value, which may be a password. */
function hidden({ origin, text = "" }: Value, ...inputs: unknown[]): ValuesSource {
  const name = withoutDigests(text).replace(/[={].*/s, "") || "--set-json";
  return { type: "secret", name, written: new Scalar(origin, unknownWord(name, text, ...inputs)) };
}

/** The commands of the job that rewrite a key of storage in one of its values files. */
function editsOfValues(call: Call): ValuesSource[] {
  const names = valuesPathsOf(call).map((path) => basename(path));
  return call.job.flatMap(({ at, words }) => {
    const [program = "", ...args] = words.map(({ text = "" }) => text);
    const file = /^(sed|yq)$/.test(program) ? args.find((arg) => names.includes(basename(arg))) : undefined;
    const edits = args.some((arg) => /^(-\w*i|--in-?place)/.test(arg)) && DECIDES_CLAIMS.test(args.join());
    return file !== undefined && edits ? hidden(new Scalar(at, `${file}, which ${program} edits,`), args) : [];
  });
}

/** Those from outside that decide which release it is, or what storage it has. */
export function variablesOf({ operands, flags, ran }: Call): string[] {
  const decides = ([name, { text = "" }]: Call["flags"][number]) =>
    name.startsWith("set")
      ? DECIDES_CLAIMS.test(text.split("=")[0] ?? "")
      : /^(namespace|values|version|kube-context)$/.test(name);
  const text = [...operands, ...flags.filter(decides).map(([, value]) => value)].map((one) => one.text).join(" ");
  const unknown = Array.from(text.matchAll(UNKNOWN_WORDS), ([word]) => withoutDigests(word).slice(1));
  const defaulted = [...ran.defaults].flatMap(([name, value]) => (text.includes(value) ? name : []));
  return [...unknown.map((name) => name.replace(/^(inputs|vars|env|github_event_inputs)_/, "")), ...defaulted];
}

/** helm applies them kind by kind, whatever their order on the line. */
function valuesOf(call: Call, folder: string, reader: Reader): ValuesSource[] {
  const given = (flag: string) => flagsOf(call, flag);
  const assigned = (flag: string, read: (value: Value) => ValuesSource[]) =>
    given(flag).flatMap((value) => (value.text?.includes("=") ? read(value) : hidden(value)));
  const whole = (value: Value, text: (rest: string) => string): ValuesSource[] => {
    const [, path = "", rest = ""] = /^(.*?)=(.*)$/s.exec(value.text ?? "") ?? [];
    return [{ type: "set", path, value: new Scalar(value.origin, text(rest)), isString: true }];
  };
  const fileAt = (value: Value, written: string): ValuesSource => {
    const path = resolve(folder, written.replace(/^secrets:\/\//, ""));
    const { heredoc, input } = call.ran;
    const [inline] = written === "-" && heredoc ? splitEmbedded(heredoc).map(parseDocument).filter(hasContent) : [];
    if (inline?.value) return { type: "inline", value: inline.value };
    // One that is not in the repository is made as the job runs.
    if (!exists(path, reader)) return hidden(new Scalar(value.origin, written), input);
    const isEncrypted = /secret|\.enc\b|sops/i.test(written) && /^sops:/m.test(reader.file(path)?.source.text ?? "");
    return isEncrypted ? { type: "secret", name: reader.layout.label(path), path } : { type: "file", path };
  };
  return [
    ...given("values").flatMap((value) => (value.text ?? "").split(",").map((path) => fileAt(value, path))),
    ...given("set-json").map((value) => jsonOf(value)),
    ...assigned("set", (value) => assignmentsIn(value, false)),
    ...assigned("set-string", (value) => assignmentsIn(value, true)),
    ...assigned("set-file", (value) => whole(value, (path) => unknownWord("file", path))),
    ...assigned("set-literal", (value) => whole(value, (text) => text)),
  ];
}

/** One assignment to a path of keys, or a whole object. */
function jsonOf(value: Value): ValuesSource {
  const [, path, json = ""] = /^(?:([\w.[\]-]+)=)?(.*)$/s.exec(value.text ?? "") ?? [];
  const within = (inner: string, step: string) => (step.startsWith("[") ? `[${inner}]` : `{"${step}": ${inner}}`);
  const text = (path?.match(/\[\d+\]|[\w-]+/g) ?? []).reduceRight(within, json);
  try {
    JSON.parse(text);
    return { type: "text", value: new Scalar(value.origin, text) };
  } catch {
    return hidden(value);
  }
}
