import { join } from "node:path/posix";
import { fileOf, type Origin } from "../../source/origin";
import type { SourceText } from "../../source/text";
import { isWithin } from "../../files/paths";
import { causedBy } from "../kustomize/values";
import { dependencyOf, familyOf, subchartOf, type Chart } from "./chart";
import type { Values } from "./values";

/** Where in a chart an object comes from. */
export interface Provenance {
  /** What the template saw. */
  readonly values: Values;
  /** The template's `kind`, or the nearest that can be found. It stands for whatever cannot be traced. */
  readonly line: Origin;
  /** The line that names a chart which the user cannot open, for a place inside it. Nothing for any other place. */
  readonly substituteFor: (origin: Origin) => Origin | undefined;
}

export interface Printed {
  /** The path of the template below the chart, as helm names it. */
  readonly steps: readonly string[];
  readonly kind: string;
  readonly name: string;
}

/** `namedAt` is the line that names the whole chart, if anything does. */
export function provenanceOf(root: Chart, namedAt: Origin | undefined, values: Values, printed: Printed): Provenance {
  const closed = familyOf(root).flatMap(({ isOwn, folder }) => (isOwn ? [] : folder));
  let chart = root;
  let rest = printed.steps;
  let entry = namedAt && !root.isOwn ? causedBy(namedAt) : lineOf(root.manifest, /^name:.*/gm);
  while (rest[0] === "charts") {
    const [, alias = "", ...below] = rest;
    const dependency = dependencyOf(chart, alias)?.get("name");
    const subchart = subchartOf(chart, alias);
    if (dependency && chart.isOwn) entry = causedBy(dependency.origin);
    if (!subchart) break;
    [chart, rest, values] = [subchart, below, values.forSubchart(alias, subchart.defaults)];
  }
  const template = templateAt(chart, rest);
  const substitute = { ...entry, standsFor: `${printed.kind}/${printed.name}` };
  const kindLines = [new RegExp(`^kind: *["']?${printed.kind.replace(/\W/g, "")}\\b.*`, "gm"), /^kind:.*/gm];
  return {
    values,
    line: template && chart.isOwn ? lineOf(template, ...kindLines) : substitute,
    substituteFor: (origin) => (closed.some((folder) => isWithin(fileOf(origin), folder)) ? substitute : undefined),
  };
}

/** The template at a path below the chart, as helm names it. */
export function templateAt(chart: Chart, steps: readonly string[]): SourceText | undefined {
  const [first, alias = "", ...below] = steps;
  const subchart = first === "charts" ? subchartOf(chart, alias) : undefined;
  if (subchart) return templateAt(subchart, below);
  return chart.templates.find(({ path }) => path === join(chart.folder, ...steps));
}

/** The only line that one of the patterns matches, or else the first line. */
function lineOf(source: SourceText, ...patterns: RegExp[]): Origin {
  const [match] =
    patterns.map((pattern) => [...source.text.matchAll(pattern)]).find(({ length }) => length === 1) ?? [];
  const start = match?.index ?? 0;
  const end = start + (match?.[0] ?? source.line(0)).length;
  return { document: { source, start: 0, end: source.text.length }, keyStart: start, start, end, indirect: true };
}
