import { rangeOf, type SourceText, type Span } from "../source/text";
import { isFailing } from "../changes/claims/fate";
import { RULES } from "../rules/registry";
import { planOf, referenceOf, totalsOf, type NotCompared } from "../features/plan/plan";
import type { PlanPlace, PlanResult, PlanRow } from "./protocol";
import type { Session } from "./session";

const PLAN_RULES = new Set(RULES.filter(({ failsPlan }) => failsPlan).map(({ id }) => id));

/** What the working tree, with its unsaved edits, would do to the data of HEAD. */
export async function planAgainstHead(session: Session): Promise<PlanResult> {
  await session.idle();
  const { service, documents, comparisonOff } = session;
  const { change } = service;
  if (!change) {
    const summary = comparisonOff ? `Nothing is compared with HEAD: ${comparisonOff}.` : "Reading HEAD…";
    return { summary, rows: [], pastTexts: {} };
  }

  const pastTexts: Record<string, string> = {};
  const placeOf = (span: Span, isPast: boolean): PlanPlace => {
    const uri = documents.uriOf(span.source.path);
    if (isPast) pastTexts[uri] = span.source.text;
    return { uri, range: rangeOf(span), isPast };
  };
  const toUncompared = ({ build, file, line = 1, reason }: NotCompared): PlanRow => {
    const [present, past] = [change.present, change.past].map(({ files }) => files.current(file)?.source);
    const source = present ?? past;
    return {
      kind: "not-compared",
      name: change.after.label(file),
      build,
      reason,
      // What could not be read may well have held a claim.
      mayLoseData: !present && past !== undefined,
      place: source && placeOf(startOfLine(source, line - 1), !present),
    };
  };

  const plan = planOf(change);
  const claims = plan.claims.map((claim): PlanRow => {
    const { action, size, build, cluster, reason, safeRoute, span, isPast } = claim;
    return {
      kind: action,
      name: referenceOf(claim),
      size,
      build: cluster === undefined ? build : `${build}, cluster ${cluster}`,
      reason,
      safeRoute,
      mayLoseData: action === "destroy" || action === "race",
      place: placeOf(span, isPast),
    };
  });
  const findings = session
    .findings()
    .filter(({ rule }) => PLAN_RULES.has(rule))
    .map(({ message, span, occurrences: [{ subject, about = subject.title }] }): PlanRow => ({
      kind: "unusable",
      name: subject.namespace ? `${subject.namespace}/${about}` : about,
      build: subject.site.build?.label ?? change.after.label(span.source.path),
      reason: message,
      mayLoseData: false,
      place: placeOf(span, false),
    }));
  const dangerous = plan.claims.filter(({ action }) => isFailing(action)).length;
  const rows = [...claims.toSpliced(dangerous, 0, ...findings), ...plan.notCompared.map(toUncompared)];
  return { summary: totalsOf(plan), rows, pastTexts };
}

const startOfLine = (source: SourceText, line: number): Span => ({
  source,
  start: source.lineStart(line),
  end: source.lineStart(line),
});
