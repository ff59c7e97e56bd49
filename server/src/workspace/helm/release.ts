import { basename, join, resolve } from "node:path/posix";
import { distinctBy } from "../collections";
import type { Workspace } from "../workspace";
import { readValues } from "./values";

/** A chart with the values that it is to be rendered with. */
export interface Release {
  readonly id: string;
  readonly label: string;
  readonly chart: string;
  /** On top of the chart's own values.yaml. The last one wins. */
  readonly valuesFiles: readonly string[];
}

/** Each chart with its defaults, and each `helm:` entry that has to do with the workspace folders. */
export function releasesOf({ charts, layout }: Workspace): Release[] {
  const entries = layout.knownConfigs.flatMap(({ folder, data }) =>
    (data.helm ?? []).map(({ chart, values = [] }) => ({
      chart: resolve(folder, chart),
      valuesFiles: values.map((path) => resolve(folder, path)),
    })),
  );
  const wanted = [
    ...charts.map((chart) => ({ chart, valuesFiles: [] })),
    ...entries.filter(({ chart, valuesFiles }) => [chart, ...valuesFiles].some((path) => layout.rootOf(path))),
  ];
  const releases = wanted.map(({ chart, valuesFiles }) => {
    const names = valuesFiles.map((path) => layout.label(path)).join(" and ");
    const label = basename(chart) + (names && ` with ${names}`);
    return { id: ["helm", chart, ...valuesFiles].join(":"), label, chart, valuesFiles };
  });
  return distinctBy(releases, ({ id }) => id);
}

/** Packed subcharts are always taken from the disk, so an older revision can be rendered only if it used the same. */
export function pastReleasesOf(past: Workspace, present: Workspace): Release[] {
  const dependenciesIn = ({ files }: Workspace, chart: string) =>
    JSON.stringify(
      ["Chart.yaml", "Chart.lock", "requirements.yaml"].map((name) =>
        readValues(files.file(join(chart, name))?.source)?.get("dependencies"),
      ),
    );
  return releasesOf(past).filter(({ chart }) => dependenciesIn(past, chart) === dependenciesIn(present, chart));
}
