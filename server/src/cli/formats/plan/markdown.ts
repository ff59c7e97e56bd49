import { headlineOf, linesOf } from "../../../plan/summary";
import { printable } from "../../terminal";
import { closingOf, rowOf, type PlanReport } from "./rows";

/** In a comment, `@name` and `#1` would notify and link, so each gets a character of no width after it. */
const literal = (text: string) =>
  printable(text)
    .replace(/[\\`*_{}[\]<>()!|~&$]|:(?=\/\/|\w+:)|(?<=www)\./g, "\\$&")
    .replace(/[@#]/g, "$&&#8203;");

const tableRow = (...cells: string[]) => `| ${cells.join(" | ")} |`;

export function markdown(report: PlanReport): string {
  const rows = linesOf(report.plan)
    .map((line) => rowOf(line, report))
    .map(({ heading, fails, subject, size, where, why, excuse, advice }) =>
      tableRow(
        fails ? `**${heading}**` : heading + (excuse ? ` (${literal(excuse)})` : ""),
        literal(subject),
        literal(size),
        [literal(why), ...advice.map(([label, words]) => `**${label}:** ${literal(words)}`)].join("<br>"),
        literal(where),
      ),
    );
  const head = [tableRow("Action", "Claim", "Size", "Why", "Where"), tableRow(...Array<string>(5).fill("---"))];
  const table = rows.length > 0 ? [[...head, ...rows].join("\n")] : [];
  return `${[`### ${headlineOf(report.plan)}`, ...table, ...closingOf(report).map(literal)].join("\n\n")}\n`;
}
