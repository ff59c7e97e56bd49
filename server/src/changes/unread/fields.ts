import { distinctBy } from "../../source/collections";
import type { Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { isOperated } from "../../kubernetes/operated";
import { StorageObject } from "../../kubernetes/storage";
import { changesBetween, storageFieldsOf, type FieldChange } from "../../kubernetes/storage-fields";
import { fieldsOf, toolOf } from "../../builds/sources";
import { isWorkload } from "../../kubernetes/workload";
import { isFailing, type ClaimChange } from "../claims/claim-change";
import { bearsOnData } from "../claims/stakes";
import type { Edit } from "../delivery/updates";
import type { Comparison } from "../matching/comparison";
import type { Unit } from "../matching/units";
import { placeAt, type Gap } from "./gap";

/** The changed fields that are not modelled, or whose values are not known, on objects that deliver or hold storage. */
export function gapsInFields(
  comparison: Comparison,
  edits: readonly Edit[],
  claimChanges: readonly ClaimChange[],
): Gap[] {
  const failing = new Set(claimChanges.filter(({ action }) => isFailing(action)).map(({ holder }) => holder));
  const sent = edits.filter(({ before, update }) => update.mode !== "skip" && !failing.has(before.object));
  const gaps = [
    ...comparison.units.before.flatMap((unit) => ofOwner(comparison, unit)),
    ...sent.flatMap((edit) => ofHolder(comparison, edit) ?? ofSealedVariables(comparison, edit) ?? []),
  ];
  return distinctBy(gaps, ({ file, line, reason, unit }) => [file, line, reason, unit?.site.cluster].join("\n"));
}

function ofOwner(comparison: Comparison, before: Unit): Gap[] {
  const unit = comparison.units.partners.get(before);
  const old = before.build?.owner;
  const owner = unit?.build?.owner;
  const fields = owner && fieldsOf(owner);
  // All that an unread build is given counts among its inputs.
  if (!old || !fields || unit.build.role === "unread") return [];
  const [change] = changesBetween(fields.unknownIn(old.get("spec")), fields.unknownIn(owner.get("spec")));
  const mayHoldData = before.build.partial || before.objects.some((one) => bearsOnData(comparison.before, one));
  if (!change || !mayHoldData) return [];
  return [
    gapAt(comparison, unit, change, {
      reason: `spec.${change.path} of ${toolOf(unit.delivery).title} changes, and what that does to its claims is not modelled`,
      remedy: "Compare what its tool renders before and after.",
    }),
  ];
}

function ofHolder(comparison: Comparison, { before: { object: old }, after: { object, unit } }: Edit): Gap | undefined {
  const holds = isOperated(old)
    ? !old.operator.isMover
    : old instanceof StorageObject || (isWorkload(old) && old.claimTemplates.length > 0);
  if (!holds || old === object) return undefined;
  const ownFields = ({ value }: KubeObject) =>
    storageFieldsOf(value, isWorkload(old) ? /^volumeClaimTemplates$/ : undefined);
  // A step that fails leaves no fields at all, and is listed with its build.
  const changes = [old, object].some((one) => one.spec()?.isUnknown)
    ? []
    : changesBetween(ownFields(old), ownFields(object));
  const open = changes.find(({ before, after }) => before?.isUnknown === true || after?.isUnknown === true);
  if (open) {
    return gapAt(comparison, unit, open, {
      reason: `${open.path} of ${object.title} changes, and is left to a placeholder`,
      remedy: "Write the value in the repository, or check that it stays as it is in the cluster.",
    });
  }
  const layout = isOperated(old) ? changeOfLayout(old, object) : undefined;
  if (layout) {
    return gapAt(comparison, unit, layout, {
      reason: `${layout.path} of ${object.title} changes, and its servers may then not find or open their data`,
      remedy: "Look in the operator's manual for what that does to the data.",
    });
  }
  const named =
    isOperated(old) && isOperated(object)
      ? old.claimNames.find((name) => object.claimNames.every(({ text }) => text !== name.text))
      : undefined;
  const change = named && changes.find(({ before }) => before === named);
  return (
    change &&
    gapAt(comparison, unit, change, {
      reason: `${object.title} no longer names claim "${named.text ?? ""}", and what its operator does about that is not modelled`,
      remedy: "Check that the data is where the resource now looks for it.",
    })
  );
}

/** A setting of the directory that an operator's servers use on their claims, or a step back to an earlier major version. */
function changeOfLayout(old: KubeObject, next: KubeObject): FieldChange | undefined {
  const changesIn = (key: RegExp) => changesBetween(storageFieldsOf(old.value, key), storageFieldsOf(next.value, key));
  const majorOf = (value: Value | undefined) => Number(/^(?:[^@]*:)?v?(\d+)/.exec(value?.text ?? "")?.[1]);
  const isOwn = ({ path }: FieldChange) => !path.includes("[");
  return [
    ...changesIn(/subPath|^dataDir/i),
    ...changesIn(/^(version|image|imageName|postgresVersion)$/).filter(
      ({ before, after }) => majorOf(after) < majorOf(before),
    ),
  ].find(isOwn);
}

/** The placeholder is the same on both sides, and what Flux fills in is not. */
function ofSealedVariables(comparison: Comparison, { before, after: { object, unit } }: Edit): Gap | undefined {
  const olds = before.unit.build?.output.sealedVariables ?? new Map<string, Value>();
  const changes = changesBetween(olds, unit.build?.output.sealedVariables ?? olds);
  const fields = changes.length > 0 ? [...storageFieldsOf(object.value)] : [];
  for (const change of changes) {
    const [path] = fields.find(([, { text }]) => text?.match(/(?<=\$\{)\w+/g)?.includes(change.path)) ?? [];
    if (path === undefined) continue;
    return gapAt(comparison, unit, change, {
      reason: `the encrypted variable ${change.path} changes, and fills in ${path} of ${object.title}`,
      remedy: "Keep the values that bear on storage in a ConfigMap, or compare the two by hand.",
    });
  }
  return undefined;
}

export function gapAt(
  comparison: Comparison,
  unit: Unit,
  { before, after }: Pick<FieldChange, "before" | "after">,
  words: Pick<Gap, "reason" | "remedy">,
): Gap {
  const value = after ?? before;
  const place = value ? placeAt(comparison, value.origin) : { file: unit.site.folder, isPast: false };
  return { ...place, ...words, cause: "unmodelled-field", unit };
}
