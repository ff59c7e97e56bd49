import { toJsonSchema } from "@valibot/to-json-schema";
import { ruleIndex, rulePage } from "../server/src/editor/rule-page";
import { RULE_IDS, RULES } from "../server/src/rules/registry";
import { configSchema } from "../server/src/config/schema";

/** By their paths from the project's root. */
export function generatedFiles() {
  return new Map([
    ["docs/rules/README.md", ruleIndex()],
    ...RULES.map((rule) => [`docs/rules/${rule.id}.md`, rulePage(rule)] as const),
    ["schemas/claimcheck.schema.json", `${JSON.stringify(toJsonSchema(configSchema(RULE_IDS)), undefined, 2)}\n`],
  ]);
}
