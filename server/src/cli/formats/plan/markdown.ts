import { headlineOf, linesOf } from "../../../plan/summary";
import { literal, tableOf } from "../markdown";
import { closingOf, rowOf, type PlanReport } from "./rows";

export function markdown(report: PlanReport): string {
  const rows = linesOf(report.plan)
    .map((line) => rowOf(line, report))
    .map(({ heading, fails, subject, size, where, why, excuse, advice }) => [
      fails ? `**${heading}**` : heading + (excuse ? ` (${literal(excuse)})` : ""),
      literal(subject),
      literal(size),
      [literal(why), ...advice.map(([label, words]) => `**${label}:** ${literal(words)}`)].join("<br>"),
      literal(where),
    ]);
  const table = tableOf([["Action", "Claim", "Size", "Why", "Where"], ...rows]);
  return `${[`### ${headlineOf(report.plan)}`, table, ...closingOf(report).map(literal)].filter(Boolean).join("\n\n")}\n`;
}
