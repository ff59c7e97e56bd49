import { basename, dirname, join, resolve } from "node:path/posix";
import { groupBy } from "../../source/collections";
import { Scalar, type Value } from "../../source/value";
import { Claim } from "../../kubernetes/storage";
import { Workload } from "../../kubernetes/workload";
import { isWithin } from "../../files/paths";
import type { RenderedBuild } from "../build";
import { causedBy } from "../kustomize/values";
import type { Reader } from "../reader";
import type { HelmRenderer, Recipe } from "../recipe";
import { findChart } from "./find-chart";
import { readValues } from "./values";
import type { ValuesSource } from "./values-sources";
import { environmentsOf, isProduction } from "./environments";

// The charts of the workspace as their authors see them: on their own, under no known name.

export const isChartPath = (path: string): boolean => path.endsWith("/Chart.yaml");

export const isChartContent = (path: string, chart: string): boolean =>
  isWithin(path, chart) && /^\/(templates|charts|crds)(\/|$)/.test(path.slice(chart.length));

export const makesClaims = ({ objects }: RenderedBuild): boolean =>
  objects.some((object) => object instanceof Claim || (object instanceof Workload && object.ownClaims.length > 0));

/** `plain` is the files that no build consumes, and `releases` what the workspace's objects and files define. */
export function standaloneRecipes(
  reader: Reader,
  plain: readonly string[],
  releases: readonly Recipe[],
  builds: readonly RenderedBuild[],
): Recipe[] {
  const folders = plain.filter(isChartPath).map(dirname);
  const released = groupBy(folders.length === 0 ? [] : releases, (recipe) => folderNamedBy(recipe, reader));
  const standIns = reader.configs.flatMap(({ folder, data }) =>
    (data.charts ?? []).map(({ path }) => resolve(folder, path)),
  );
  const isInstallable = (folder: string) =>
    !standIns.includes(folder) &&
    readValues(reader.file(join(folder, "Chart.yaml"))?.source)?.get("type")?.text !== "library";

  return folders.filter(isInstallable).flatMap((chart) => {
    const tests = (reader.list(join(chart, "ci")) ?? [])
      .filter((name) => /-values\.ya?ml$/.test(name))
      .map((name) => withFiles(reader, chart, [join(chart, "ci", name)], "test"));
    const own = released.get(chart) ?? [];
    // The configuration may describe only some of a chart's releases, so its defaults are still checked.
    if (own.some(({ delivery }) => delivery.tool !== "described")) return tests;
    const environments = own.length > 0 ? [] : environmentsOf(chart, reader);
    const built = builds.find(({ id }) => id === withFiles(reader, chart, []).id);
    const isInstalledOtherwise =
      own.length > 0 ||
      environments.some(({ name }) => isProduction(name)) ||
      (environments.length > 0 && built?.output.skipped.some(({ cause }) => cause === "chart-failed"));
    const lacksClaims = built?.coverage === "read" && !makesClaims(built) && environments.length === 0;
    return [
      withFiles(reader, chart, [], isInstalledOtherwise ? "test" : undefined),
      ...environments.map(({ name, paths }) => ({ ...withFiles(reader, chart, paths), cluster: name })),
      ...tests,
      ...(lacksClaims ? withPersistence(reader, chart) : []),
    ];
  });
}

/**
 * Whether a release that a chart under no known name defines is one to build. An app of apps often lists itself, and is then
 * here already. And a chart that needs its installer's values can, without them, name a file such as `values-.yaml`.
 */
export function isFollowedFrom(chart: string | undefined, { renderer }: Recipe, reader: Reader): boolean {
  if (renderer.type !== "helm") return true;
  const isIncomplete = (source: ValuesSource) =>
    source.type === "file" && /[-_/.]\.ya?ml$|\/[-_][^/]*$/.test(source.path) && !reader.file(source.path);
  return !("folder" in renderer.chart && renderer.chart.folder === chart) && !renderer.values.some(isIncomplete);
}

function folderNamedBy({ renderer }: Recipe, reader: Reader): string | undefined {
  if (renderer.type !== "helm") return undefined;
  return "folder" in renderer.chart ? renderer.chart.folder : findChart(renderer.chart, reader).chart?.folder;
}

function withFiles(reader: Reader, chart: string, paths: readonly string[], purpose?: "test"): Recipe {
  const names = paths.map((path) => reader.layout.label(path)).join(" and ");
  const values = paths.map((path) => ({ type: "file", path }) as const);
  return recipeOf(chart, paths, names, values, purpose);
}

function recipeOf(
  chart: string,
  variant: readonly string[],
  description: string,
  values: readonly ValuesSource[],
  purpose: HelmRenderer["purpose"],
): Recipe {
  return {
    id: ["helm", chart, ...variant].join(":"),
    label: basename(chart) + (description && ` with ${description}`),
    folder: chart,
    cluster: undefined,
    renderer: { type: "helm", chart: { folder: chart }, release: undefined, values, purpose },
    delivery: { tool: "helm" },
  };
}

const MOST_SWITCHES = 4;
const SWITCH = /(?:persist\w*|pvc|volumeclaim\w*|(?:^|\.)storage)(?:\.[\w-]+)?\.(?:enabled?|create)$|persist\w*$/i;

function withPersistence(reader: Reader, chart: string): Recipe[] {
  const switchesIn = (values: Value | undefined, prefix: string): { path: string; value: Value }[] =>
    [...(values?.entries ?? [])].flatMap(([key, value]) => {
      const path = prefix + key.replaceAll(".", "\\.");
      return value.text === "false" && SWITCH.test(path) ? [{ path, value }] : switchesIn(value, `${path}.`);
    });
  return switchesIn(readValues(reader.file(join(chart, "values.yaml"))?.source), "")
    .slice(0, MOST_SWITCHES)
    .map(({ path, value }) => {
      const on = { type: "set", path, value: new Scalar(causedBy(value.origin), true) } as const;
      return recipeOf(chart, [path], `${path}=true`, [on], "persistence");
    });
}
