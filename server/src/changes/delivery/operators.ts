import type { Step, Value } from "../../source/value";
import { differencesAt, type Difference } from "../../kubernetes/differences";
import { isOperated, type Operated, type OperatorClaim, type Response } from "../../kubernetes/operated";
import { classOf } from "../../storage/classes";
import type { Cause } from "../claims/claim-change";
import type { Comparison } from "../matching/comparison";
import type { Pair } from "../matching/pairs";

/** One edit of the storage that a custom resource asks for, and what its operator makes of it. */
export interface StorageEdit {
  /** As the past has it. */
  readonly claim: OperatorClaim;
  readonly what: "growth" | "shrink" | "otherClass" | "scale-down" | "removal";
  readonly response: Response;
  readonly difference: Difference;
}

export const WORDS: Record<StorageEdit["what"], string> = {
  growth: "a larger size",
  shrink: "a smaller size",
  otherClass: "another class",
  "scale-down": "a lower count",
  removal: "the removal of this storage",
};

const namesakeIn = ({ claims }: Operated, { displayName }: OperatorClaim) =>
  claims.find((claim) => claim.displayName === displayName);

export function storageEditsOf(comparison: Comparison, pair: Pair): StorageEdit[] {
  const before = pair.before.object;
  const after = pair.after.object;
  if (!isOperated(before) || !isOperated(after) || pair.how === "renamed") return [];
  const edits = before.claims
    .filter(({ storage }) => !storage.isScratch)
    .flatMap((claim) => editsOf(comparison, claim, after));
  const isAllIgnored = after.operator.ignoresAll && edits.some(({ response }) => response === "ignored");
  return isAllIgnored ? edits.filter(({ response }) => response !== "applied") : edits;
}

function editsOf({ before: past }: Comparison, claim: OperatorClaim, resource: Operated): StorageEdit[] {
  const next = namesakeIn(resource, claim);
  const edit = (what: StorageEdit["what"], response: Response | undefined, before?: Value, after?: Value) => {
    const path = pathTo(resource.value, after) ?? pathTo(claim.owner.value, before);
    if (!response || !path) return [];
    const difference = { path, before: claim.owner.value.get(...path), after: resource.value.get(...path) };
    return [{ claim, what, response, difference }];
  };
  const { at, count, whenRemoved, whenScaled } = claim.storage;
  if (!next) return whenRemoved === "refused" && !resource.spec()?.hasUnknown ? edit("removal", "refused", at) : [];

  const { operator } = resource;
  const growth = Math.sign((next.bytes ?? NaN) - (claim.bytes ?? NaN));
  // To spell out the default class, which may not be known, need be no change.
  const oldClass = classOf(past, claim).name;
  const newClass = next.className?.string;
  const isOtherClass = oldClass !== undefined && newClass !== undefined && oldClass !== newClass;
  const isScaledDown = (next.count ?? NaN) < (claim.count ?? NaN);
  // RabbitMQ, the one operator that fails on fewer nodes, does allow none at all.
  const isScalingBarred = whenScaled === "refused" || (whenScaled === "stalls" && next.count !== 0);
  return [
    ...(growth > 0
      ? edit(
          "growth",
          operator.growsOnlyWith?.isSetIn(resource) === false ? "ignored" : operator.growth,
          claim.size,
          next.size,
        )
      : []),
    ...(growth < 0 ? edit("shrink", operator.shrink, claim.size, next.size) : []),
    ...(isOtherClass ? edit("otherClass", operator.otherClass, claim.className, next.className) : []),
    ...(isScaledDown && isScalingBarred ? edit("scale-down", whenScaled, count, next.storage.count) : []),
  ];
}

function pathTo(root: Value, target: Value | undefined): Step[] | undefined {
  if (root === target) return [];
  for (const [step, child] of [...root.items.entries(), ...root.entries]) {
    const rest = target && pathTo(child, target);
    if (rest) return [step, ...rest];
  }
  return undefined;
}

/** `delete` leaves it to the reclaim policy whether the disk is destroyed. */
export interface OperatorAction {
  readonly action: "delete" | "remove" | "refuse" | "orphan" | "grow";
  readonly cause: Cause;
  readonly reason: string;
  readonly trigger: Value;
}

/** What an operator does to one of its claims when their resource is updated. `isWanted`: the resource still asks for it. */
export function actionOf(
  claim: OperatorClaim,
  isWanted: boolean,
  resource: Operated,
  edits: readonly StorageEdit[],
): OperatorAction | undefined {
  const { operator, title, heading } = resource;
  const own = edits.filter((edit) => edit.claim === claim && (edit.what !== "scale-down" || !isWanted));
  const answered = (...responses: Response[]) => own.find(({ response }) => responses.includes(response));
  const triggerOf = ({ difference }: StorageEdit) => difference.after ?? heading;
  const barred = answered("refused", "stalls");
  if (barred) {
    const reason =
      barred.response === "refused"
        ? `The webhook of ${operator.name} refuses ${WORDS[barred.what]}.`
        : `The change is accepted, but ${operator.name} then fails on ${WORDS[barred.what]}.`;
    return { action: "refuse", cause: "refused", reason, trigger: triggerOf(barred) };
  }
  if (edits.some(({ response }) => response === "refused")) return undefined;
  if (!isWanted) return leftBehind(claim, resource);

  const immutable = claim.storage.whenDeleted === "deleted" ? immutableEditOf(claim, resource) : undefined;
  if (immutable) {
    const field = immutable.path.findLast((step) => typeof step === "string") ?? "";
    const reason = `For a change of ${field}, ${operator.name} deletes the StatefulSet of ${title}, which takes its claims along under whenDeleted: Delete.`;
    return { action: "delete", cause: "forced", reason, trigger: immutable.after ?? heading };
  }
  const grown = answered("applied");
  return (
    grown && {
      action: "grow",
      cause: "grown",
      reason: `It grows from ${claim.size?.text ?? ""}.`,
      trigger: triggerOf(grown),
    }
  );
}

/** The first edit for which the operator deletes its StatefulSet, and makes another. */
function immutableEditOf(claim: OperatorClaim, resource: Operated): Difference | undefined {
  const defaults = resource.operator.recreatesSetFor;
  const next = namesakeIn(resource, claim);
  if (!defaults || !next) return undefined;
  const ofFields = Object.entries(defaults).flatMap(([field, absent]) => {
    const [before, after] = [claim.owner, resource].map((one) => one.spec(field));
    return (before?.text ?? absent) === (after?.text ?? absent) ? [] : { path: [field], before, after };
  });
  const ofMetadata = ["labels", "annotations"].flatMap((key) =>
    differencesAt([key], claim.storage.at.get("metadata", key), next.storage.at.get("metadata", key)),
  );
  return [...differencesAt(["spec"], claim.spec(), next.spec()), ...ofMetadata, ...ofFields][0];
}

function leftBehind(claim: OperatorClaim, resource: Operated): OperatorAction | undefined {
  const next = namesakeIn(resource, claim);
  const isUnreadable = next ? next.count === undefined : hasUnreadablePart(resource.spec());
  if (isUnreadable) return undefined;
  const { storage } = next && !resource.operator.marksClaims ? next : claim;
  const isDeleted = (next ? storage.whenScaled : storage.whenRemoved) === "deleted";
  const trigger = next?.storage.count ?? resource.heading;
  const { copyOf } = claim.storage;
  const hasCopy =
    copyOf !== undefined && resource.claims.some((one) => one.storage.copyOf === copyOf && (one.count ?? 0) > 0);
  if (isDeleted && hasCopy) {
    const reason = `${resource.title} gives up this member. The claim is deleted, and other members have its data.`;
    return { action: "remove", cause: "scaled-down", reason, trigger };
  }
  return {
    action: isDeleted ? "delete" : "orphan",
    cause: next ? "scaled-down" : "template-gone",
    reason: `${resource.title} ${next ? "is scaled down" : "no longer asks for it"}, and ${resource.operator.name} ${isDeleted ? "deletes" : "keeps"} the claim.`,
    trigger,
  };
}

/** A placeholder in a string hides no storage, but a value of unknown shape may. */
function hasUnreadablePart(value: Value | undefined): boolean {
  if (!value) return false;
  return value.isUnknown
    ? value.text === undefined
    : [...value.items, ...value.entries.values()].some(hasUnreadablePart);
}
