import { rangeOf, type SourceText, type Span } from "../source/text";
import { listed } from "../source/wording";
import { dotted } from "../editor/summary";
import { keyOfWanted } from "../plan/approving";
import { referenceOf } from "../plan/gate";
import { planOf } from "../plan/plan";
import { headingOf, headlineOf, linesOf, totalsOf, wordsOfExcuse, type PlanLine } from "../plan/summary";
import type { PlanPlace, PlanResult, PlanRow } from "./protocol";
import type { Session } from "./session";

const PARTIAL = "Only part of the repository is open. claimcheck plan reads all of it, and may decide otherwise.";

/** What the working tree, with its unsaved edits, would do to the data of HEAD. */
export async function planAgainstHead(session: Session): Promise<PlanResult> {
  await session.idle();
  const { service, documents, comparisonOff } = session;
  if (!service.comparing) {
    const summary = comparisonOff ? `Nothing is compared with HEAD: ${comparisonOff}.` : "Reading HEAD…";
    return { summary, rows: [], pastTexts: {} };
  }

  // The command gives no verdict either, and exits with 2.
  const [mistake] = service.mistakes();
  const [failure] = service.comparing.verdict.failures;
  const obstacle = mistake
    ? `${service.revision.layout.fullLabel(mistake.at.source.path)} has a mistake, which Problems shows`
    : failure && `rule ${failure.rule} failed, and the log says why`;
  if (obstacle) return { summary: `The plan cannot be made: ${obstacle}.`, rows: [], pastTexts: {} };

  const { past, present } = service.comparing.change;
  const pastTexts: Record<string, string> = {};
  const placeOf = (span: Span, isPast: boolean): PlanPlace => {
    const uri = documents.uriOf(span.source.path);
    if (isPast) pastTexts[uri] = span.source.text;
    return { uri, range: rangeOf(span), isPast };
  };
  const whereOf = (path: string, build: string, cluster: string | undefined) =>
    dotted(present.layout.rootNameOf(path), cluster === undefined ? build : `${build}, cluster ${cluster}`);
  const detailsOf = (line: PlanLine): Omit<PlanRow, "kind" | "fails" | "toApprove"> => {
    switch (line.type) {
      case "claim": {
        const { size, build, cluster, reason, safeRoute, span, isPast } = line;
        return {
          name: referenceOf(line),
          size,
          build: whereOf(span.source.path, build, cluster),
          reason,
          safeRoute,
          place: placeOf(span, isPast),
        };
      }
      case "finding": {
        const { message, span, occurrences } = line.finding;
        const { build, cluster } = occurrences[0].subject.site;
        const where = whereOf(span.source.path, build?.label ?? present.layout.label(span.source.path), cluster);
        return {
          name: listed(line.claims.map(referenceOf)),
          build: where,
          reason: message,
          place: placeOf(span, false),
        };
      }
      case "not-compared": {
        const { build, cluster, file, line: number = 1, isPast, reason, remedy } = line;
        const source = (isPast ? past : present).files.current(file)?.source;
        const place = source && placeOf(startOfLine(source, number - 1), isPast);
        return { name: present.layout.label(file), build: whereOf(file, build, cluster), reason, remedy, place };
      }
    }
  };

  const plan = planOf(service.comparing);
  const rows = linesOf(plan).map((line): PlanRow => {
    const heading = headingOf(line);
    const excuse = line.excuse && wordsOfExcuse(line.excuse);
    return {
      kind: heading === "not compared" ? "not-compared" : heading,
      fails: line.fails,
      excuse,
      moves: line.fails && line.type !== "not-compared" ? line.moves : undefined,
      toApprove: line.toApprove.map(keyOfWanted),
      ...detailsOf(line),
    };
  });
  const { layout } = present;
  const isPartial = layout.options.roots.some((root) => layout.boundaryOf(root) !== root);
  const leftOut = service.uncommitted.map(
    (root) => `Folder ${layout.fullLabel(root)} has no git commit, and is not compared.`,
  );
  const summary = [headlineOf(plan), totalsOf(plan), ...leftOut, ...(isPartial ? [PARTIAL] : [])].join(" ");
  return { summary, rows, pastTexts };
}

const startOfLine = (source: SourceText, line: number): Span => ({
  source,
  start: source.lineStart(line),
  end: source.lineStart(line),
});
