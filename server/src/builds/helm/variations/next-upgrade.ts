import { applyTextEdits } from "../../../source/edit/edit";
import type { Json, Value } from "../../../source/value";
import type { Resource } from "../../../files/manifest-file";
import { actionsIn, STRING } from "../actions";
import { chartFilesOf, jobOf, type HelmJob } from "../helm";

// A release as its next upgrade will print it, with nothing edited. The clock and the dice are replaced by constants that no real
// run gives, so whatever depends on them differs from the first rendering, and does so on every run.

/** Each takes the arguments of the function that it stands for. Raw strings are safe inside quoted YAML. */
const repeated = (letter: string) => `printf \`%.[2]*[1]s\` (repeat 256 \`${letter}\`)`;
const CONSTANTS: Readonly<Record<string, string>> = {
  now: "(toDate `2006-01-02T15:04:05` `2001-02-03T04:05:06`)",
  uuidv4: "`00000000-0000-4000-8000-000000000000`",
  randAlpha: repeated("x"),
  randAlphaNum: repeated("x"),
  randAscii: repeated("x"),
  randNumeric: repeated("0"),
  randInt: "max",
};

const CALL = new RegExp(
  String.raw`${STRING.source}|(?<![\w.$])(${Object.keys(CONSTANTS).join("|")}|lookup|[\w.$]*\.Release\.Revision)\b`,
  "g",
);
const MAY_VARY = /\b(?:now|uuidv4|rand[A-Z]\w+|Release\.Revision)\b/;

const codeIn = (text: string) =>
  actionsIn(text).flatMap(({ code }) => (code.startsWith("/*") ? [] : code.replace(STRING, '""')));

/** Whether a text can print something else at each rendering. */
export const mayVary = (text: string): boolean =>
  MAY_VARY.test(text) && codeIn(text).some((code) => MAY_VARY.test(code));

const looksUp = (text: string) =>
  text.includes("lookup") && codeIn(text).some((code) => /(?<![\w.$])lookup\b/.test(code));

const isTemplate = (path: string) => /(?:^|\/)templates\//.test(path);

/** What `lookup` finds: nothing at all, or the first rendering. Beyond that it finds nothing, or else fails the rendering. */
export type Lookups = "none" | "installed" | "only-installed";

/** `installed` is what the first rendering printed. Nothing where a `lookup` cannot be answered from that. */
export function nextUpgradeOf(job: HelmJob, installed: readonly Resource[], lookups: Lookups): HelmJob | undefined {
  const isOffline = lookups === "none";
  const texts = new Map(
    Array.from(job.chart.texts, ([path, text]) => [path, isTemplate(path) ? varied(text, isOffline) : text]),
  );
  const strings: string[] = [];
  const values = JSON.stringify(JSON.parse(job.values), (_, value: Json) =>
    typeof value === "string" ? strings[strings.push(varied(value, isOffline)) - 1] : value,
  );
  if (!isOffline) {
    const all = [...texts.values(), ...strings];
    if (all.some(looksUp)) return undefined;
    if (all.some((text) => text.includes(LOOKUP)))
      texts.set("templates/_claimcheck.tpl", lookupIn(installed, lookups === "only-installed"));
  }
  return jobOf({ ...job, chart: chartFilesOf(texts), values, isUpgrade: !isOffline });
}

function varied(text: string, isOffline: boolean): string {
  if (!MAY_VARY.test(text) && !text.includes("lookup")) return text;
  const edits = actionsIn(text)
    .filter(({ code }) => !code.startsWith("/*"))
    .map(({ start, end }) => ({ start, end, text: variedCode(text.slice(start, end), isOffline) }));
  return applyTextEdits(text, edits);
}

function variedCode(code: string, isOffline: boolean): string {
  for (const { 1: name, index } of code.matchAll(CALL)) {
    if (name === undefined || (isOffline && !CONSTANTS[name])) continue;
    const start = index + name.length;
    const end = name === "lookup" ? endOfTerms(code, start, 4) : start;
    if (end === undefined) continue;
    const call =
      name === "lookup"
        ? `(include \`${LOOKUP}\` (list ${variedCode(code.slice(start, end), isOffline)}) | fromJson)`
        : (CONSTANTS[name] ?? `(add1 ${name})`);
    return code.slice(0, index) + call + variedCode(code.slice(end), isOffline);
  }
  return code;
}

const TOKEN = new RegExp(String.raw`${STRING.source}|[\w.$]+|\S`, "g");

/** Where a call's arguments end. Nothing if there are fewer, as where the last comes through a pipe. */
function endOfTerms(code: string, start: number, count: number): number | undefined {
  let depth = 0;
  for (const { 0: token, index } of code.slice(start).matchAll(TOKEN)) {
    if (depth === 0 && /^[-|)}]/.test(token)) return undefined;
    depth += Number(token === "(") - Number(token === ")");
    const end = start + index + token.length;
    if (depth === 0 && code[end] !== "." && --count === 0) return end;
  }
  return undefined;
}

const LOOKUP = "claimcheck.installed";

/** A template that answers as a cluster with these objects would. */
function lookupIn(installed: readonly Resource[], failsOnOthers: boolean): string {
  const objects: Record<string, Json> = {};
  const lists: Record<string, Json[]> = {};
  for (const { kind, value } of installed.filter((one) => one.kind !== "CustomResourceDefinition")) {
    const live = kind === "Secret" ? liveSecret(value) : value.toJSON();
    objects[`${kind}/${value.get("metadata", "name")?.text ?? ""}`] = live;
    objects[`${kind}/`] = { items: (lists[kind] = [...(lists[kind] ?? []), live]) };
  }
  const all = `fromJson (b64dec "${Buffer.from(JSON.stringify(objects)).toString("base64")}")`;
  const found = `dig (printf "%v/%v" (index . 1) (index . 3)) ${failsOnOthers ? `"" (${all}) | required "not installed"` : `dict (${all})`}`;
  return `{{- define "${LOOKUP}" }}{{ ${found} | toJson }}{{ end }}`;
}

function liveSecret(secret: Value): Json {
  const plain = Array.from(secret.get("stringData")?.entries ?? [], ([key, { text = "" }]) => [
    key,
    Buffer.from(text).toString("base64"),
  ]);
  const encoded = Array.from(secret.get("data")?.entries ?? [], ([key, { text }]) => [key, text]);
  return {
    metadata: secret.get("metadata")?.toJSON(),
    type: secret.get("type")?.text ?? "Opaque",
    data: Object.fromEntries([...encoded, ...plain]) as Json,
  };
}
