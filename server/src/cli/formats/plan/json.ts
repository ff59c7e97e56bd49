import type { Judgement } from "../../../plan/gate";
import { wordsOfExcuse } from "../../../plan/summary";
import { printableJson, shown } from "../../terminal";
import { locationOf } from "../format";
import { findingsAsJson } from "../json";
import { commandsFor, type PlanReport } from "./rows";

const judged = ({ fails, excuse }: Judgement) => ({
  fails,
  allowed: excuse !== undefined,
  excuse: excuse && wordsOfExcuse(excuse),
});

const revisionOf = (isPast: boolean) => (isPast ? "before" : "after");

export async function json(report: PlanReport): Promise<string> {
  const { service, plan, shownAt } = report;
  const claims = plan.claims.map((claim) => {
    const { action, cause, name, namespace, build, cluster, size, reason, isDelayed, safeRoute, span, isPast } = claim;
    const fields = { action, cause, name, namespace, build, cluster, size, reason, isDelayed, safeRoute };
    return {
      ...fields,
      backup: claim.backup,
      ...locationOf(span),
      file: shownAt(span.source.path, isPast),
      revision: revisionOf(isPast),
      moves: commandsFor(claim, report),
      ...judged(claim),
    };
  });
  const described = await findingsAsJson(
    service,
    plan.findings.map(({ finding }) => finding),
  );
  const findings = plan.findings.map((finding, index) => ({
    ...described[index],
    related: finding.finding.related.map(({ span, message }) => ({
      ...locationOf(span),
      file: shownAt(span.source.path, !service.revision.isCurrent(span.source)),
      message,
    })),
    claims: finding.claims.map(({ name, namespace, site: { cluster } }) => ({ name, namespace, cluster })),
    moves: commandsFor(finding, report),
    ...judged(finding),
  }));
  const notCompared = plan.notCompared.map((gap) => {
    const { cause, build, cluster, file, line, isPast, reason, remedy, fetchable } = gap;
    return {
      cause,
      build,
      cluster,
      file: shownAt(file, isPast),
      line,
      revision: revisionOf(isPast),
      reason,
      remedy,
      fetchable,
      ...judged(gap),
    };
  });
  const { fails, unchanged, unread, notReached, snapshots } = plan;
  const notDeployed = plan.notDeployed.map(shown);
  const notPromoted = plan.notPromoted.map(shown);
  return `${printableJson({ fails, claims, findings, notCompared, notDeployed, notPromoted, snapshots, summary: { unchanged, unread, notReached } })}\n`;
}
