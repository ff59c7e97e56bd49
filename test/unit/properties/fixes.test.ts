import { diffLines } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { MANIFEST_RULES } from "../../support/rules";
import { analyse } from "../../support/analysis";
import { formatting, manifest, runs } from "./arbitraries";

const examples = MANIFEST_RULES.map(({ example: { bad, committed, config } }) => ({
  list: JSON.parse(JSON.stringify(bad)),
  committed,
  config,
}));
const workspace = fc.oneof(
  fc.constantFrom(...examples),
  fc.record({ list: fc.array(manifest, { minLength: 2, maxLength: 5 }) }),
);

function objectsIn(text) {
  const documents = parseAllDocuments(text);
  expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
  return documents.map((document) => document.toJS()).flatMap((object) => object.items ?? [object]);
}

/** Each fix on offer, in an order that does not depend on the formatting. */
async function outcomesOf(files, context) {
  const analysis = analyse(files, context);
  const outcomes = [];
  for (const finding of analysis.findings.toSorted((a, b) => a.message.localeCompare(b.message))) {
    for (const fix of await analysis.fixes(finding))
      outcomes.push({ finding, id: fix.id, text: analysis.after(fix)["app.yaml"], all: analysis.findings });
  }
  return outcomes;
}

/** These remove something that has no successor, and its comments with it. */
const REMOVING = ["clean-export", "convert-to-statefulset", "merge-volumes", "remove-field", "use-recreate"];

const lostLines = (before, after) =>
  diffLines(`${before.trimEnd()}\n`.replaceAll("\r", ""), `${after.trimEnd()}\n`.replaceAll("\r", "")).flatMap(
    (part) => (part.removed ? part.value.trimEnd().split("\n") : []),
  );

test("a fix means the same on any formatting, clears its finding and leaves the other lines alone", async () => {
  const exercised = new Set();
  const property = fc.asyncProperty(workspace, formatting, async ({ list, ...context }, write) => {
    const before = write(list);
    const [plain, formatted] = [await outcomesOf(list, context), await outcomesOf({ "app.yaml": before }, context)];
    expect(formatted.map(({ id }) => id)).toEqual(plain.map(({ id }) => id));
    for (const [index, { id, text, finding, all }] of formatted.entries()) {
      exercised.add(id);
      const inAnyOrder = (objects) => objects.map((object) => JSON.stringify(object)).sort();
      expect(inAnyOrder(objectsIn(text))).toEqual(inAnyOrder(objectsIn(plain[index].text)));

      const alike = (findings) => findings.filter(({ message }) => message === finding.message).length;
      expect(alike(analyse({ "app.yaml": text }, context).findings)).toBeLessThan(alike(all));
      const comments = (source) => source.match(/# (above|beside) \d+/g)?.sort() ?? [];
      const mayGo = (comment) => REMOVING.includes(id) && !comments(text).includes(comment);
      expect(comments(text)).toEqual(comments(before).filter((comment) => !mayGo(comment)));
      expect(text).not.toMatch(before.includes("\r") ? /[^\r]\n/ : /\r/);

      // Every line that goes is one that the plain text loses too, or one that holds a bracket, a comma or a dash.
      const keyOf = (line) => /^[\s"-]*([\w./-]+)/.exec(line)?.[1];
      const expected = new Set(lostLines(analyse(list, context).texts["app.yaml"], plain[index].text).map(keyOf));
      expect(
        lostLines(before, text).filter((line) => !/[[\]{},"]|^\s*[-#]/.test(line) && !expected.has(keyOf(line))),
      ).toEqual([]);
    }
  });
  await fc.assert(property, runs(200));
  expect(exercised.size).toBeGreaterThanOrEqual(15);
});
