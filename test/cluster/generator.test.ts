import { expect, test } from "vitest";
import { generateScenario } from "./generator/generate";
import { runScenario } from "./generator/run";

const generate = (count) => Array.from({ length: count }, (_, seed) => generateScenario(seed));

test("a seed always gives the same files, and different seeds seldom do", () => {
  const scenarios = generate(200);
  expect(generate(200)).toEqual(scenarios);
  expect(new Set(scenarios.map(({ files }) => JSON.stringify(files))).size).toBeGreaterThan(190);
});

test("the first scenarios reach every outcome", async () => {
  const outcomes = await Promise.all(generate(4).map(runScenario));
  expect(outcomes.map(({ result }) => result)).toEqual(["ran", "rejected", "stuck at start", "stuck in rollout"]);
});
