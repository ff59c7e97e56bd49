import { firstWriterOf } from "../source/origin";
import type { Claim } from "../kubernetes/storage";
import type { Change } from "../changes/change";
import { defineFix, type Fix, type Proposal } from "./fix";
import { restoreClaim } from "./restore-claim";
import { restorationsOfRemoved } from "./restore-removed";

export const restoreMissingClaim = defineFix({
  id: restoreClaim.id,
  description:
    "Puts back a claim that the git revision has, with its volume and their lines in a kustomization. A deleted file " +
    "comes back whole. For a claim that a chart makes, it restores the one value whose change took the claim away.",
  propose: (claim: Claim, proposal: Proposal): Proposal => ({
    ...proposal,
    changes: [],
    goesBack: true,
    addsFiles: true,
    holds: (after, edited) => edited?.successorOf(claim) !== undefined && proposal.holds(after, edited),
  }),
});

/** For a claim of the git revision that is still named, and that its removal does not delete. */
export function restorationsOfMissing(change: Change, claim: Claim): (Fix | undefined)[] {
  // `claim-dropped` has its own.
  if (change.drops.some(({ claimChange }) => claimChange.claim === claim)) return [];
  // The plan has no row for a claim that nothing deploys.
  const removed = change.claimChanges.find((one) => one.claim === claim) ?? {
    name: claim.displayName,
    claim,
    holder: claim,
    at: firstWriterOf(claim.value.origin),
  };
  return restorationsOfRemoved(change, removed, "git").map((proposal) => restoreMissingClaim(claim, proposal));
}
