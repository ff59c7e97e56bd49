import { resolve } from "node:path/posix";
import type { Value } from "../source/value";
import { BACKUP_SETTINGS, STORAGE_CHARTS, type BackupChart } from "../kubernetes/storage-charts";
import { readChart } from "./helm/chart";
import type { ChartUse } from "./helm/find-chart";
import { mergeValues } from "./helm/values";
import { BadValues, readSources } from "./helm/values-sources";
import type { Reader } from "./reader";
import type { HelmRenderer } from "./recipe";

/** Adds what follows from the values of a storage or a backup chart, with or without the chart. */
export function withClasses(uses: readonly ChartUse[], renderer: HelmRenderer, reader: Reader): ChartUse[] {
  return uses.map((use) => {
    const { name } = use.request;
    const row = STORAGE_CHARTS.get(name);
    const keys = Object.hasOwn(BACKUP_SETTINGS, name) ? BACKUP_SETTINGS[name as BackupChart] : undefined;
    if (!row && !keys) return use;
    const all = valuesFor(use, renderer, reader);
    return {
      ...use,
      classes: row && all.flatMap((values) => row.classes(values, renderer.release?.name ?? "")),
      settings: keys && new Map(keys.map((key) => [key, all[0]?.get(...key.split("."))])),
    };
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
