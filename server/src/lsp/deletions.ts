import { groupBy } from "../source/collections";
import { firstWriterOf, headSpan, placeOf } from "../source/origin";
import type { Span } from "../source/text";
import { listed } from "../source/wording";
import type { Revision } from "../index/revision";
import type { ClaimChange } from "../changes/claims/claim-change";
import { idOfClaim, type ClaimId } from "../changes/claims/stakes";
import { relocate } from "../editor/relocate";
import type { Finding } from "../findings/finding";
import type { Service } from "../service/service";
import { Gate, referenceOf } from "../plan/gate";

/** Claims whose deletion fails the plan, and of which no finding tells. `check` takes the removal of a whole app to be meant. */
export interface Deletion {
  readonly claimChange: ClaimChange;
  readonly claims: readonly ClaimId[];
  readonly reason: string;
  readonly at: Span;
  /** The file is gone, so `at` is in the git revision. */
  readonly isPast: boolean;
}

const claimOf = ({ name, holder }: ClaimChange) => idOfClaim(name, holder);
const keyOf = (claim: ClaimId) => [referenceOf(claim), claim.site.cluster, claim.site.folder].join("\n");

export function deletionsIn({ change }: Service, findings: readonly Finding[]): Deletion[] {
  if (!change || change.claimChanges.length === 0) return [];
  const gate = new Gate(change, []);
  const told = new Set(
    findings.flatMap(({ occurrences }) => occurrences.flatMap(({ claims = [] }) => claims)).map(keyOf),
  );
  const claimChanges = change.claimChanges.filter(
    (claimChange) =>
      (claimChange.action === "destroy" || claimChange.action === "race") &&
      !told.has(keyOf(claimOf(claimChange))) &&
      gate.judgeClaims([claimOf(claimChange)], false).fails,
  );
  const causes = groupBy(claimChanges, ({ action, at, holder }) =>
    [action, placeOf(at), placeOf(firstWriterOf(holder.value.origin))].join("\n"),
  );
  return Array.from(causes.values(), (group) => {
    const [claimChange] = group;
    const claims = group.map(claimOf);
    return {
      claimChange,
      claims,
      reason: messageOf(claimChange, claims),
      ...placed(change.present, headSpan(claimChange.at)),
    };
  });
}

function messageOf({ action, reason }: ClaimChange, claims: readonly ClaimId[]): string {
  const names = [...new Set(claims.map((claim) => `"${referenceOf(claim)}"`))];
  const clusters = claims.flatMap(({ site }) => site.cluster ?? []);
  return (
    `${names.length > 1 ? "Claims" : "Claim"} ${listed(names)} ${action === "race" ? "may" : "will"} be deleted` +
    `${clusters.length > 0 ? ` in ${listed(clusters)}` : ""}. ${reason} Restore what was removed, or approve it.`
  );
}

/** A line that is gone is shown on the line that has taken its place. */
function placed(present: Revision, span: Span): Pick<Deletion, "at" | "isPast"> {
  if (present.isCurrent(span.source)) return { at: span, isPast: false };
  if (!present.files.current(span.source.path)) return { at: span, isPast: true };
  const { source, start } = relocate(present, span);
  const { line } = source.positionAt(Math.min(start, source.text.trimEnd().length));
  const lineStart = source.lineStart(line);
  return { at: { source, start: lineStart, end: lineStart + source.line(line).trimEnd().length }, isPast: false };
}
