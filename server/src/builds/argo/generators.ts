import { basename, dirname, join } from "node:path/posix";
import picomatch from "picomatch";
import { groupBy } from "../../source/collections";
import { parseEmbedded } from "../../source/documents";
import { Mapping, Scalar, Sequence, type Value } from "../../source/value";
import { labelsOf, readSelector, selects } from "../../kubernetes/selector";
import { walk } from "../../files/walk";
import { goMatcher } from "../go-match";
import { mergeValues } from "../helm/values";
import { causedBy, field, itemsAt, mappingOf, textAt, Unevaluable } from "../kustomize/values";
import type { Context } from "../recipe";
import { openPath } from "../repository";
import { clustersFor } from "./clusters";
import { gitSourceOf } from "./git-source";

/** The parameters for one Application. */
export type Parameters = Value;

/** Fills a part of the set in with parameters. */
export type Fill = (template: Value, parameters: Parameters) => Value;

const MOST_APPLICATIONS = 2000;

/** Throws `Unevaluable` for a generator that needs more than the repository. */
export function generate(generator: Value, fill: Fill, context: Context): Parameters[] {
  const [type = "", settings] = [...generator.entries].find(([key]) => key !== "selector") ?? [];
  const all = settings && unfiltered(type, settings, fill, context);
  if (!all)
    throw new Unevaluable(
      `is not expanded: its ${type} generator needs more than this repository`,
      generator.origin,
      "plugin",
    );
  if (all.length > MOST_APPLICATIONS)
    throw new Unevaluable(`makes more than ${MOST_APPLICATIONS} Applications`, generator.origin);
  const selector = field(generator, "selector");
  return all.filter((one) => !selector || selects(readSelector(selector), labelsOf(flattened(one))) !== false);
}

function unfiltered(type: string, settings: Value, fill: Fill, context: Context): Parameters[] | undefined {
  switch (type) {
    case "list": {
      const text = field(settings, "elementsYaml");
      return [
        ...itemsAt(settings, "elements"),
        ...(text ? parseEmbedded(text) : []).flatMap(({ value }) => value?.items ?? []),
      ];
    }
    case "git":
      return fromGit(settings, context).map((one) => withValues(one, settings, fill));
    case "clusters": {
      const clusters = clustersFor(settings, context).map((one) => withValues(one, settings, fill));
      const list = mappingOf(settings.origin, { clusters: new Sequence(causedBy(settings.origin), clusters) });
      return field(settings, "flatList")?.isTrue ? [list] : clusters;
    }
    case "merge": {
      const [first = [], ...others] = itemsAt(settings, "generators").map((one) => generate(one, fill, context));
      const keyOf = (one: Parameters) =>
        JSON.stringify(itemsAt(settings, "mergeKeys").map(({ text = "" }) => flattened(one).get(text)));
      const overrides = groupBy(others.flat(), keyOf);
      return first.map((one) =>
        (overrides.get(keyOf(one)) ?? []).reduce((base, over) => mergeValues(base, over) ?? base, one),
      );
    }
    case "matrix": {
      const [first, second] = itemsAt(settings, "generators");
      if (!first || !second) return undefined;
      return generate(first, fill, context).flatMap((outer) =>
        generate(fill(second, outer), fill, context).map((inner) => mergeValues(inner, outer) ?? outer),
      );
    }
    default:
      return undefined;
  }
}

function withValues(parameters: Parameters, settings: Value, fill: Fill): Parameters {
  const values = field(settings, "values");
  return values && parameters instanceof Mapping ? parameters.with("values", fill(values, parameters)) : parameters;
}

/** `*` crosses folders. */
const fileMatcher = (pattern: string): ((path: string) => boolean) =>
  picomatch(pattern, { bash: true, dot: true, nonegate: true });

/** Argo CD does not list hidden folders. */
function folderMatcher(pattern: string): (path: string) => boolean {
  const matches = goMatcher(pattern);
  return (path) => matches(path) && !/(^|\/)\./.test(path);
}

function fromGit(settings: Value, context: Context): Parameters[] {
  const source = gitSourceOf(settings, "revision", context);
  const wantsFiles = field(settings, "files") !== undefined;
  const entries = itemsAt(settings, wantsFiles ? "files" : "directories");
  const matcherOf = (entry: Value) => (wantsFiles ? fileMatcher : folderMatcher)(textAt(entry, "path") || ".");
  const excluded = entries.filter((entry) => field(entry, "exclude")?.isTrue).map(matcherOf);
  const found = new Map<string, Parameters[]>();
  for (const entry of entries.filter((one) => !field(one, "exclude")?.isTrue)) {
    const { base, isGlob } = picomatch.scan(textAt(entry, "path"));
    const start = isGlob ? base : dirname(base);
    const { located, root } = openPath(source, start, entry, context);
    if (root === undefined && source.isOurs === false) {
      const reason = "is not expanded: its git generator reads another repository";
      throw new Unevaluable(reason, settings.origin, "other-repository");
    }
    const matches = matcherOf(entry);
    const files = located ? walk(located.path, context.reader, () => "enter").map(({ path }) => join(start, path)) : [];
    const folders = (file: string): string[] =>
      dirname(file) === "." ? [] : [...folders(dirname(file)), dirname(file)];
    for (const path of wantsFiles ? files : new Set(files.flatMap(folders))) {
      if (!located || !matches(path) || excluded.some((isExcluded) => isExcluded(path))) continue;
      const own = pathParameters(wantsFiles ? dirname(path) : path, wantsFiles ? basename(path) : undefined, settings);
      const documents = wantsFiles ? (context.reader.file(join(located.root, path))?.documents ?? []) : [];
      const contents = documents.flatMap(({ value }) => (value instanceof Sequence ? value.items : (value ?? [])));
      found.set(path, contents.length > 0 ? contents.map((content) => mergeValues(content, own) ?? own) : [own]);
    }
  }
  return [...found.values()].flat();
}

function pathParameters(folder: string, filename: string | undefined, settings: Value): Parameters {
  const origin = causedBy(settings.origin);
  const scalar = (text: string | undefined) => (text === undefined ? undefined : new Scalar(origin, text));
  const path = mappingOf(origin, {
    path: scalar(folder),
    basename: scalar(basename(folder)),
    basenameNormalized: scalar(normalised(basename(folder))),
    filename: scalar(filename),
    filenameNormalized: scalar(filename && normalised(filename)),
    segments: new Sequence(
      origin,
      folder.split("/").map((segment) => new Scalar(origin, segment)),
    ),
  });
  const prefix = textAt(settings, "pathParamPrefix");
  const parameters = mappingOf(origin, { path });
  return prefix ? mappingOf(origin, { [prefix]: parameters }) : parameters;
}

/** The parameters under the dotted names that a set without `goTemplate` uses. */
export function flattened(parameters: Parameters): Value {
  const pairsOf = (value: Value, name: string): (readonly [string, Value])[] => {
    const children = [...value.entries, ...value.items.entries()];
    if (children.length === 0)
      return [[name.replace(/(?<=\bpath)\.path$/, "").replace(/(?<=\bpath)\.segments\.(\d+)$/, "[$1]"), value]];
    return children.flatMap(([key, child]) => pairsOf(child, name ? `${name}.${key}` : String(key)));
  };
  return new Mapping(parameters.origin, new Map(pairsOf(parameters, "")));
}

/** As Argo CD makes a DNS name of a text. */
export const normalised = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^-a-z\d.]/g, "-")
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, "");
