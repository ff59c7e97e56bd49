import { renderDocument } from "../source/edit/render";
import type { Json } from "../source/value";
import { RULE_GROUPS } from "../rules/registry";
import { defaultLevelOf, type ChartExample, type Example, type Rule } from "../rules/rule";

const fenced = (documents: readonly Json[]) =>
  ["```yaml", documents.map(renderDocument).join("---\n") + "```"].join("\n");

/** In Markdown. */
export function rulePage(rule: Rule): string {
  const fixes = rule.fixes.map(({ id, description }) => `- **\`${id}\`**: ${description}`);
  const evidence =
    rule.restsOnDocumentation && `This rule rests on upstream documentation. ${rule.restsOnDocumentation}`;
  const sections = [
    `# ${rule.id}`,
    `${rule.summary} Default severity: ${defaultLevelOf(rule)}.`,
    ...["## Symptom", rule.symptom, "## Cause", rule.cause, "## Example", ...exampleOf(rule.example)],
    ...["## Fixes", fixes.join("\n") || "None is automatic. The message names the way out."],
    ...["## Limits", rule.limits, ...(evidence ? [evidence] : [])],
    `To suppress a finding, write \`# claimcheck-ignore: ${rule.id} -- reason\` on its line or the line above.`,
  ];
  return `${sections.join("\n\n")}\n`;
}

function exampleOf(example: Example | ChartExample): string[] {
  if ("chart" in example) {
    const files = (texts: ChartExample["chart"]) =>
      Object.entries(texts).map(([path, text]) => `\`\`\`yaml\n# ${path}\n${text}\`\`\``);
    return ["Bad:", ...files(example.chart), "Good, with the rest as above:", ...files(example.corrected)];
  }
  const { bad, good, committed, config } = example;
  const unchanged = new Set(bad.map(renderDocument));
  const changed = good.filter((document) => !unchanged.has(renderDocument(document)));
  return [
    ...(config ? ["With this `.claimcheck.yaml`:", fenced([config])] : []),
    ...(committed ? ["Committed:", fenced(committed)] : []),
    ...["Bad:", fenced(bad)],
    ...[changed.length < good.length ? "Good, with the rest as above:" : "Good:", fenced(changed)],
  ];
}

/** In Markdown, linking to each rule's page. */
export function ruleIndex(): string {
  const row = (rule: Rule) => `| [${rule.id}](${rule.id}.md) | ${defaultLevelOf(rule)} | ${rule.summary} |`;
  const tables = Object.entries(RULE_GROUPS).map(([title, rules]) =>
    [`## ${title}`, "", "| Rule | Severity | Fires when |", "|---|---|---|", ...rules.map(row)].join("\n"),
  );
  const severities =
    "An **error** fails on any cluster. A **warning** fails on an ordinary multi-node cluster, or puts data at risk. " +
    "**Info** depends on something that the manifests do not show.";
  return `${["# Rules", severities, ...tables].join("\n\n")}\n`;
}
