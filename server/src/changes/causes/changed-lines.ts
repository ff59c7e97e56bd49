import { groupBy } from "../../source/collections";
import type { Origin } from "../../source/origin";
import type { SourceText } from "../../source/text";
import { isInOtherCheckout } from "../../files/other-checkouts";
import { ancestorsOf, isOnDisk, isWithin } from "../../files/paths";
import type { Skipped } from "../../files/skipped";
import type { Comparison } from "../matching/comparison";
import type { Unit } from "../matching/units";
import { placeAt, type Place } from "../unread/gap";

export interface ChangedLine {
  readonly text: string;
  readonly at: Origin;
}

/** The lines that only one version of a file has, those of the present first. */
export function changedLinesIn({ past, present }: Comparison, path: string): ChangedLine[] {
  const old = past.files.current(path)?.source;
  const next = present.files.current(path)?.source;
  return old === next ? [] : [...onlyIn(next, old), ...onlyIn(old, next)];
}

/** A line that both have counts where this one has it more often. */
function onlyIn(source: SourceText | undefined, other: SourceText | undefined): ChangedLine[] {
  if (!source) return [];
  const shared = groupBy(other?.text.split("\n") ?? [], (line) => line.trim());
  const document = { source, start: 0, end: source.text.length };
  return Array.from(source.text.matchAll(/\S.*/g))
    .filter(([text]) => shared.get(text.trim())?.pop() === undefined)
    .map(({ 0: text, index: start }) => ({ text, at: { document, start, keyStart: start, end: start + text.length } }));
}

const isSetting = ({ text }: ChangedLine) => !/^(#|---)/.test(text);

/** The first setting that changed in a file, from a one-based line on if there is any. */
export function changedLineIn(comparison: Comparison, path: string, from = 1): Place {
  const lines = changedLinesIn(comparison, path);
  const places = [...lines.filter(isSetting), ...lines].map(({ at }) => placeAt(comparison, at));
  const isGone = !comparison.present.files.current(path);
  return places.find(({ line = 1 }) => line >= from) ?? places[0] ?? { file: path, isPast: isGone };
}

/** The line that the author changed, for a part that is named at `place`: there, in what it is made from, or in what holds it. */
export function changedLineNear(
  comparison: Comparison,
  { file, line }: Pick<Skipped, "file" | "line">,
  units: readonly (Unit | undefined)[],
): Place {
  const { past, present, live, files } = comparison;
  const isChanged = (path: string) =>
    !path.endsWith("/") && !isInOtherCheckout(path) && past.files.current(path) !== present.files.current(path);
  if (isChanged(file)) return changedLineIn(comparison, file, line);
  const builds = units.flatMap((unit) => unit?.build ?? []);
  const holders = builds.flatMap(({ id }) =>
    [live.after, live.before].flatMap(({ lineage }) =>
      [...lineage.ancestorsOf(id)].flatMap((one) => lineage.build(one) ?? []),
    ),
  );
  const nearness = (path: string) => ancestorsOf(file).findIndex((folder) => isWithin(path, folder));
  const nearestOf = (paths: readonly string[]) =>
    paths.filter((path) => isOnDisk(path) && isChanged(path)).sort((a, b) => nearness(a) - nearness(b))[0];
  const changed =
    nearestOf(builds.flatMap(({ reads }) => [...reads])) ??
    nearestOf([...holders.flatMap((build) => [...build.files.keys()]), ...files, ...present.buildSet.declaring]);
  const isPast = past.files.holds(file) && !present.host.exists(file);
  return changed === undefined ? { file, line, isPast } : changedLineIn(comparison, changed);
}
