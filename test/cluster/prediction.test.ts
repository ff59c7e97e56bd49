// SCENARIOS and FIRST_SEED choose a range of seeds. RECORDINGS names a folder in which to keep and reuse the runs.
// RESULTS names a file that gets a line for each seed, with every failure and finding.
import { appendFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { RULE_IDS } from "../../server/src/rules/registry";
import { UNSHOWN } from "./generator/unshown";
import { trialOf } from "./generator/trial";

/** Between them, these confirm every rule that the control plane can show. */
const USUAL_SEEDS = [
  60, 61, 65, 67, 69, 70, 71, 73, 74, 75, 77, 78, 86, 88, 89, 91, 92, 93, 97, 102, 110, 115, 117, 126, 153, 169, 177,
  180, 203, 417,
];

const { SCENARIOS, FIRST_SEED = 0, RECORDINGS, RESULTS } = process.env;
const seeds = SCENARIOS
  ? Array.from({ length: Number(SCENARIOS) }, (_, index) => Number(FIRST_SEED) + index)
  : USUAL_SEEDS;

const [failures, findings] = [[], []];

describe("no warning or error is false in", () => {
  test.concurrent.each(seeds)(
    "seed %i",
    async (seed) => {
      const trial = await trialOf(seed, RECORDINGS);
      const serious = trial.predictions.filter(({ severity }) => severity !== "info");
      failures.push(...trial.failures.map((failure) => ({ seed, areNodesGiven: trial.areNodesGiven, ...failure })));
      findings.push(...trial.predictions);
      if (RESULTS) appendFileSync(RESULTS, `${JSON.stringify({ seed, ...trial })}\n`);
      expect(serious.filter(({ verdict }) => verdict === "false")).toEqual([]);
    },
    15 * 60_000,
  );
});

function tally(rows, keyOf) {
  const table = {};
  for (const row of rows) {
    for (const counts of [(table[keyOf(row)] ??= {}), (table.all ??= {})]) {
      counts[row.verdict] = (counts[row.verdict] ?? 0) + 1;
    }
  }
  return table;
}

test("where the nodes are given, at least 99.5% of the failures are named", () => {
  console.table(tally(failures, ({ areNodesGiven }) => (areNodesGiven ? "nodes given" : "nodes not given")));
  const foreseeable = failures.filter(({ areNodesGiven }) => areNodesGiven);
  const missed = foreseeable.filter(({ verdict }) => verdict === "missed");
  const story = missed.map(({ seed, stage, objects, reason }) => `seed ${seed}, ${stage}: ${objects[0]}: ${reason}`);
  console.log(story.join("\n"));
  expect(missed.length / foreseeable.length).toBeLessThanOrEqual(0.005);
});

test("every rule that the control plane can show is confirmed", () => {
  console.table(tally(findings, ({ severity }) => severity));
  const serious = findings.filter(({ severity }) => severity !== "info");
  console.table(tally(serious, ({ rule }) => rule));
  const confirmed = new Set(serious.filter(({ verdict }) => verdict === "true").map(({ rule }) => rule));
  expect([...confirmed, ...Object.keys(UNSHOWN)].sort()).toEqual(RULE_IDS.toSorted());
});
