import { rangeOf, type Span } from "../../source/text";
import { quotableLine } from "../../files/secrets";
import { copyCount } from "../../findings/blame";
import type { Finding } from "../../findings/finding";
import { fixesFor, type CheckedFix } from "../../trials/fixing";
import { colours, printable } from "../terminal";
import { describeLocation, type Format } from "./format";
import { describeSkipped, skippedLines, summaryOf } from "./summary";

/** Checking a fix takes an analysis of every build that it reaches, and nobody reads the fixes of a long list. */
const MOST_BUILDS = 100;
const MOST_WITH_FIXES = 25;

const PAINT = { error: colours.red, warning: colours.yellow, info: colours.blue };

export const text: Format = async (outcome) => {
  const { service, findings } = outcome;
  const blocks: string[] = [];
  const copies = findings.reduce((sum, { occurrences }) => sum + copyCount(service.revision, occurrences), 0);
  const isShort = findings.length <= MOST_WITH_FIXES && copies <= MOST_BUILDS;
  for (const finding of findings) blocks.push(describe(finding, isShort ? await fixesFor(service, finding) : []));
  const skipped = skippedLines(outcome).map(
    (line) => `${colours.yellow("skipped")} ${printable(describeSkipped(line))}`,
  );
  const advice =
    findings.length > 0
      ? ["Run `claimcheck explain RULE` to learn more, and `claimcheck fix --apply FIX` to repair."]
      : [];
  return `${[...blocks, skipped.join("\n"), [summaryOf(outcome), ...advice].join("\n")].filter(Boolean).join("\n\n")}\n`;
};

function describe({ rule, severity, message, span, related }: Finding, fixes: readonly CheckedFix[]): string {
  const paint = PAINT[severity];
  const number = String(rangeOf(span).start.line + 1);
  const margin = " ".repeat(number.length);
  const { line, lead, width } = excerptOf(span);
  return [
    `${colours.bold(printable(describeLocation(span)))}: ${paint(colours.bold(`${severity}[${rule}]`))}`,
    ...wrap(printable(message)).map((part) => `${margin} ${part}`),
    `${colours.dim(`${number} |`)} ${line}`,
    `${colours.dim(`${margin} |`)} ${" ".repeat(lead)}${paint("^".repeat(width))}`,
    ...related.map((note) => colours.dim(printable(`${margin} = ${describeLocation(note.span)}: ${note.message}`))),
    ...fixes.map(({ id, title }) => `${margin} = ${colours.green(`fix ${id}`)}: ${printable(title)}`),
  ].join("\n");
}

/** A minified file is one long line, so only the part around the span is shown. */
function excerptOf(span: Span): { line: string; lead: number; width: number } {
  const CONTEXT = 80;
  const { start, end } = rangeOf(span);
  const whole = quotableLine(span.source, start.line);
  const from = Math.max(0, start.character - CONTEXT);
  const to = Math.min(end.character, start.character + CONTEXT);
  const line = printable(whole.slice(from, to + CONTEXT));
  return { line, lead: start.character - from, width: Math.max(1, to - start.character) };
}

/** Only for a terminal: in a log, a message on one line can be searched for. */
function wrap(message: string): string[] {
  const { isTTY, columns } = process.stdout;
  const width = Math.max(40, Math.min(columns || 100, 120) - 6);
  return isTTY ? (message.match(new RegExp(`\\S.{0,${width}}(?=\\s|$)|\\S+`, "g")) ?? []) : [message];
}
