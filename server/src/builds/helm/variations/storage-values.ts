import { Mapping, type Value } from "../../../source/value";
import { isOperated } from "../../../kubernetes/operated";
import type { KubeObject } from "../../../kubernetes/object";
import { isSize, storageFieldsOf } from "../../../kubernetes/storage-fields";
import { isWorkload } from "../../../kubernetes/workload";
import { dependencyOf, subchartOf, type Chart } from "../chart";
import { jobOf, type HelmJob } from "../helm";
import { mergeValues, type ValuesPath } from "../values";

/** A block of a release's values that asks for a claim. */
export interface StorageValue {
  readonly at: Value;
  readonly path: ValuesPath;
  /** Its sizes, and the claims that it names. */
  readonly texts: readonly string[];
}

const SIZE_KEY = /\.(?:size|storage|capacity|(?:storage|volume|requested|disk)Size)$/;
const STORAGE_KEY = /^(?:persistence|persistent\w+|pvc|storage(?:Spec)?|volumeClaim\w*)$/i;

/**
 * What the release's author asks for under a key that the chart's own values do not have, with no sign of it in the output. A key
 * that they do have is read, and is then switched off by another.
 */
export function strayStorageValues(chart: Chart, written: Value | undefined, output: string): StorageValue[] {
  // The values of a chart that wraps another are the release's too.
  const wrapping = chart.isOwn ? [...(chart.defaults?.entries ?? [])].filter(([key]) => dependencyOf(chart, key)) : [];
  const values = mergeValues(chart.defaults && new Mapping(chart.defaults.origin, new Map(wrapping)), written);
  const all = storageValuesIn(values, []);
  const isShown = (text: string) =>
    output.split(/[^\w.-]+/).filter((word) => word === text).length >=
    all.filter(({ texts }) => texts.includes(text)).length;
  return all.filter(({ path, texts }) => !texts.some(isShown) && isStray(chart, path, output));
}

function storageValuesIn(values: Value | undefined, above: ValuesPath): StorageValue[] {
  if (!values || isSwitchedOff(values)) return [];
  return [...values.entries].flatMap(([key, at]) => {
    const path = [...above, key];
    if (!STORAGE_KEY.test(key)) return storageValuesIn(at, path);
    const fields = [...storageFieldsOf(new Mapping(at.origin, new Map([[key, at]])), STORAGE_KEY)];
    if (fields.some(([field, { text }]) => /\.(?:enabled|create)$/.test(field) && text === "false")) return [];
    const texts = fields.flatMap(([field, value]) =>
      (SIZE_KEY.test(field) && isSize(field, value)) || /(?:existingClaim|claimName)$/.test(field)
        ? value.string || []
        : [],
    );
    const isSwitchedOn = /^(?:persist|pvc)/i.test(key) && at.entries.get("enabled")?.isTrue;
    return texts.length > 0 || isSwitchedOn ? [{ at, path, texts }] : [];
  });
}

const isSwitchedOff = (values: Value | undefined) => values?.entries.get("enabled")?.text === "false";

function isStray(chart: Chart, path: ValuesPath, output: string): boolean {
  const [key = "", ...below] = path;
  if (path.some((_, length) => length > 0 && isSwitchedOff(chart.defaults?.get(...path.slice(0, length)))))
    return false;
  const subchart = subchartOf(chart, key);
  if (subchart) return output.includes(`/charts/${key}/`) && isStray(subchart, below, output);
  const parent = path.length > 1 ? chart.defaults?.get(...path.slice(0, -1)) : chart.defaults;
  const isRead = chart.templates.some(({ text }) => text.includes(`.Values.${path.join(".")}`));
  return key !== "global" && !parent?.entries.has(path.at(-1) ?? "") && !isRead;
}

/** Helm drops a key that is set to null. */
export function without({ path }: StorageValue, job: HelmJob): HelmJob {
  const cleared = (values: unknown, [key, ...below]: ValuesPath): unknown => {
    const entries = values as Record<string, unknown> | undefined;
    return key === undefined ? null : { ...entries, [key]: cleared(entries?.[key], below) };
  };
  return jobOf({ ...job, values: JSON.stringify(cleared(JSON.parse(job.values), path)) });
}

/** The workload that the block is meant for, if that has no claim. Where others have one, the keys above it must name it. */
export function unservedBy({ path }: StorageValue, objects: readonly KubeObject[]): KubeObject | undefined {
  const holders = objects.filter((one) => isOperated(one) || (isWorkload(one) && !one.isBatch));
  const keys = path.slice(0, -1).map((key) => key.toLowerCase());
  const byKind = holders.filter(({ kind }) => keys.includes(kind.toLowerCase()));
  const byName = holders.filter(({ displayName }) => keys.some((key) => `-${displayName}`.endsWith(`-${key}`)));
  const meant = [byKind, byName].find(({ length }) => length > 0) ?? holders;
  return meant.some(hasClaim) ? undefined : meant[0];
}

export const hasClaim = (object: KubeObject): boolean =>
  isOperated(object)
    ? object.claims.length + object.claimNames.length > 0
    : isWorkload(object) && (object.ownClaims.length > 0 || object.volumes.some(({ claimName }) => claimName));
