import { resolve } from "node:path/posix";
import type { Value } from "../source/value";
import { STORAGE_CHARTS, type ChartClass } from "../kubernetes/storage-charts";
import { readChart } from "./helm/chart";
import type { ChartUse } from "./helm/find-chart";
import { mergeValues } from "./helm/values";
import { BadValues, readSources } from "./helm/values-sources";
import type { Reader } from "./reader";
import type { HelmRenderer } from "./recipe";

/** Gives each storage chart of a release the classes that it makes. They follow from the values, with or without the chart. */
export function withClasses(uses: readonly ChartUse[], renderer: HelmRenderer, reader: Reader): ChartUse[] {
  return uses.map((use) => {
    const row = STORAGE_CHARTS.get(use.request.name);
    if (!row) return use;
    const classesOf = (values: Value | undefined): ChartClass[] => row.classes(values, renderer.release?.name ?? "");
    return { ...use, classes: valuesFor(use, renderer, reader).flatMap(classesOf) };
  });
}

/** Once for each time that the release installs the chart: as itself, or as a dependency of a chart of the repository. */
function valuesFor({ request }: ChartUse, { chart, values }: HelmRenderer, reader: Reader): (Value | undefined)[] {
  // Values that cannot be read may override all that comes before them.
  const certain = values.slice(values.findLastIndex(({ type }) => type === "secret") + 1);
  const isPartial = certain.length < values.length;
  const folder = "folder" in chart ? chart.folder : undefined;
  let merged: Value | undefined;
  try {
    ({ merged } = readSources(certain, reader, (path) => reader.file(resolve(folder ?? "/", path))?.documents));
  } catch (error) {
    if (error instanceof BadValues) return [];
    throw error;
  }
  if (isPartial && !merged) return [];
  if ("request" in chart) return chart.request.name === request.name ? [merged] : [];
  const wrapper = readChart(reader, chart.folder, true);
  const all = mergeValues(isPartial ? undefined : wrapper?.defaults, merged);
  const isEnabled = (dependency: Value) =>
    all?.get(...(dependency.get("condition")?.text ?? "").split("."))?.text !== "false";
  return (wrapper?.dependencies ?? [])
    .filter((dependency) => dependency.get("name")?.text === request.name && isEnabled(dependency))
    .map((dependency) => all?.get(dependency.get("alias")?.text ?? request.name));
}
