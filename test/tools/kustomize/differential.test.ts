import { readdirSync } from "node:fs";
import { join } from "node:path/posix";
import { describe, expect, test } from "vitest";
import { compareBuild, compareObjects, realBuild } from "./compare";
import { compareFiles } from "./compare-files";
import { generateWorkspace } from "./generate";

const FIXTURES = join(import.meta.dirname, "fixtures");
const SEEDS = Number(process.env.KUSTOMIZE_SEEDS ?? 80);

describe("the evaluator agrees with kustomize build", () => {
  test.concurrent.each(readdirSync(FIXTURES))("on the fixture %s", async (name) => {
    const result = await compareBuild(join(FIXTURES, name, "kustomization.yaml"));
    expect(result.refusal).toBeUndefined();
    expect(result).toMatchObject({ wrong: [], unknown: [], output: { skipped: [], partial: false } });
    expect(result.fields).toBeGreaterThan(0);
  });

  test("on generated overlays", { timeout: SEEDS * 3000 }, async () => {
    const wrong = [];
    let certain = 0;
    for (let seed = 0; seed < SEEDS; seed++) {
      const result = await compareFiles(generateWorkspace(seed), "top");
      wrong.push(...(result.wrong ?? []).map((difference) => `seed ${seed}: ${difference}`));
      if (result.unknown?.length === 0) certain++;
    }
    expect(wrong).toEqual([]);
    // Neither a generator of invalid overlays nor an evaluator that answers "unknown" may pass.
    expect(certain / SEEDS).toBeGreaterThan(0.7);
  });
});

test("the comparison notices a changed field and a changed name", async () => {
  const { resources } = (await compareBuild(join(FIXTURES, "base/kustomization.yaml"))).output;
  const against = async (name) => compareObjects(resources, (await realBuild(join(FIXTURES, name))).objects).wrong;
  expect(await against("replacements")).toContain("Deployment /web.spec.replicas: 1, but kustomize has 3");
  expect(await against("names")).toContain("Deployment prod/eu-web-v2: only kustomize has it");
});
