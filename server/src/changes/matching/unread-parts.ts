import { groupBy } from "../../source/collections";
import { fileOf, firstWriterOf } from "../../source/origin";
import type { KubeObject } from "../../kubernetes/object";
import { mentionsStorage } from "../../kubernetes/storage-words";
import { isFetchedPath, withoutCheckout } from "../../files/other-checkouts";
import { isKustomizationPath } from "../../files/paths";
import { OF_A_CHART, type Skipped } from "../../files/skipped";
import { buildOf } from "../../builds/build";
import { canonicalDigestOf } from "../../builds/inputs";
import { settingsAboveIn } from "../../builds/settings-above";
import { skippedIn } from "../../index/coverage";
import type { Revision } from "../../index/revision";
import type { Unit, Units } from "./units";
import { isPrinted } from "../../kubernetes/build-role";

/** Something in a unit that cannot be read. */
export interface UnreadPart extends Skipped {
  readonly unit: Unit;
}

/** The parts of each revision that have no equal in the other. */
export interface UnreadParts {
  readonly before: readonly UnreadPart[];
  readonly after: readonly UnreadPart[];
}

/** An unread part whose inputs are the same on both sides is no change, wherever it has moved. */
export function changedUnreadParts(past: Revision, present: Revision, units: Units): UnreadParts {
  const olds = units.before.flatMap((unit) => unreadIn(past, unit));
  const nexts = units.after.flatMap((unit) => unreadIn(present, unit));
  return { before: withoutEquals(olds, nexts), after: withoutEquals(nexts, olds) };
}

function withoutEquals(parts: readonly UnreadPart[], others: readonly UnreadPart[]): UnreadPart[] {
  const equals = groupBy(others, ({ inputs }) => inputs);
  return parts.filter(({ inputs }) => equals.get(inputs)?.pop() === undefined);
}

function unreadIn(revision: Revision, unit: Unit): UnreadPart[] {
  const { build, site } = unit;
  const paths = build ? (build.role === "manifests" ? [...build.files.keys()] : []) : [unit.id];
  const ofFiles = paths.flatMap((path) => {
    const file = revision.files.current(path);
    const faults = skippedIn(revision, path).filter(({ cause }) => cause !== "unused");
    if (faults.length === 0 || (file && !isKustomizationPath(path) && !mentionsStorage(file.source.text))) return [];
    return faults.map((skipped) => ({ ...skipped, inputs: canonicalDigestOf(file ?? revision.files.failure(path)) }));
  });
  const ofBuild = build?.output.skipped.filter(({ holdsNoStorage }) => !holdsNoStorage) ?? [];
  const settingsAbove =
    build?.partial && build.role === "manifests" ? settingsAboveIn(build, revision.files) : undefined;
  return [...ofFiles, ...ofBuild].map((skipped) => {
    const { cause, reason, file, inputs = reason } = skipped;
    const applied = givesObjects(skipped) ? settingsAbove?.(file) : undefined;
    return { ...skipped, unit, inputs: [site.cluster, cause, inputs, applied].join("\n") };
  });
}

/** A step that fails, or a file that is not there, adds nothing that a patch could change. */
const givesObjects = ({ cause }: Skipped) => cause !== "not-evaluated" && cause !== "missing-file";

export const isChart = ({ cause, unit }: UnreadPart): boolean => OF_A_CHART.includes(cause) || isPrinted(unit.build);

/** Whether an object of the past may still be there, in this part of the present. */
export function mayHold(part: UnreadPart, object: KubeObject): boolean {
  const origin = firstWriterOf(object.value.origin);
  const file = fileOf(origin);
  if (isChart(part)) return origin.indirect === true || isPrinted(buildOf(object));
  if (part.cause === "remote-resource") return isFetchedPath(file);
  if (["invalid-manifest", "unreadable-file", "outside-repository"].includes(part.cause))
    return withoutCheckout(part.file) === withoutCheckout(file) || isKustomizationPath(part.file);
  return part.cause === "not-evaluated" && !part.unit.build?.files.has(file);
}
