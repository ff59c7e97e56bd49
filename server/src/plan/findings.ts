import { distinctBy, groupBy } from "../source/collections";
import { fileOf, headSpan, type Origin } from "../source/origin";
import type { Revision } from "../index/revision";
import type { Change } from "../changes/change";
import { isFailing } from "../changes/claims/claim-change";
import type { ClaimId } from "../changes/claims/stakes";
import { isSuppressedAt, isSuppressedIn, suppressesAnywhere } from "../findings/suppression";
import { causeOf, findingsOf } from "../findings/blame";
import { compareFindings, type Finding } from "../findings/finding";
import type { ChangeOccurrence, Occurrence } from "../findings/occurrences";
import { referenceOf, type Gate, type Judgement } from "./gate";
import { moveFor, type SuggestedMove } from "./moves";

/** What a rule that compares revisions says of some claims. */
export interface PlannedFinding extends Judgement {
  readonly finding: Finding;
  readonly claims: readonly ClaimId[];
  /** What keeps the data, where a procedure can. */
  readonly moves: readonly SuggestedMove[];
  /** The line of each of its claims fails the plan already, and says the same. */
  readonly isRepeat: boolean;
}

/** Each warning about storage fails the plan. A baseline does not excuse one, and a suppression does once it is merged. */
export function plannedFindingsOf(change: Change, all: readonly ChangeOccurrence[], gate: Gate): PlannedFinding[] {
  const counted = all.filter(
    ({ rule, subject, severity, claims }) =>
      claims.length > 0 && severity !== "info" && !change.settings.isMuted(rule.id, subject.site.folder),
  );
  const isWanted = (_: Revision, occurrence: Occurrence, at: Origin) => !isSuppressedInBoth(change, occurrence, at);
  return [...groupBy(counted, causeOf).values()]
    .flatMap((group) =>
      findingsOf(change.present, group, isWanted).map((finding) => {
        const own = group.filter((one) => finding.occurrences.includes(one));
        const claims = distinctBy(
          own.flatMap((one) => one.claims),
          (claim) => [referenceOf(claim), claim.site.cluster].join(),
        );
        const isRefusal = own.some((one) => one.isRefusal);
        const isRepeat = own.every(({ claimChange }) => claimChange !== undefined && isFailing(claimChange.action));
        const moves = distinctBy(
          claims.flatMap((claim) => moveFor(change, claim) ?? []),
          (move) => JSON.stringify(move),
        );
        return { finding, claims, moves, isRepeat, ...gate.judgeClaims(claims, isRefusal) };
      }),
    )
    .sort((a, b) => compareFindings(a.finding, b.finding));
}

function isSuppressedInBoth(change: Change, { rule, subject, at: own }: Occurrence, at: Origin): boolean {
  const former = change.predecessorOf(subject);
  const wasCommitted = (origin: Origin) =>
    suppressesAnywhere(change.past.files.current(fileOf(origin))?.source, rule.id);
  return (
    [at, own.origin].some((origin) => isSuppressedAt(headSpan(origin), rule.id) && wasCommitted(origin)) ||
    [subject, former].every((one) => one !== undefined && isSuppressedIn(one, rule.id))
  );
}
