import { distinctBy } from "../../source/collections";
import { CannotEdit } from "../../source/edit/edit";
import type { FileEdit } from "../../source/edit/file-edits";
import { isWorkload } from "../../kubernetes/workload";
import { CONFIG_NAME } from "../../config/config";
import type { Explorer } from "../../graph/explorer";
import type { Change } from "../../changes/change";
import { isFailing, type Cause } from "../../changes/claims/claim-change";
import { idOfClaim, type ClaimId } from "../../changes/claims/stakes";
import type { MoveTarget } from "../../changes/moves";
import { judgeChange } from "../../findings/occurrences";
import { RULES } from "../../rules/registry";
import { editsToApprove, keyOfWanted } from "../../plan/approving";
import { plannedFindingsOf, type PlannedFinding } from "../../plan/findings";
import { Gate, referenceOf } from "../../plan/gate";
import { MoveOutcome } from "./outcome";
import type { MoveDraft } from "./procedure";
import { kindOf } from "./request";

export interface Approvals {
  readonly edits: readonly FileEdit[];
  readonly approved: readonly string[];
  /** What the move does not cure, for a claim that moves. */
  readonly failures: readonly string[];
}

/** A failing line of the plan. */
interface Failure {
  readonly claims: readonly ClaimId[];
  /** Those of them for which it still holds after the move. */
  readonly uncured: readonly ClaimId[];
  readonly message: string;
}

/** `lost-mount`: a workload does not find its data. */
type Reason = Cause | "lost-mount";

const EDIT_IS_REFUSED: readonly Reason[] = ["refused", "forced", "uninstalled"];
const OLD_CLAIM_GOES: readonly Reason[] = [
  "left",
  "owner-deleted",
  "owner-changed",
  "reinstalled",
  "rolled-back",
  "lost-mount",
];

/** What each part of a move cures. Nothing cures the rest, such as a scale-down. */
const CURES: readonly (readonly [keyof MoveTarget, readonly Reason[]])[] = [
  ["name", [...EDIT_IS_REFUSED, ...OLD_CLAIM_GOES]],
  ["namespace", [...EDIT_IS_REFUSED, ...OLD_CLAIM_GOES, "namespace-deleted"]],
  ["node", [...EDIT_IS_REFUSED, "lost-mount"]],
  ["className", EDIT_IS_REFUSED],
  ["size", EDIT_IS_REFUSED],
];

/** An approval covers all that happens to its claim. So a claim gets one only if the move cures every line that fails for it. */
export function approvalsFor(change: Change, edited: Explorer, draft: MoveDraft): Approvals {
  const gate = new Gate(change, []);
  const outcome = new MoveOutcome(change, edited, draft);
  const lines = failuresOf(change, gate, outcome);
  const { hazards } = outcome;

  const wantedBy = (claims: readonly ClaimId[]) => gate.judgeClaims(claims, true).toApprove;
  const uncured = [...lines.flatMap((line) => line.uncured), ...hazards.flatMap(({ claims }) => claims)];
  const withheld = new Set(wantedBy(uncured).map(keyOfWanted));
  const all = distinctBy(wantedBy(lines.flatMap(({ claims }) => claims)), keyOfWanted);
  const wanted = all.filter((one) => !withheld.has(keyOfWanted(one)));

  const open = lines.filter(({ claims, uncured }) => uncured.length > 0 && claims.some((one) => outcome.memberOf(one)));
  const failures = [...new Set([...open, ...hazards].map(({ message }) => message))];
  const reason = `Merge only after the script of claimcheck move has run, for claim ${draft.request.claim} and all that goes along`;
  try {
    return {
      edits: wanted.length > 0 ? editsToApprove(change, wanted, reason) : [],
      approved: [...new Set(wanted.flatMap((one) => one.target.claim ?? []))],
      failures,
    };
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error;
    const failure = `The approval cannot be written in ${CONFIG_NAME}: ${error.message}.`;
    return { edits: [], approved: [], failures: [...failures, failure] };
  }
}

function failuresOf(change: Change, gate: Gate, outcome: MoveOutcome): Failure[] {
  const ofClaims = change.claimChanges
    .filter(({ action }) => isFailing(action))
    .map(({ name, holder, cause, reason }): Failure => {
      const claim = idOfClaim(name, holder);
      const uncured = cures(outcome, cause, claim) ? [] : [claim];
      return { claims: [claim], uncured, message: `${referenceOf(claim)}: ${reason}` };
    });
  const ofFindings = plannedFindingsOf(change, judgeChange(change, RULES).all, gate).map((planned): Failure => ({
    claims: planned.claims,
    uncured: planned.claims.filter((claim) => !curesFinding(change, outcome, planned, claim)),
    message: planned.finding.message,
  }));
  return [...ofClaims, ...ofFindings].filter(({ claims }) => gate.judgeClaims(claims, true).fails);
}

function cures(outcome: MoveOutcome, reason: Reason, claim: ClaimId): boolean {
  const isCurable = CURES.some(([part, reasons]) => outcome.target[part] !== undefined && reasons.includes(reason));
  return isCurable && outcome.arrives(claim);
}

function curesFinding(
  change: Change,
  outcome: MoveOutcome,
  { finding, claims }: PlannedFinding,
  claim: ClaimId,
): boolean {
  const { subject, about, claimChange } = finding.occurrences[0];
  switch (finding.rule) {
    case "claim-destroyed":
      return claimChange !== undefined && cures(outcome, claimChange.cause, claim);
    case "claim-dropped":
    case "data-left-behind": {
      const isOfContents = change.restarts.some(
        ({ mounts, containers }) => containers.after.workload === subject && mounts.after.claimName === about,
      );
      return !isOfContents && cures(outcome, "lost-mount", claim) && outcome.isFoundBy(subject, claim);
    }
    case "immutable-field": {
      if (!isWorkload(subject)) return cures(outcome, "refused", claim);
      // A workload that the guide deletes can come back in any form. One that only grows must be the same in all else.
      const isReplaced = kindOf(outcome.target) !== "grow" || about === "volumeClaimTemplates";
      // The line names all the workload's claims, and moving one of them replaces it.
      return isReplaced && claims.some((one) => cures(outcome, "refused", one));
    }
    default:
      return false;
  }
}
