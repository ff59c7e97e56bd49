import type { Version } from "./server-image";

// Each gives the reason why a server cannot start on the data of another version. A tag that floats over the deciding
// number, as `mysql:8` does, gives none.

type Refusal = (from: Version, to: Version) => string | undefined;

/** Whether a version is certain to come before another. */
export function isBefore(version: Version, other: Version): boolean {
  const index = version.findIndex((part, at) => part !== other[at]);
  return (version[index] ?? Infinity) < (other[index] ?? -Infinity);
}

/** Whether a version is certain to be this one or a later one. */
export function isAtLeast(version: Version, other: Version): boolean {
  return isBefore(other, version) || other.every((part, at) => (version[at] ?? 0) === part);
}

const seriesOf = (version: Version) => version.slice(0, 2);

const NO_DOWNGRADE = "data cannot go back to an earlier series";

/** `stops` are the series that no upgrade may pass over, each with the first that lies beyond it. */
function skipped(from: Version, to: Version, stops: readonly (readonly [Version, Version])[]): string | undefined {
  const [stop] = stops.find(([series, beyond]) => isBefore(from, series) && isAtLeast(to, beyond)) ?? [];
  return stop && `the upgrade has to go through ${stop.join(".")}`;
}

export const postgresRefusal: Refusal = (from, to) => {
  // Before 10, a major version had two numbers.
  const majorOf = (version: Version) => version.slice(0, version[0] === 9 ? 2 : 1);
  const old = majorOf(from);
  const next = majorOf(to);
  return isBefore(old, next) || isBefore(next, old) ? "each major version has a format of its own" : undefined;
};

// prettier-ignore
export const mysqlRefusal: Refusal = (from, to) =>
  isBefore(seriesOf(to), seriesOf(from))
    ? NO_DOWNGRADE
    : skipped(from, to, [[[5, 7], [8]], [[8, 0], [8, 1]], [[8, 4], [9]]]);

// prettier-ignore
const MONGO_STOPS = [[[3, 6], [4]], [[4, 0], [4, 2]], [[4, 2], [4, 4]], [[4, 4], [5]], [[5, 0], [6]], [[6, 0], [7]], [[7, 0], [8]]] as const;

/** One step back works for as long as the feature compatibility version has not been raised. */
export const mongoRefusal: Refusal = (from, to) =>
  skipped(from, to, MONGO_STOPS) ?? (skipped(to, from, MONGO_STOPS) && "data cannot go back by more than one series");

// prettier-ignore
export const rabbitRefusal: Refusal = (from, to) => skipped(from, to, [[[3, 13], [4]], [[4, 2], [4, 3]]]);

// prettier-ignore
export const elasticsearchRefusal: Refusal = (from, to) =>
  isBefore(seriesOf(to), seriesOf(from)) ? NO_DOWNGRADE : skipped(from, to, [[[7, 17], [8]], [[8, 19], [9, 1]], [[8, 18], [9]]]);

export const prometheusRefusal: Refusal = (from, to) =>
  isAtLeast(from, [3]) && isBefore(to, [2, 55]) ? "the data of version 3 needs 2.55 or later" : undefined;

export const influxRefusal: Refusal = ([from], [to]) =>
  from !== undefined && to !== undefined && from !== to ? "versions 1 and 2 store their data differently" : undefined;
