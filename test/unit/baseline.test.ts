import { expect, test } from "vitest";
import { deployment, RECREATE } from "../../server/src/rules/examples";
import { analyse, nameOf, ROOT } from "../support/analysis";

const FAULTY = [deployment("api", { ...RECREATE, claims: ["data"] })];
const baselineOf = (...files) =>
  JSON.stringify({
    claimcheckBaseline: 1,
    findings: files.map((file) => ({ rule: "claim-not-found", file, object: "Deployment/api", about: "data" })),
  });
const KNOWN = { ".claimcheck.yaml": "baseline: known.json\n", "known.json": baselineOf("prod/api/app.yaml") };
const filesOf = (findings) => findings.map(({ span }) => nameOf(span.source));

test.each([
  ["in its file", { "prod/api/app.yaml": FAULTY }, []],
  ["through a renamed file", { "prod/api/api.yaml": FAULTY }, []],
  ["through a renamed folder", { "live/api/app.yaml": FAULTY }, []],
  ["and not a copy of it", { "prod/api/app.yaml": FAULTY, "dev/api/app.yaml": FAULTY }, ["dev/api/app.yaml"]],
  ["in the likelier of two new files", { "a/new.yaml": FAULTY, "prod/v2/app.yaml": FAULTY }, ["a/new.yaml"]],
  [
    "and no other once it is fixed",
    { "prod/api/app.yaml": [deployment("api", {})], "dev/api/app.yaml": FAULTY },
    ["dev/api/app.yaml"],
  ],
])("a baseline excuses a finding %s", (_, files, reported) => {
  expect(filesOf(analyse({ ...KNOWN, ...files }).findings)).toEqual(reported);
});

test("the service follows edits of the baseline, and says where one is no baseline", () => {
  const { service } = analyse({ ...KNOWN, "prod/api/app.yaml": FAULTY });
  const after = (text) => {
    service.setBuffer(`${ROOT}/known.json`, text);
    service.finish();
    return [service.findings().length, ...service.mistakes().map(({ reason }) => reason)];
  };
  expect(after(baselineOf())).toEqual([1]);
  expect(after("{")).toEqual([1, "baseline: not a baseline that --write-baseline wrote"]);
  expect(after(undefined)).toEqual([0]);
});
