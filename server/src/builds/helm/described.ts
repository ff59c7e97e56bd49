import { basename, relative, resolve } from "node:path/posix";
import { Scalar, type Value } from "../../source/value";
import type { Config } from "../../config/config";
import { canonicalDigestOf } from "../inputs";
import { causedBy, itemsAt, textAt } from "../kustomize/values";
import type { Reader } from "../reader";
import type { Recipe } from "../recipe";
import { chartNamedBy, recipeOfRelease } from "./declared";

// The releases under `helm:` in the configuration.

export function describedReleases(reader: Reader): Recipe[] {
  const { layout } = reader;
  return reader.configs.flatMap((config) =>
    entriesOf(config, reader).flatMap((entry) => {
      const paths = [entry.get("chart") ?? [], entry.get("values")?.items ?? []].flat();
      const isNear = [config.path, ...paths.map(({ text = "" }) => resolve(config.folder, text))].some((path) =>
        layout.rootOf(path),
      );
      return isNear
        ? matchesOf(entry, config.folder, reader).map((match) => recipeOf(entry, match, config.folder, reader))
        : [];
    }),
  );
}

const textsOf = (entry: Value, ...keys: string[]) => JSON.stringify(keys.map((key) => entry.get(key)));

/** A git revision is judged under today's configuration, but what it installed is for its own to say, as far as it does. */
function entriesOf(config: Config, reader: Reader): readonly Value[] {
  const inForce = validEntriesOf(config);
  const source = reader.file(config.path)?.source;
  if (source?.text === config.written?.origin.document.source.text) return inForce;
  const own = source ? validEntriesOf(reader.layout.parseConfig(source)) : [];
  const hasFiles = (entry: Value) =>
    (entry.get("values")?.strings ?? []).every(
      (path) => path.includes("*") || reader.file(resolve(config.folder, path)),
    ) &&
    (entry.get("repository") ?? entry.get("version") ?? reader.list(resolve(config.folder, textAt(entry, "chart")))) !==
      undefined;
  const isDescribedAnew = (entry: Value) => (old: Value) =>
    !old.get("name") && textsOf(old, "chart", "values") === textsOf(entry, "chart", "values");
  const added = inForce.filter(
    (entry) =>
      own.some(isDescribedAnew(entry)) ||
      (hasFiles(entry) && own.every((old) => textsOf(old, "chart") !== textsOf(entry, "chart"))),
  );
  return [...own.filter((old) => !added.some((entry) => isDescribedAnew(entry)(old))), ...added];
}

function validEntriesOf({ data, written }: Config): Value[] {
  const valid = new Set(data.helm?.map(canonicalDigestOf));
  return itemsAt(written, "helm").filter((entry) => valid.has(canonicalDigestOf(entry)));
}

/** What the `*` stands for in each file that the first glob among the values matches. One release, with none, without a glob. */
function matchesOf(entry: Value, folder: string, reader: Reader): (string | undefined)[] {
  const glob = entry.get("values")?.strings.find((path) => path.includes("*"));
  if (glob === undefined) return [undefined];
  const steps = resolve(folder, glob).split("/");
  const at = steps.findIndex((step) => step.includes("*"));
  const [head = "", tail = ""] = steps[at]?.split("*") ?? [];
  return (reader.list(steps.slice(0, at).join("/")) ?? [])
    .filter((name) => name.length > head.length + tail.length && name.startsWith(head) && name.endsWith(tail))
    .map((name) => name.slice(head.length, name.length - tail.length))
    .filter((match) => {
      const path = resolve(folder, glob.replaceAll("*", match));
      // A file that the entry lists by name is shared by its releases.
      return reader.file(path) && !entry.get("values")?.strings.some((other) => resolve(folder, other) === path);
    });
}

function recipeOf(entry: Value, match: string | undefined, folder: string, reader: Reader): Recipe {
  const filled = (value: Value | undefined) =>
    match !== undefined && value?.text?.includes("*")
      ? new Scalar(causedBy(value.origin), value.text.replaceAll("*", match))
      : value;
  const chart = entry.get("chart") ?? entry;
  const paths = itemsAt(entry, "values").map((path) => ({
    path: resolve(folder, filled(path)?.text ?? ""),
    isOptional: path.text?.includes("*"),
  }));
  const isToldApart = ["name", "namespace"].some((key) => entry.get(key)?.text?.includes("*"));
  const name = filled(entry.get("name"));
  const recipe = recipeOfRelease({
    tool: "described",
    noun: "release",
    at: entry,
    name,
    namespace: filled(entry.get("namespace")),
    cluster: filled(entry.get("cluster"))?.text ?? (isToldApart ? undefined : match),
    variant: name ? match : [chart.text, ...paths.map(({ path }) => path)].join(":"),
    // Two descriptions of one release would otherwise seem to fight over it.
    release: {
      takesOwnership: true,
      address: name ? undefined : [chart.text, ...paths.map(({ path }) => relative(folder, path))].join(" "),
    },
    contents: () => ({
      chart: chartNamedBy(
        chart,
        { repository: entry.get("repository"), version: entry.get("version") },
        folder,
        reader,
      ),
      at: chart,
      values: paths.map((path) => ({ type: "file", ...path })),
    }),
  });
  const files = paths.map(({ path }) => reader.layout.label(path)).join(" and ");
  return name ? recipe : { ...recipe, label: basename(chart.text ?? "") + (files && ` with ${files}`) };
}
