// SCENARIOS sets how many scenarios run, and FIRST_SEED where they start.
import { afterAll, describe, expect, test } from "vitest";
import { analyse } from "../support/analysis";
import { compare } from "./generator/compare";
import { generateScenario } from "./generator/generate";
import { runScenario } from "./generator/run";

const count = Number(process.env.SCENARIOS ?? 100);
const firstSeed = Number(process.env.FIRST_SEED ?? 0);

const generate = (length, first = 0) => Array.from({ length }, (_, index) => generateScenario(first + index));

test("a seed always gives the same files, and different seeds seldom do", () => {
  const scenarios = generate(200);
  expect(generate(200)).toEqual(scenarios);
  expect(new Set(scenarios.map(({ files }) => JSON.stringify(files))).size).toBeGreaterThan(190);
});

const START = { rule: "rwo-multi-replica", severity: "warning", message: "Pods will stay in ContainerCreating." };
const ROLLOUT = { rule: "rwo-rolling-update", severity: "error", message: "The rollout will stall." };

test.each([
  [[], "ran", "agrees"],
  [[START, ROLLOUT], "stuck at start", "agrees"],
  [[{ ...START, severity: "info" }], "stuck at start", "conditional"],
  [[{ ...START, severity: "info" }], "stuck in rollout", "missed"],
  [[], "stuck at start", "missed"],
  [[START], "ran", "false warning"],
  [[ROLLOUT], "ran", "false error"],
  [[ROLLOUT], "stuck at start", "wrong stage"],
])("the comparison, case %$", (findings, result, verdict) => {
  expect(compare(findings, result)).toBe(verdict);
});

describe("the prediction holds for", () => {
  const tally = {};
  afterAll(() => console.table(tally));

  test.concurrent.each(generate(count, firstSeed))("seed $seed", async (generated) => {
    const { result, reasons } = await runScenario(generated);
    const { findings } = analyse(generated.files);
    const verdict = compare(findings, result);
    tally[verdict] = { ...tally[verdict], [result]: (tally[verdict]?.[result] ?? 0) + 1 };

    const story = [generated.description, ...findings.map(({ message }) => message), result, ...reasons].join("\n");
    expect(verdict, story).toBeOneOf(["agrees", "conditional"]);
  });
});
