// CHANGES sets how many changes run, and FIRST_SEED where they start.
import { afterAll, describe, expect, test } from "vitest";
import { planOf } from "../../server/src/plan/plan";
import { HelmProcess } from "../../server/src/host/helm";
import { Service } from "../../server/src/service/service";
import { hostOf, ROOT } from "../support/analysis";
import { compare, isExact, isMissedLoss, type Compared } from "./changes/compare";
import { EDIT_NAMES, generateChange } from "./changes/generate";
import { observe } from "./changes/observe";
import { hookClaimsOf } from "./changes/repository";

const count = Number(process.env.CHANGES ?? 24);
const firstSeed = Number(process.env.FIRST_SEED ?? 0);

const generate = (length, first = 0) => Array.from({ length }, (_, index) => generateChange(first + index));

test("a seed always gives the same change, and every edit occurs", () => {
  const changes = generate(300);
  expect(generate(10)).toEqual(changes.slice(0, 10));
  expect(new Set(changes.flatMap(({ edits }) => edits.map((edit) => edit.split(" (")[0])))).toEqual(
    new Set(EDIT_NAMES),
  );
});

test.each([
  [["stay"], [], [], []],
  [["destroy", "create"], ["destroy", "create"], [], []],
  [["destroy"], [], ["destroy"], ["destroy"]],
  [["destroy"], ["release"], ["destroy"], ["destroy"]],
  [["destroy"], ["destroy", "create"], ["nothing"], []],
  [["stay"], ["destroy"], ["stay"], []],
  [["create"], [], ["create"], []],
])("the comparison of %j with a plan of %j", (observed, planned, inexact, missed) => {
  const fates = (actions) => actions.map((action) => ({ claim: "default/data", action, isDelayed: false }));
  const rows = compare(fates(observed), fates(planned));
  expect(rows.filter((row) => !isExact(row)).map((row) => row.observed)).toEqual(inexact);
  expect(rows.filter(isMissedLoss).map((row) => row.observed)).toEqual(missed);
});

const helm = new HelmProcess("helm", undefined);

async function planBetween(before, after) {
  const service = new Service(hostOf(after), { roots: [ROOT], home: ROOT, helm, rules: [] });
  service.setRevision(hostOf(before));
  await service.finishWithCharts();
  return planOf(service.comparing);
}

describe("the plan holds for", () => {
  const all: Compared[] = [];
  afterAll(() => {
    const tally = {};
    for (const { observed, planned } of all) (tally[observed] ??= {})[planned] = (tally[observed][planned] ?? 0) + 1;
    console.log("observed: { planned: count }", tally);
    console.log(
      `${all.filter(isExact).length} of ${all.length} exact, ${all.filter(isMissedLoss).length} losses missed`,
    );
  });

  test.concurrent.for(generate(count, firstSeed))("seed $seed", async (change) => {
    const { observed, before, after, prefix } = await observe(change);
    const { claims, notCompared } = await planBetween(before, after);
    const planned = claims.map(({ namespace, name, action, isDelayed = false }) => ({
      claim: `${namespace.replace(prefix, "")}/${name}`,
      action,
      isDelayed,
    }));
    const rows = compare(observed, planned);
    all.push(...rows);

    const story = [change.before.map(({ type }) => type).join(" and "), ...change.edits].join("; ");
    // Helm can apply a hook over the claim that it has just deleted, so whether there is a new one is left to chance.
    const hooks = hookClaimsOf(change.after);
    const isChance = ({ claim, observed: seen }) => seen === "nothing" && hooks.includes(claim);
    expect([...rows.filter((row) => !isExact(row) && !isChance(row)), ...notCompared], story).toEqual([]);
  });
});
