// CHANGES sets how many changes run, and FIRST_SEED where they start.
import { afterAll, describe, expect, test } from "vitest";
import { planOf } from "../../server/src/plan/plan";
import { HelmProcess } from "../../server/src/host/helm";
import { Service } from "../../server/src/service/service";
import { hostOf, ROOT } from "../support/analysis";
import { compare, isExact, isMissedLoss, scoreMount, scoreVerdict, type Compared } from "./changes/compare";
import { EDIT_NAMES, generateChange } from "./changes/generate";
import { mountsAfter } from "./changes/mounts";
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

const sight = (volume, rest = {}) => [{ path: "/data", claim: volume, volume, subPath: "", isBound: true, ...rest }];

test.each([
  ["the same volume under another claim", [sight("a", { claim: "new" }), sight("b")], "same data", "false", "right"],
  ["one pod fewer", [sight("a")], "same data", "false", "right"],
  ["a claim that is not bound", [sight("a", { isBound: false })], "waits", "false", "right"],
  ["another volume under the same claim", [sight("c", { claim: "a" }), sight("b")], "lost", "right", "missed"],
  ["another subPath", [sight("a", { subPath: "files" })], "lost", "right", "missed"],
  ["another path", [sight("a", { path: "/other" })], "lost", "right", "missed"],
  ["no claim", [[], []], "lost", "right", "missed"],
  ["no pod", [], "no pod", "untried", "untried"],
  ["no app", undefined, "app removed", "false", "right"],
])("the score of a mount that ends with %s", (_, pods, outcome, ifNamed, ifSilent) => {
  const [mount] = mountsAfter(new Map([["app", [sight("a"), sight("b")]]]), new Map([["app", pods]]));
  expect(mount.outcome).toBe(outcome);
  expect(scoreMount(mount, { asLeft: ["a"], asDeleted: [] })).toBe(ifNamed);
  expect(scoreMount(mount, { asLeft: ["other"], asDeleted: [] })).toBe(ifSilent);
});

const helm = new HelmProcess("helm", undefined);

async function planBetween(before, after) {
  const service = new Service(hostOf(after), { roots: [ROOT], home: ROOT, helm });
  service.setRevision(hostOf(before));
  await service.finishWithCharts();
  return planOf(service.comparing);
}

describe("the plan holds for", () => {
  const all: Compared[] = [];
  const scores = { mounts: {}, verdicts: {} };
  const add = (tally, row, column) => ((tally[row] ??= {})[column] = (tally[row][column] ?? 0) + 1);
  afterAll(() => {
    const tally = {};
    for (const { observed, planned } of all) add(tally, observed, planned);
    console.log("observed: { planned: count }", tally);
    console.log(
      `${all.filter(isExact).length} of ${all.length} exact, ${all.filter(isMissedLoss).length} losses missed`,
    );
    console.log("observed: { score: count }", scores);
  });

  test.concurrent.for(generate(count, firstSeed))("seed $seed", async (change) => {
    const seen = await observe(change);
    const { fails, claims, findings, notCompared } = await planBetween(seen.before, seen.after);
    const idOf = ({ namespace, name }) => `${namespace.replace(seen.prefix, "")}/${name}`;
    const planned = claims.map((one) => ({ claim: idOf(one), action: one.action, isDelayed: one.isDelayed ?? false }));
    const rows = compare(seen.observed, planned);
    all.push(...rows);

    const namedBy = (...rules) =>
      findings.filter((one) => one.fails && rules.includes(one.finding.rule)).flatMap((one) => one.claims);
    const destroyed = claims.filter((one) => one.fails && one.action === "destroy");
    const named = {
      asLeft: namedBy("data-left-behind", "claim-dropped").map(idOf),
      asDeleted: [...destroyed, ...namedBy("claim-destroyed")].map(idOf),
    };
    const mounts = seen.mounts.map((mount) => ({ ...mount, score: scoreMount(mount, named) }));
    for (const { outcome, score } of mounts) add(scores.mounts, outcome, score);
    const hasTeam = (repository) => repository.some(({ team }) => team);
    const losesNamespace = hasTeam(change.before) && !hasTeam(change.after);
    const unread = notCompared.filter(({ cause }) => !(losesNamespace && cause === "unknown-contents"));
    const onlyAsks = ![...claims, ...findings, ...unread].some((line) => line.fails);
    const verdict = scoreVerdict(seen, { fails, onlyAsks });
    add(scores.verdicts, verdict.observed, verdict.score);
    const misjudged = [...mounts, verdict].filter(({ score }) => score === "missed" || score === "false");

    const story = [change.before.map(({ type }) => type).join(" and "), ...change.edits].join("; ");
    // Helm can apply a hook over the claim that it has just deleted, so whether there is a new one is left to chance.
    const hooks = hookClaimsOf(change.after);
    const isChance = ({ claim, observed }) => observed === "nothing" && hooks.includes(claim);
    expect([...rows.filter((row) => !isExact(row) && !isChance(row)), ...misjudged, ...unread], story).toEqual([]);
  });
});
