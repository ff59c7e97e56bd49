import { Command } from "commander";
import { meantBy } from "../kubernetes/similarity";
import { RULE_GROUPS, RULE_IDS, RULES } from "../rules/registry";
import { defaultLevelOf } from "../rules/rule";
import { rulePage } from "../editor/rule-page";
import { summaryOf } from "../why/cause";
import { wordsFor } from "../why/names";
import { STATES } from "../why/states/registry";
import type { ClusterState } from "../why/states/state";
import { mentions, symptomsLike } from "../why/symptoms";
import { colours, UsageError } from "./terminal";
import { describeSteps } from "./why";

export const explainCommand = new Command("explain")
  .description("print a rule's page, find the rules behind a symptom, or list the rules")
  .argument("[rule...]", "a rule's id, or words of an event such as Multi-Attach")
  .action(explain);

function explain(words: readonly string[]): void {
  const query = words.join(" ");
  const rule = RULES.find(({ id }) => id === query);
  const state = STATES.find(({ id }) => id === query);
  if (rule) process.stdout.write(rulePage(rule));
  else console.log(state ? statePage(state) : words.length === 0 ? listing() : causesOf(query));
}

function statePage({ id, summary, steps, statefulSet }: ClusterState): string {
  return [colours.bold(id), summary, describeSteps(steps(wordsFor({}))).join("\n"), statefulSet]
    .filter(Boolean)
    .join("\n\n");
}

function causesOf(query: string): string {
  const described = RULES.filter(({ symptom }) => mentions(symptom, query)).map(({ id }) => id);
  const ids = [...new Set([...symptomsLike(query).flatMap(({ causes }) => causes), ...described])];
  if (ids.length === 0) {
    const meant = meantBy(query, RULE_IDS);
    const hint = meant ? `Did you mean ${meant}?` : "`claimcheck explain` lists them.";
    throw new UsageError(`no rule is named "${query}", or has that symptom. ${hint}`);
  }
  const width = Math.max(...ids.map(({ length }) => length));
  return [
    colours.bold("That can come from:"),
    ...ids.map((id) => `  ${id.padEnd(width)}  ${summaryOf(id)}`),
    "",
    "Run `claimcheck explain ID` to read about one, or pipe the whole message to `claimcheck why -` to find yours.",
  ].join("\n");
}

function listing(): string {
  const width = Math.max(...RULE_IDS.map(({ length }) => length));
  const groups = Object.entries(RULE_GROUPS).map(([title, rules]) => [
    colours.bold(title),
    ...rules.map((rule) => `  ${rule.id.padEnd(width)}  ${defaultLevelOf(rule).padEnd(7)}  ${rule.summary}`),
  ]);
  return groups.map((lines) => lines.join("\n")).join("\n\n");
}
