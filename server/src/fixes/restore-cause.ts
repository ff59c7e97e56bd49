import type { Edit } from "../source/edit/edit";
import { fileOf } from "../source/origin";
import type { Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import type { Change } from "../changes/change";
import { editsBehind, type EditedValue } from "../changes/causes/edited-values";
import type { ClaimChange, RemovedClaim } from "../changes/claims/claim-change";
import { commentedAs, remove, set } from "./editing";
import { defineFix, type Fix, type Postcondition, type Proposal } from "./fix";

/** Each takes a trial, and perhaps a run of helm. */
export const MOST_CANDIDATES = 3;

const RENAMES_BACK =
  "Whatever refers to it by its new name, such as a dependsOn or a connection string, has to follow.";

const keyOf = ({ name, holder: { namespace, site } }: RemovedClaim) => [name, namespace, site.scopes[0]].join("\n");
const isHarmless = ({ action }: ClaimChange) => action === "grow" || action === "create";

/** The claim comes through the change, and no other claim pays for that. */
export function claimSurvives(change: Change, claimChange: RemovedClaim): Postcondition {
  const others = new Set(change.claimChanges.filter((one) => !isHarmless(one)).map(keyOf));
  others.delete(keyOf(claimChange));
  return (_, edited) => edited?.claimChanges.every((one) => isHarmless(one) || others.has(keyOf(one))) === true;
}

/** Takes one edited value back, to save a claim. */
export function takeBack(
  change: Change,
  claimChange: RemovedClaim,
  subject: KubeObject,
  edited: EditedValue,
): Proposal {
  const { path, before, after, document } = edited;
  const where = `${path.join(".")} in ${change.after.label(fileOf(document.origin))}`;
  return {
    title: `${before ? "Restore the committed" : "Remove the new"} ${where}, which keeps claim "${claimChange.name}"`,
    caution: ["metadata.name", "metadata.namespace"].includes(path.join(".")) ? RENAMES_BACK : undefined,
    edits: before ? [putBack(edited, before)] : remove(after),
    changes: [subject],
    holds: claimSurvives(change, claimChange),
  };
}

/** A deleted key returns to its place, with its comments. */
function putBack({ path, after, document, committed }: EditedValue, before: Value): Edit {
  const keys = [...(committed.get(...path.slice(0, -1))?.entries.keys() ?? [])];
  const position = keys.indexOf(String(path.at(-1)));
  const edit = set(document, path, before.toJSON(), {
    after: keys.slice(0, position).reverse(),
    before: keys.slice(position + 1),
  });
  return after ? edit : commentedAs(before, edit);
}

export const restoreCause = defineFix({
  id: "restore-value",
  description:
    "Puts back the value of the git revision whose change causes the deletion, such as an owner's name or a " +
    "replica count. Offered only where that one value is enough to keep the claim.",
  propose: takeBack,
});

export function restorationsOfCause(
  change: Change,
  claimChange: ClaimChange,
  subject: KubeObject,
): (Fix | undefined)[] {
  const candidates = editsBehind(change, claimChange, [claimChange.trigger]).slice(0, MOST_CANDIDATES);
  return candidates.map((edited) => restoreCause(change, claimChange, subject, edited));
}
