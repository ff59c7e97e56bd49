import type { Span } from "../source/text";
import { markdownCode, markdownText } from "../editor/markdown";
import { headingOf, summaryOf, UNKNOWN, type Cause } from "./cause";

/** One cause for the editor's page. `fixes` are their titles. */
export function causeInMarkdown(cause: Cause, fixes: readonly string[], describe: (span: Span) => string): string {
  const { id, evidence, message, span, candidates, command, steps, statefulSet } = cause;
  const section = (title: string, items: readonly string[]) => (items.length > 0 ? [title, items.join("\n")] : []);
  const numbered = steps.map((step, index) =>
    [
      `${index + 1}. ${markdownText(step.action)}`,
      step.command && markdownCode(step.command),
      `_Risk:_ ${markdownText(step.risk)}`,
    ]
      .filter(Boolean)
      .join("\n\n   "),
  );
  return [
    `## ${headingOf(cause)}`,
    span && markdownCode(describe(span)),
    evidence && `> ${markdownCode(evidence)}`,
    markdownText(message),
    ...section(
      "**Quick fixes** on that line:",
      fixes.map((title) => `- ${markdownText(title)}`),
    ),
    ...section(
      id === UNKNOWN ? "**It may be:**" : "**It may also be:**",
      candidates.map((other) => `- \`${other}\`: ${summaryOf(other)}`),
    ),
    command && `**To find out,** run ${markdownCode(command)}`,
    ...section("**Steps,** the safest first:", numbered),
    statefulSet,
  ]
    .filter(Boolean)
    .join("\n\n");
}
