import type { Span } from "../source/text";
import { withoutCredentials } from "../source/credentials";
import { markdownCode, markdownText } from "../editor/markdown";
import { headingOf, summaryOf, UNKNOWN, type Cause } from "./cause";

const MOST_LINES = 5;
const LONGEST_LINE = 200;

/** Enough of a text for the user to see whether it is the one that they meant. */
export function excerptInMarkdown(source: string, text: string): string {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const quoted = lines.slice(0, MOST_LINES).map((line) => {
    // A URL that is cut first may no longer show that it has a password.
    const plain = withoutCredentials(line).trim().replace(/\s+/g, " ");
    return `> ${markdownCode(plain.length > LONGEST_LINE ? `${plain.slice(0, LONGEST_LINE)}…` : plain)}`;
  });
  const share = lines.length > MOST_LINES ? `, the first ${MOST_LINES} of ${lines.length} lines` : "";
  return `From the ${markdownText(source)}${share}:\n\n${quoted.join("\\\n")}`;
}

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
