import { distinctBy } from "../../source/collections";
import type { FileEdit } from "../../source/edit/file-edits";
import { isWorkload } from "../../kubernetes/workload";
import type { Change } from "../../changes/change";
import { isFailing } from "../../changes/claims/claim-change";
import { idOfClaim, type ClaimId } from "../../changes/claims/stakes";
import type { MoveTarget } from "../../changes/moves";
import { judgeChange } from "../../findings/occurrences";
import { RULES } from "../../rules/registry";
import { editsToApprove, keyOfWanted } from "../../plan/approving";
import { plannedFindingsOf } from "../../plan/findings";
import { Gate, referenceOf } from "../../plan/gate";
import { moveFor } from "../../plan/moves";
import { memberAt } from "./consequences";
import type { Group } from "./group";
import { destinationOf, kindOf } from "./request";

export interface Approvals {
  readonly edits: readonly FileEdit[];
  readonly approved: readonly string[];
  /** What still fails the plan for a claim that moves. */
  readonly failures: readonly string[];
}

/** A failing line of the plan. */
interface Failure {
  readonly claims: readonly ClaimId[];
  readonly message: string;
  /** A workload that is refused names all its claims, so moving `any` cures it for all. */
  readonly curedBy: "each" | "any" | "none";
}

/** An approval covers all that happens to its claim. So a claim gets one only if the move cures every line that fails for it. */
export function approvalsFor(change: Change, group: Group, target: MoveTarget): Approvals {
  const gate = new Gate(change, []);
  const kind = kindOf(target);
  const isCarried = (claim: ClaimId) => {
    const member = memberAt(group, target, claim);
    const needed = moveFor(change, claim)?.target;
    if (!member || !needed)
      return member !== undefined && target.namespace !== undefined && isMadeAgain(change, claim, target.namespace);
    return (
      (needed.name === undefined) === (member.newName === undefined) &&
      needed.namespace === target.namespace &&
      needed.node === target.node &&
      (kind === "copy" ? (needed.className ?? target.className) === target.className : needed.className === undefined)
    );
  };
  const openIn = ({ claims, curedBy }: Failure) =>
    curedBy === "any" && claims.some(isCarried)
      ? []
      : claims.filter((claim) => curedBy !== "each" || !isCarried(claim));

  const failures = failuresOf(change, gate, kind === "grow");
  const wantedBy = (claims: readonly ClaimId[]) => gate.judgeClaims(claims, true).toApprove;
  const open = failures.filter((one) => openIn(one).length > 0);
  const withheld = new Set(wantedBy(open.flatMap(openIn)).map(keyOfWanted));
  const all = distinctBy(wantedBy(failures.flatMap(({ claims }) => claims)), keyOfWanted);
  const wanted = all.filter((one) => !withheld.has(keyOfWanted(one)));
  const reason = `Merge only after the script of claimcheck move has run, for ${destinationOf(target)}`;
  return {
    edits: wanted.length > 0 ? editsToApprove(change, wanted, reason) : [],
    approved: [...new Set(wanted.flatMap((one) => one.target.claim ?? []))],
    failures: open
      .filter(({ claims }) => claims.some((claim) => memberAt(group, target, claim)))
      .map(({ message }) => message),
  };
}

const isMadeAgain = ({ claimChanges }: Change, { name }: ClaimId, namespace: string) =>
  claimChanges.some((one) => one.action === "create" && one.name === name && one.holder.namespace === namespace);

function failuresOf(change: Change, gate: Gate, keepsWorkloads: boolean): Failure[] {
  const ofClaims = change.claimChanges
    .filter(({ action }) => isFailing(action))
    .map(({ name, holder, reason }): Failure => {
      const claim = idOfClaim(name, holder);
      return { claims: [claim], message: `${referenceOf(claim)}: ${reason}`, curedBy: "each" };
    });
  const ofFindings = plannedFindingsOf(change, judgeChange(change, RULES).all, gate).map(
    ({ finding, claims }): Failure => {
      const { subject, isRefusal, about } = finding.occurrences[0];
      // A workload that the guide deletes can come back in any form. One that only grows must be the same in all else.
      const ofWorkload = !keepsWorkloads || about === "volumeClaimTemplates" ? "any" : "none";
      const isOfContents = change.restarts.some(
        ({ mounts, containers }) => containers.after.workload === subject && mounts.after.claimName === about,
      );
      return {
        claims,
        message: finding.message,
        curedBy: isRefusal && isWorkload(subject) ? ofWorkload : isOfContents ? "none" : "each",
      };
    },
  );
  return [...ofClaims, ...ofFindings].filter(({ claims }) => gate.judgeClaims(claims, true).fails);
}
