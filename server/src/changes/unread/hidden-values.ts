import { isSameValue, Mapping, type Value } from "../../source/value";
import { changesBetween, DECIDES_CLAIMS, storageFieldsOf } from "../../kubernetes/storage-fields";
import { skippedAt } from "../../files/skipped";
import { changedLineNear } from "../causes/changed-lines";
import { isFailing, type ClaimChange } from "../claims/claim-change";
import type { Removals } from "../delivery/removals";
import type { Comparison } from "../matching/comparison";
import { unitOf, type Unit } from "../matching/units";
import type { Gap } from "./gap";
import { deletedBuilds } from "./parts";

/** The releases that are rendered without some of their values, where those have changed or may have made claims that now go. */
export function gapsInHiddenValues(
  comparison: Comparison,
  removals: Removals,
  claimChanges: readonly ClaimChange[],
): Gap[] {
  const { before, partners } = comparison.units;
  const failing = new Set(
    claimChanges.filter(({ action }) => isFailing(action)).map(({ holder }) => holder.site.build),
  );
  const deleted = deletedBuilds(comparison, removals);
  const gapOf = (unit: Unit, others: readonly Unit[], at: Value | undefined, reason: string): Gap => {
    const file = unit.build?.entry ?? unit.site.folder;
    const named = at ? skippedAt(at.origin, "unknown-values", reason) : { file };
    const remedy =
      "Keep the values that bear on storage in the repository, in plain text. Otherwise, compare them by hand.";
    return {
      ...changedLineNear(comparison, named, [unit, ...others]),
      cause: "unknown-values",
      reason,
      remedy,
      unit,
      namedIn: file,
    };
  };
  const ofDeleted = [...deleted].flatMap(([build, removal]) => {
    const hidden = build.output.hiddenValues?.find(({ written }) => mayDecideClaims(written, undefined));
    if (!hidden || failing.has(build)) return [];
    const reason = `the values in ${hidden.name} cannot be read, and may make claims that this change deletes. ${removal.reason.replace(/\.$/, "")}`;
    return gapOf(unitOf(build), [], undefined, reason);
  });
  const ofChanged = before.flatMap((old) => {
    const unit = partners.get(old);
    if (!old.build || deleted.has(old.build) || [old, unit].some((one) => one?.build?.coverage === "unread") || !unit)
      return [];
    const olds = new Map(old.build.output.hiddenValues?.map(({ name, written }) => [name, written]));
    const nexts = new Map(unit.build?.output.hiddenValues?.map(({ name, written }) => [name, written]));
    const name = [...olds.keys(), ...nexts.keys()].find(
      (key) =>
        (olds.has(key) !== nexts.has(key) || !isSameValue(olds.get(key), nexts.get(key))) &&
        mayDecideClaims(olds.get(key) ?? nexts.get(key), olds.has(key) ? nexts.get(key) : undefined),
    );
    const reason = `the values in ${name ?? ""} change, and cannot be read`;
    return name === undefined ? [] : gapOf(unit, [old], nexts.get(name), reason);
  });
  return [...ofDeleted, ...ofChanged];
}

/** Whether going from some values to others may. Where only the values of a file are encrypted, its keys tell. */
function mayDecideClaims(values: Value | undefined, others: Value | undefined): boolean {
  if (!(values instanceof Mapping) || (others && !(others instanceof Mapping))) return true;
  return changesBetween(storageFieldsOf(values, DECIDES_CLAIMS), storageFieldsOf(others, DECIDES_CLAIMS)).length > 0;
}
