import { Command, Option } from "commander";
import { rangeOf } from "../source/text";
import { quotableLine } from "../files/secrets";
import { RULE_IDS } from "../rules/registry";
import { fixesFor, type CheckedFix } from "../trials/fixing";
import { headingOf, summaryOf, UNKNOWN, type Cause } from "../why/cause";
import type { Step } from "../why/states/state";
import { why } from "../why/why";
import { analyse, type AnalysisOptions } from "./analyse";
import { describeLocation, locationOf } from "./formats/format";
import { configOption, sinceOption } from "./options";
import { readOutput } from "./saved-output";
import { colours, printable, printableJson, UsageError } from "./terminal";

interface Answer extends Cause {
  readonly fixes: readonly CheckedFix[];
}

const FORMATS = { text, json };

/** Each fix is tried before it is offered, and nobody reads those of a long list. */
const MOST_WITH_FIXES = 25;

interface WhyOptions extends AnalysisOptions {
  readonly format: keyof typeof FORMATS;
}

export const whyCommand = new Command("why")
  .description("go from an event, an error or a dump of the cluster to its cause")
  .argument("<evidence>", "a file with the output of kubectl, Helm, Flux or Argo CD, or - for standard input")
  .argument("[paths...]", "the manifests: files or folders (default: the current folder)")
  .addOption(new Option("--format <format>", "how to print the causes").choices(Object.keys(FORMATS)).default("text"))
  .addOption(sinceOption())
  .addOption(configOption())
  .action(explainEvidence);

async function explainEvidence(file: string, paths: readonly string[], options: WhyOptions): Promise<void> {
  if (file === "-" && paths.includes("-")) throw new UsageError("standard input cannot be both evidence and manifests");
  const hint = /\s/.test(file) ? ". To explain a message, pipe it to `claimcheck why -`" : "";
  const evidence = await readOutput(file, hint);
  const { service } = await analyse(paths, options);
  const answers: Answer[] = [];
  for (const cause of why(evidence, service.graph(), service.findings())) {
    const fixes = cause.finding && answers.length < MOST_WITH_FIXES ? await fixesFor(service, cause.finding) : [];
    answers.push({ ...cause, fixes });
  }
  console.log(FORMATS[options.format](answers));
}

function json(answers: readonly Answer[]): string {
  const causes = answers.map((answer) => ({
    cause: answer.id,
    decided: answer.isDecided,
    evidence: answer.evidence,
    message: answer.message,
    ...(answer.span && locationOf(answer.span)),
    fixes: answer.fixes.map(({ id, title }) => ({ id, title })),
    candidates: answer.candidates,
    command: answer.command,
    steps: answer.steps,
    statefulSet: answer.statefulSet,
  }));
  return printableJson({ causes });
}

function text(answers: readonly Answer[]): string {
  const repair = answers.some(({ fixes }) => fixes.length > 0) ? ", and `claimcheck fix --apply FIX` to repair" : "";
  const advice = answers.some(({ id }) => RULE_IDS.includes(id))
    ? [`Run \`claimcheck explain RULE\` to learn more${repair}.`]
    : [];
  return [...answers.map(describe), ...advice].join("\n\n");
}

function describe(answer: Answer): string {
  const { id, evidence, message, span, fixes, candidates, command, steps, statefulSet } = answer;
  const line = span && quotableLine(span.source, rangeOf(span).start.line).trim().slice(0, 120);
  const details = [
    evidence && colours.dim(`> ${printable(evidence)}`),
    span && `${colours.bold(printable(describeLocation(span)))}: ${printable(line ?? "")}`,
    printable(message),
    ...fixes.map((fix) => `${colours.green(`fix ${fix.id}`)}: ${printable(fix.title)}`),
    candidates.length > 0 && (id === UNKNOWN ? "It may be:" : "It may also be:"),
    ...candidates.map((other) => `  ${other}: ${summaryOf(other)}`),
    command && `To find out, run: ${colours.cyan(command)}`,
    ...describeSteps(steps),
    statefulSet,
  ];
  return [colours.bold(headingOf(answer)), ...details.filter(Boolean)].join("\n  ");
}

export function describeSteps(steps: readonly Step[]): string[] {
  const lines = steps.flatMap(({ action, command, risk }, index) => [
    `${index + 1}. ${action}`,
    ...(command ? [`     ${colours.cyan(command)}`] : []),
    `   ${colours.yellow("Risk:")} ${risk}`,
  ]);
  return lines.length > 0 ? ["Steps, the safest first:", ...lines] : [];
}
