import { isSameValue, type Value } from "../../../source/value";
import type { Site } from "../../../kubernetes/object";
import type { Resource } from "../../../files/manifest-file";
import { objectsOf, type IgnoredValue } from "../../build";
import type { Reader } from "../../reader";
import type { Chart } from "../chart";
import type { HelmJob } from "../helm";
import { counterpartsOf, differingPaths, resourcesOfOutput, withUnstableValues } from "./compare";
import { mayVary, nextUpgradeOf } from "./next-upgrade";
import { hasClaim, strayStorageValues, unservedBy, without } from "./storage-values";

// What a chart will do is found by rendering it again with one thing varied, and comparing.

export interface FirstRendering {
  readonly chart: Chart;
  readonly job: HelmJob;
  readonly isOffline: boolean;
  /** Whether its templates read the clock, the dice or the revision. */
  readonly templatesVary: boolean;
  /** The release's own values. */
  readonly values: Value | undefined;
  readonly output: string;
  /** As helm printed them, and the same with their origins. */
  readonly printed: readonly Resource[];
  readonly traced: readonly Resource[];
}

export interface Variations {
  /** With the values that will not stay marked as such. */
  readonly resources: readonly Resource[];
  readonly ignoredValues: readonly IgnoredValue[];
  readonly pending: readonly HelmJob[];
}

const NOWHERE: Site = { folder: "/", scopes: [] };
const MOST_STRAY_VALUES = 3;

export function vary(first: FirstRendering, reader: Reader): Variations {
  const { chart, job, printed, traced } = first;
  const pending: HelmJob[] = [];
  /** Nothing until helm has run, or where the chart fails on the variation. */
  const render = (one: HelmJob | undefined) => {
    const result = one && reader.helm(one);
    if (one && !result) pending.push(one);
    return result && "output" in result ? resourcesOfOutput(result.output) : undefined;
  };
  const objects = objectsOf(traced, NOWHERE);
  const strays = strayStorageValues(chart, first.values, first.output)
    .flatMap((stray) => {
      const workload = unservedBy(stray, objects);
      return workload ? { ...stray, workload: workload.value.origin } : [];
    })
    .slice(0, MOST_STRAY_VALUES);

  const varies = (strays.length > 0 || objects.some(hasClaim)) && (first.templatesVary || mayVary(job.values));
  const nextJob = varies ? nextUpgradeOf(job, printed, first.isOffline ? "none" : "installed") : undefined;
  const next = render(nextJob);
  const ignoredValues = strays.filter((stray) => {
    const lacking = render(without(stray, nextJob ?? job));
    const whole = nextJob ? next : printed;
    if (!lacking || !whole) return false;
    const unstable = new Set(differingPaths(whole, printed));
    return differingPaths(whole, lacking).every((path) => unstable.has(path));
  });
  if (!next) return { resources: traced, ignoredValues, pending };

  const nexts = counterpartsOf(printed, next);
  const isSecret = (index: number) => printed[index]?.kind === "Secret";
  const hasNewSecret = printed.some(
    ({ value }, index) => isSecret(index) && !isSameValue(value, nexts[index] ?? value),
  );
  // A chart that looks for something which it does not make may well find it, and keep its password by that.
  const isInDoubt = hasNewSecret && !first.isOffline && !render(nextUpgradeOf(job, printed, "only-installed"));
  const certain = nexts.map((one, index) => (isInDoubt && isSecret(index) ? undefined : one));
  return { resources: withUnstableValues(traced, certain, job.key.slice(0, 6)), ignoredValues, pending };
}
