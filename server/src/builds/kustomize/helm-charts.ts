import { join, resolve } from "node:path/posix";
import { Scalar, type Value } from "../../source/value";
import type { ChartSource } from "../helm/find-chart";
import { RELEASE_NAME } from "../helm/helm";
import { renderRelease } from "../helm/render";
import type { ValuesSource } from "../helm/values-sources";
import type { Level } from "./level";
import { isRemote } from "./locate";
import { Slot } from "./slot";
import { causedBy, field, itemsAt, textAt, Unevaluable } from "./values";

/** Adds the objects of a kustomization's `helmCharts`. */
export function inflateCharts(level: Level, settings: Value): void {
  const { stage, folder, files, depth } = level;
  for (const { origin } of itemsAt(settings, "helmChartInflationGenerator")) {
    stage.miss(
      new Unevaluable(
        "helmChartInflationGenerator is not run; helmCharts has replaced it",
        origin,
        "plugin",
        settings.get("helmChartInflationGenerator"),
      ),
    );
  }
  const home = resolve(folder, textAt(field(settings, "helmGlobals"), "chartHome") || "charts");
  for (const entry of itemsAt(settings, "helmCharts")) {
    const paths = [field(entry, "valuesFile") ?? [], itemsAt(entry, "additionalValuesFiles")].flat();
    const remote = paths.filter((one) => isRemote(one.text ?? "") && level.pathOf(one) === undefined).at(0);
    if (remote) {
      stage.miss(
        new Unevaluable(`"${remote.text ?? ""}" is remote and is not fetched`, remote.origin, "remote-resource", entry),
      );
      continue;
    }
    const namespace =
      field(entry, "namespace") ?? field(settings, "namespace") ?? new Scalar(causedBy(entry.origin), "default");
    const output = renderRelease(
      textAt(entry, "name"),
      {
        type: "helm",
        isOffline: true,
        chart: sourceOf(entry, home, level),
        release: { name: textAt(entry, "releaseName") || RELEASE_NAME, namespace },
        values: valuesOf(entry, level),
        home: { target: entry.origin, path: ["valuesInline"] },
        at: field(entry, "name") ?? entry,
      },
      files,
    );
    stage.addChart(output, depth);
    stage.add([{ slots: output.resources.map((resource) => Slot.of(resource)), at: entry.origin }]);
  }
}

/** Kustomize pulls a chart into its chart home, and uses what it finds there. */
function sourceOf(entry: Value, home: string, { files, folder: from }: Level): ChartSource {
  const name = textAt(entry, "name");
  const version = textAt(entry, "version");
  const repository = textAt(entry, "repo");
  const folder = repository && version ? join(home, `${name}-${version}`, name) : join(home, name);
  return !repository || files.list(folder)
    ? { folder }
    : { request: { repository, name, version: version || undefined }, from };
}

function valuesOf(entry: Value, level: Level): ValuesSource[] {
  const fileAt = (file: Value): ValuesSource => ({ type: "file", path: level.pathOf(file) ?? level.folder });
  const file = field(entry, "valuesFile");
  const written = field(entry, "valuesInline");
  const base = file ? [fileAt(file)] : [];
  const inline = written ? [{ type: "inline", value: written } as const] : [];
  const merge = textAt(entry, "valuesMerge");
  const main =
    merge === "merge" ? [...inline, ...base] : merge === "replace" && written ? inline : [...base, ...inline];
  return [...main, ...itemsAt(entry, "additionalValuesFiles").map(fileAt)];
}
