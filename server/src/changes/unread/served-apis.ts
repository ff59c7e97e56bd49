import { SourceText } from "../../source/text";
import { listed } from "../../source/wording";
import { asksForStorage, changesBetween, storageFieldsOf, type Fields } from "../../kubernetes/storage-fields";
import { ManifestFile } from "../../files/manifest-file";
import type { ChartRendering } from "../../builds/build";
import type { HelmJob } from "../../builds/helm/helm";
import { changedLineNear } from "../causes/changed-lines";
import { nextBuildOf } from "../delivery/owners";
import type { Removals } from "../delivery/removals";
import type { Comparison } from "../matching/comparison";
import { unitOf, type Unit } from "../matching/units";
import type { Gap } from "./gap";
import { deletedBuilds } from "./parts";

// A chart is rendered for a cluster with no APIs but Kubernetes' own. A plan must also hold for one that serves those which the
// chart asks about, so a changed release is rendered for that cluster too.

/** A chart of the past, and what takes its place. Nothing does if its objects are deleted. */
export interface ChartChange {
  readonly unit: Unit;
  readonly before: ChartRendering;
  readonly after: ChartRendering | undefined;
}

/** The changed and the deleted charts that ask about APIs. */
export function chartsThatAsk(comparison: Comparison, removals: Removals): ChartChange[] {
  const deleted = deletedBuilds(comparison, removals);
  const ofDeleted = [...deleted.keys()].flatMap((build) =>
    (build.output.renderings ?? []).map((before) => ({ unit: unitOf(build), before, after: undefined })),
  );
  const ofChanged = comparison.units.before.flatMap((unit) => {
    const { build } = unit;
    const next = comparison.units.partners.get(unit)?.build ?? (build && nextBuildOf(comparison, build));
    if (!build || deleted.has(build) || (build.owner && !next) || next?.partial) return [];
    const nexts = next?.output.renderings ?? [];
    return (build.output.renderings ?? []).map((before) => ({
      unit,
      before,
      after: build.role === "manifests" ? nexts.find(({ label }) => label === before.label) : nexts[0],
    }));
  });
  return [...ofDeleted, ...ofChanged].filter(
    ({ before, after }) => before.job.key !== after?.job.key && (before.withApis ?? after?.withApis),
  );
}

export const jobsFor = ({ before, after }: ChartChange): HelmJob[] =>
  [before.withApis ?? [], after?.withApis ?? []].flat();

export function gapsUnderServedApis(comparison: Comparison, changes: readonly ChartChange[]): Gap[] {
  const { helm } = comparison.present;
  const storageOf = (job: HelmJob | undefined): Map<string, Fields> | undefined => {
    const result = job ? helm.resultOf(job) : { output: "" };
    if (!result || !("output" in result)) return undefined;
    const { resources } = new ManifestFile(new SourceText("", result.output));
    const objects = resources.filter(({ kind }) => kind !== "CustomResourceDefinition");
    return new Map(
      objects.map(({ kind, value }) => [
        `${kind} "${value.get("metadata", "name")?.text ?? ""}"`,
        storageFieldsOf(value),
      ]),
    );
  };
  return changes.flatMap(({ unit, before, after }): Gap | [] => {
    const [old, oldServed, next, nextServed] = [
      before.job,
      before.withApis ?? before.job,
      after?.job,
      after?.withApis ?? after?.job,
    ].map(storageOf);
    // No cluster on which the chart fails has the release.
    if (!old || !oldServed || !next || !nextServed) return [];
    const differs = (title: string, a: Map<string, Fields>, b: Map<string, Fields>) =>
      changesBetween(a.get(title) ?? new Map(), b.get(title) ?? new Map());
    const title = [...oldServed].find(
      ([key, fields]) =>
        asksForStorage(fields) &&
        differs(key, oldServed, nextServed).some((change) => change.before) &&
        differs(key, old, oldServed).length + differs(key, next, nextServed).length > 0,
    )?.[0];
    if (title === undefined) return [];
    const file = unit.build?.entry ?? unit.site.folder;
    const apis = listed((before.withApis ?? after?.withApis)?.apiVersions ?? [], 3);
    return {
      ...changedLineNear(comparison, { file }, [comparison.units.partners.get(unit), unit]),
      cause: "not-compared",
      reason: `the storage of ${title} depends on whether the cluster serves ${apis}. If it does, this change ${nextServed.has(title) ? "changes that storage" : "deletes the object"}`,
      remedy: "Compare `helm template` with the cluster's --api-versions, before and after.",
      unit,
      namedIn: file,
    };
  });
}
