import { groupBy } from "../../source/collections";
import { countOf } from "../../source/wording";
import { isFailing } from "../../changes/claims/claim-change";
import type { GroupedMap, MapNode } from "../../editor/map/model";
import { dotted } from "../../editor/summary";
import { printable } from "../terminal";

type Node = MapNode<unknown>;

/** Mermaid reads `#35;` as a character, and many other characters as markup. */
const mermaidText = (text: string) =>
  printable(text).replace(/[^\p{L}\p{N} .,\u00b7/()-]/gu, (character) => `#${character.codePointAt(0) ?? 0};`);

const SHAPES = { workload: ["[", "]"], claim: ["([", "])"], volume: ["[(", ")]"], class: ["{{", "}}"] } as const;

const STYLES: readonly (readonly [name: string, style: string, applies: (node: Node) => boolean])[] = [
  ["finding", "stroke:#d97706,stroke-width:3px", ({ findings }) => findings.length > 0],
  ["unresolved", "stroke-dasharray:4 4", ({ isResolved }) => !isResolved],
  ["failing", "stroke:#dc2626,stroke-width:3px", ({ actions }) => actions.some(({ action }) => isFailing(action))],
];

export function mermaid({ nodes, edges, apps }: GroupedMap<unknown>): string {
  const appOf = new Map(apps.flatMap((app) => app.nodes.map((id) => [id, app])));
  const members = groupBy(nodes, ({ id }) => appOf.get(id));
  const links = groupBy(edges, ({ to }) => appOf.get(to));
  const classes = members.get(undefined) ?? [];
  const lines = [
    ...(classes.length > 0 ? subgraph("classes", "Classes", boxes(classes)) : []),
    ...apps.flatMap((app, index) =>
      subgraph(`app${index}`, dotted(app.name, app.where), [
        ...boxes(members.get(app) ?? []),
        ...(links.get(app) ?? []).map(({ from, to, isResolved }) => `${from} ${isResolved ? "-->" : "-.->"} ${to}`),
      ]),
    ),
    ...STYLES.flatMap(([name, style, applies]) => {
      const ids = nodes.filter(applies).map(({ id }) => id);
      return ids.length > 0 ? [`classDef ${name} ${style}`, `class ${ids.join(",")} ${name}`] : [];
    }),
  ];
  return ["flowchart LR", ...lines].join("\n  ");
}

function subgraph(id: string, title: string, lines: readonly string[]): string[] {
  return [`subgraph ${id}["${mermaidText(title)}"]`, ...["direction LR", ...lines].map((line) => `  ${line}`), "end"];
}

function boxes(nodes: readonly Node[]): string[] {
  const hasSeveralBuilds = new Set(nodes.flatMap(({ build }) => build ?? [])).size > 1;
  return nodes.map(({ id, column, kind, name, detail, build, sharedClass, appCount, findings, actions }) => {
    const lines = [
      `${kind} ${name}`,
      detail,
      sharedClass && `class ${sharedClass}`,
      appCount && `used by ${countOf(appCount, "app")}`,
      hasSeveralBuilds && build && `build ${build}`,
      ...new Set(actions.map(({ action }) => `plan · ${action}`)),
      ...new Set(findings.map(({ severity, rule }) => `${severity} ${rule}`)),
    ];
    const label = lines.flatMap((line) => (line ? mermaidText(line) : [])).join("<br>");
    return `${id}${SHAPES[column].join(`"${label}"`)}`;
  });
}
