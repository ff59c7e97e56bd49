import { distinctBy } from "../../source/collections";
import { differencesAt, type Difference } from "../../kubernetes/differences";
import { ATTRIBUTES_CLASS, refusedChanges, type RefusedChange } from "../../kubernetes/immutability";
import type { KubeObject } from "../../kubernetes/object";
import { parseQuantity } from "../../kubernetes/quantity";
import { Claim } from "../../kubernetes/storage";
import { invalidMetadataIn } from "../../kubernetes/validation/metadata";
import type { Update } from "../../builds/tool";
import { classOf } from "../../storage/classes";
import { isIdentified, liveClaimOf, liveNamed } from "../../storage/live";
import { hasFixedSize } from "../../storage/volumes";
import type { Comparison } from "../matching/comparison";
import type { Pair } from "../matching/pairs";
import { storageEditsOf, WORDS, type StorageEdit } from "./operators";
import { keepsFormerValues } from "./reused-values";
import { toolOf } from "../../builds/sources";

export interface Refusal extends RefusedChange {
  /** A clause such as `a claim cannot shrink`. */
  readonly why: string;
  /** The API server answers Forbidden and not Invalid, so no tool goes on to delete the object by force. */
  readonly isForbidden?: boolean;
  /** The value is wrong in itself, so the object cannot be created with it either. */
  readonly isInvalid?: boolean;
}

/** What comes of sending an object of the present over its counterpart. */
export interface Edit extends Pair {
  readonly update: Update;
  readonly refusals: readonly Refusal[];
  /** Of a custom resource. Those that a webhook refuses are among `refusals` too. */
  readonly storageEdits: readonly StorageEdit[];
  /** Whether the tool answers the refusals by deleting the object and creating it again. */
  readonly isForced: boolean;
}

export const SIZE_PATH = ["spec", "resources", "requests", "storage"];

export function editOf(comparison: Comparison, pair: Pair): Edit {
  const before = pair.before.object;
  const after = pair.after.object;
  const tool = toolOf(pair.after.unit.delivery);
  const update = tool.update(before, after);
  const isSent =
    update.mode !== "skip" &&
    update.mode !== "recreate" &&
    before !== after &&
    !keepsFormerValues(comparison, pair.before.unit);
  const all = isSent ? [...fieldRefusals(comparison, before, after), ...metadataRefusals(before, after)] : [];
  const ofClaim =
    isSent && before instanceof Claim && after instanceof Claim ? claimRefusals(comparison, before, after) : [];
  const storageEdits = (isSent ? storageEditsOf(comparison, pair) : []).filter(
    ({ difference }) => !tool.keepsLive?.(after, difference.path),
  );
  const ofWebhook = distinctBy(
    storageEdits.filter(({ response }) => response === "refused").map(refusalOf),
    ({ differences: [{ path }] }) => path.join(),
  );
  // Under force a refusal is a deletion, which an old snapshot must not hide.
  const found = update.mode === "force" ? undefined : liveNamed(comparison.after, after, after.kind, after.name);
  const live = found && isIdentified(comparison.after, after) ? found : undefined;
  const isDone = ({ path, after: value }: Difference) =>
    live !== undefined && value !== undefined && differencesAt(path, live.value.get(...path), value).length === 0;
  const refusals: Refusal[] = [...all, ...ofClaim, ...ofWebhook].filter(({ differences }) =>
    differences.some((one) => !tool.keepsLive?.(after, one.path) && !isDone(one)),
  );
  return {
    ...pair,
    update,
    refusals,
    storageEdits,
    isForced: update.mode === "force" && refusals.some(({ isForbidden }) => !isForbidden),
  };
}

export function refusalOf({ claim, what, difference }: StorageEdit): Refusal {
  const why = `the webhook of ${claim.owner.operator.name} does not allow ${WORDS[what]}`;
  return { field: difference.path.slice(1).join("."), why, differences: [difference] };
}

function fieldRefusals({ after: graph }: Comparison, before: KubeObject, after: KubeObject): Refusal[] {
  return refusedChanges(before, after).flatMap((change) => {
    if (change.field !== ATTRIBUTES_CLASS) return { ...change, why: `${change.field} is immutable` };
    // A claim may back out of a class that its driver has not applied.
    const status = after instanceof Claim ? liveClaimOf(graph, after)?.value.get("status") : undefined;
    if (status && !status.get("currentVolumeAttributesClassName")) return [];
    return { ...change, why: `${change.field} can be changed, but not removed` };
  });
}

const metadataRefusals = (before: KubeObject, after: KubeObject): Refusal[] =>
  invalidMetadataIn(before.value, after.value).map(({ why, ...difference }) => ({
    field: difference.path.join("."),
    why,
    isInvalid: true,
    differences: [difference],
  }));

/** The changes that are refused or not according to the claim's class and its live state. */
function claimRefusals({ before: past, after: graph }: Comparison, before: Claim, after: Claim): Refusal[] {
  const { name, isAssumed } = classOf(graph, after);
  const old = classOf(past, before);
  const defaulted = before.className ? undefined : old.name;
  const refusals: Refusal[] = [];
  if (defaulted !== undefined && name !== undefined && after.className && name !== defaulted) {
    const why = `it ${old.isAssumed ? "presumably " : ""}got the default class "${defaulted}", and storageClassName is immutable`;
    const difference = { path: ["spec", "storageClassName"], before: undefined, after: after.className };
    refusals.push({ field: "storageClassName", why, differences: [difference] });
  }
  if (before.size && !after.size) {
    const difference = { path: SIZE_PATH, before: before.size, after: undefined };
    refusals.push({ field: "size", why: "a claim must request a size", isInvalid: true, differences: [difference] });
  }
  const live = liveClaimOf(graph, after);
  const growth = after.bytes === before.bytes ? 0 : Math.sign((after.bytes ?? NaN) - ((live ?? before).bytes ?? NaN));
  // A request may go back down for as long as it stays above what the volume has.
  const capacity = parseQuantity(live?.value.get("status", "capacity", "storage")?.text ?? "") ?? Infinity;
  if (growth < 0 ? (after.bytes ?? 0) <= capacity : growth > 0 && hasFixedSize(graph, after)) {
    const itsClass = isAssumed ? "the class that is taken to be the default" : "its class";
    const why = growth < 0 ? "a claim cannot shrink" : `${itsClass} does not have allowVolumeExpansion: true`;
    const difference = { path: SIZE_PATH, before: before.size, after: after.size };
    const has =
      growth < 0 && live?.bytes !== undefined && live.bytes !== before.bytes
        ? `, and the snapshot shows ${live.size?.text ?? ""}`
        : "";
    refusals.push({ field: "size", why: why + has, isForbidden: growth > 0, differences: [difference] });
  }
  return refusals;
}
