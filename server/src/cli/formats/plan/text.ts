import { headlineOf, linesOf } from "../../../plan/summary";
import { colours, printable } from "../../terminal";
import { closingOf, rowOf, type PlanReport, type Row } from "./rows";

const SIGNS: Record<Row["heading"], string> = {
  destroy: "-",
  race: "?",
  refuse: "!",
  unusable: "!",
  "no backup": "!",
  "not compared": "?",
  remove: "-",
  release: "-",
  orphan: "~",
  grow: "~",
  create: "+",
};

export function text(report: PlanReport): string {
  const rows = linesOf(report.plan).map((line) => rowOf(line, report));
  const widthOf = (cell: (row: Row) => string) => Math.max(0, ...rows.map((row) => cell(row).length));
  const headingWidth = widthOf(({ heading }) => heading);
  const subjectWidth = Math.min(
    MOST_WIDTH,
    widthOf(({ subject }) => subject),
  );
  const sizeWidth = widthOf(({ size }) => size);
  const lines = rows.flatMap(({ heading, fails, subject, size, where, why, excuse, advice }) => {
    const paint = fails ? colours.red : heading === "create" || heading === "grow" ? colours.green : colours.yellow;
    const name = printable(`${subject.padEnd(subjectWidth)}  ${size.padStart(sizeWidth)}`);
    const head = `${paint(colours.bold(`${SIGNS[heading]} ${heading.padEnd(headingWidth)}`))} ${sizeWidth > 0 ? `${name}  ` : name}`;
    const place = colours.dim(printable(where));
    if (!fails && !excuse) return `${head}${printable(why)}  ${place}`;
    const details = [why, ...advice.map(([label, words]) => `${label}: ${words}`)];
    return [
      `${head}${place}${excuse ? printable(`  (${excuse})`) : ""}`,
      ...details.map((one) => `    ${printable(one)}`),
    ];
  });
  const headline = (report.plan.fails ? colours.red : colours.green)(colours.bold(headlineOf(report.plan)));
  return `${[headline, lines.join("\n"), closingOf(report).map(printable).join("\n")].filter(Boolean).join("\n\n")}\n`;
}

/** One long name does not push all the others' details off the screen. */
const MOST_WIDTH = 40;
