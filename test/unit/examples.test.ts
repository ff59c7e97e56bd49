import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { generatedFiles } from "../../scripts/generated-files";
import { MANIFEST_RULES } from "../support/rules";
import { analyse } from "../support/analysis";
import { FURTHER_EXAMPLES } from "./further-examples";

describe.each(MANIFEST_RULES)("the page of $id", ({ id, example: { bad, good, ...context }, fixes }) => {
  test("has a bad example that raises it alone", () => {
    const analysis = analyse(bad, context);
    expect(new Set(analysis.findings.map(({ rule }) => rule))).toEqual(new Set([id]));
  });

  test("lists exactly the fixes that its examples offer", async () => {
    const offered = [];
    for (const example of [bad, ...(FURTHER_EXAMPLES[id] ?? [])]) {
      const analysis = example.committed ? analyse(example.files, example) : analyse(example, context);
      expect(new Set(analysis.findings.map(({ rule }) => rule))).toEqual(new Set([id]));
      offered.push(...(await analysis.fixes()).map((fix) => fix.id));
    }
    expect(new Set(offered)).toEqual(new Set(fixes.map((fix) => fix.id)));
  });

  test("has a good example that is clean", () => {
    expect(analyse(good, context)).toMatchObject({ verdicts: [], skipped: [] });
  });
});

test("the generated files are up to date; `npm run generate` writes them", () => {
  const files = generatedFiles();
  for (const [path, text] of files) expect(readFileSync(path, "utf8"), path).toBe(text);
  expect(readdirSync("docs/rules").filter((name) => !files.has(`docs/rules/${name}`))).toEqual([]);
});
