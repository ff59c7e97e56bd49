import { rangeOf, type Span } from "../source/text";
import { Cancelled, fixesFor } from "../trials/fixing";
import { headingOf } from "../why/cause";
import { causeInMarkdown, excerptInMarkdown } from "../why/markdown";
import { showsSymptom, why } from "../why/why";
import type { Session } from "./session";
import type { WhyParams, WhyResult } from "./why-protocol";

/** Each fix is tried before it is listed. The rest are still offered on their lines. */
const MOST_WITH_FIXES = 5;

export async function explainEvidence(session: Session, { texts }: WhyParams): Promise<WhyResult> {
  await session.settled();
  const { service, documents } = session;
  const graph = service.graph();
  const chosen = texts.find(({ text }) => showsSymptom(text));
  const causes = why((chosen ?? texts[0])?.text ?? "", graph, session.findings());
  const labelOf = (span: Span) => `${graph.fullLabel(span.source.path)}:${rangeOf(span).start.line + 1}`;
  const sections: string[] = [];
  for (const cause of causes) {
    const isListed = cause.finding && sections.length < MOST_WITH_FIXES;
    const fixes = isListed ? await fixesFor(service, cause.finding).catch(unlessCancelled) : [];
    sections.push(
      causeInMarkdown(
        cause,
        fixes.map(({ title }) => title),
        labelOf,
      ),
    );
  }
  const places = causes.flatMap((cause) =>
    cause.span
      ? { heading: headingOf(cause), label: labelOf(cause.span), location: documents.locationOf(cause.span) }
      : [],
  );
  const read = (chosen ? [chosen] : texts).map(({ source, text }) => excerptInMarkdown(source, text));
  return { markdown: [...sections, "## What was read", ...read].join("\n\n"), places };
}

/** An edit meanwhile costs the list of fixes, but not the answer. */
function unlessCancelled(error: unknown): [] {
  if (error instanceof Cancelled) return [];
  throw error;
}
