import { dirname } from "node:path/posix";
import { groupBy } from "../source/collections";
import { fileOf, type Origin } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import { Operated } from "../kubernetes/operated";
import { Claim } from "../kubernetes/storage";
import { Budget } from "../kubernetes/views";
import { Workload } from "../kubernetes/workload";
import type { Severity } from "../config/schema";
import { buildOf } from "../builds/build";
import type { Graph } from "../graph/graph";
import type { Change } from "../changes/change";
import type { ClaimId } from "../changes/claims/stakes";
import type { ChangeReport, Checks, Report, Rule, Prediction, Assumed } from "../rules/rule";

/** A rule's report on one object in one build. Those that have one cause make one finding. */
export interface Occurrence extends Report {
  readonly rule: Rule;
  readonly subject: KubeObject;
  readonly severity: Severity;
  readonly prediction: Prediction;
  readonly assumptions: readonly Assumed[];
  /** Its place among the rule's reports on the subject, by which to ask again for fixes, which would keep a graph alive. */
  readonly ordinal: number;
  /** The storage at stake, for a rule that compares revisions. */
  readonly claims?: readonly ClaimId[];
  readonly claimChange?: ChangeReport["claimChange"];
}

/** A rule threw. */
export interface Failure {
  readonly rule: string;
  readonly on: string;
  readonly error: unknown;
}

export interface Verdict {
  readonly occurrences: readonly Occurrence[];
  readonly failures: readonly Failure[];
}

export function judge(graph: Graph, subject: KubeObject, rules: readonly Rule[]): Verdict {
  const config = graph.config(subject);
  const occurrences: Occurrence[] = [];
  const failures: Failure[] = [];
  for (const rule of rules) {
    const level = config.severityOf(rule.id);
    if (level === "off" || (level === undefined && rule.isOff)) continue;
    try {
      const reports = reportsOf(graph, subject, rule.check);
      reports.forEach((report, ordinal) => occurrences.push(occurrenceOf(rule, subject, ordinal, report, level)));
    } catch (error) {
      failures.push({ rule: rule.id, on: subject.title, error });
    }
  }
  return { occurrences, failures };
}

/** A report on a change, with the storage that it is about. */
export type ChangeOccurrence = Occurrence & Pick<ChangeReport, "claims" | "claimChange">;

export interface ChangeVerdict extends Verdict {
  /** Whatever the present configuration makes of them: at the rule's own severity, and approved or not. */
  readonly all: readonly ChangeOccurrence[];
}

/** What the rules that compare say. A StatefulSet's claims share their template, and so one report. */
export function judgeChange(change: Change, rules: readonly Rule[]): ChangeVerdict {
  const { settings, after } = change;
  const isExcused = (claim: ClaimId, { isRefusal }: ChangeReport) =>
    settings.approvalOfClaim(claim) !== undefined ||
    (!isRefusal && (settings.isDisposable(claim) || change.isAbsent(claim)));
  const all: ChangeOccurrence[] = [];
  const occurrences: Occurrence[] = [];
  const failures: Failure[] = [];
  for (const rule of rules) {
    try {
      const groups = groupBy(rule.check.change?.(change) ?? [], ({ subject, message }) =>
        [subject.site.scopes[0], subject.namespace, message].join(),
      );
      for (const group of groups.values()) {
        const [report] = group;
        const { subject, claimChange, fixes = () => [] } = report;
        const claims = group.flatMap((one) => one.claims);
        all.push({ ...occurrenceOf(rule, subject, 0, report, undefined), fixes, claims, claimChange });
        const level = after.config(subject).severityOf(rule.id);
        if (level === "off" || (claims.length > 0 && claims.every((claim) => isExcused(claim, report)))) continue;
        occurrences.push({ ...occurrenceOf(rule, subject, 0, report, level), fixes, claims, claimChange });
      }
    } catch (error) {
      failures.push({ rule: rule.id, on: "the change", error });
    }
  }
  return { all, occurrences, failures };
}

function occurrenceOf(
  rule: Rule,
  subject: KubeObject,
  ordinal: number,
  report: Report,
  level: Severity | undefined,
): Occurrence {
  const { at, about, within, notes, isRefusal, severity = rule.severity, isOmission = rule.isOmission } = report;
  const assumptions = subject.site.build?.assumptions ?? [];
  const isInDoubt = assumptions.some(
    ({ doubts }) => doubts === "all" || (doubts === "defaults" && isChartsOwn(subject, at.origin)),
  );
  const assumed = notes?.flatMap((note) => note?.assumption ?? []) ?? [];
  const message = [report.message, ...new Set([...assumed, ...assumptions].map(({ sentence }) => sentence))].join(" ");
  const own = severity === "error" && assumed.length > 0 ? "warning" : severity;
  return {
    rule,
    subject,
    ordinal,
    at,
    message,
    prediction: { faults: rule.faults, others: [], isInRollout: false, ...report.prediction },
    assumptions: assumed,
    about,
    within,
    notes,
    isOmission,
    isRefusal,
    severity: isInDoubt ? "info" : (level ?? own),
  };
}

const isChartsOwn = (subject: KubeObject, origin: Origin) =>
  origin.standsFor !== undefined ||
  buildOf(subject)?.isTemplate(`${dirname(fileOf(origin))}/Chart.yaml`) === true ||
  origin.indirect === true;

export function reportsOf(graph: Graph, subject: KubeObject, checks: Checks): Report[] {
  const reports: Report[] = [];
  if (subject instanceof Claim) collect(reports, checks.mountable?.(graph, subject));
  if (subject.site.isLive) return reports;
  if (subject instanceof Claim) collect(reports, checks.claim?.(graph, subject));
  else if (subject instanceof Budget) collect(reports, checks.budget?.(graph, subject));
  else if (subject instanceof Workload) collect(reports, checks.workload?.(graph, subject));
  const templates =
    subject instanceof Workload ? subject.ownClaims : subject instanceof Operated ? subject.claims : undefined;
  if (templates) for (const claim of templates) collect(reports, checks.claim?.(graph, claim));
  collect(reports, checks.object?.(graph, subject));
  return reports;
}

function collect(reports: Report[], found: Iterable<Report> | undefined): void {
  if (found) for (const report of found) reports.push(report);
}
