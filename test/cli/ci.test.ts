import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lineHasher } from "../../server/src/cli/formats/line-hash";
import { SourceText } from "../../server/src/source/text";
import { checkJson, claimcheck } from "../support/command";
import * as k from "../support/objects";
import { temporaryFolder, writeFiles, yamlOf } from "../support/workspace";

const app = (name, replicas = 2) => yamlOf(k.deployment(name, { replicas, claims: ["data"] }), k.claim("data"));

describe("SARIF", () => {
  const lineHashAt = (text, start) => lineHasher()({ source: new SourceText("/a", text), start, end: start });
  const runOf = (files) =>
    JSON.parse(claimcheck(temporaryFolder(files), ["check", "--format", "sarif"]).stdout).runs[0];

  test("has exact regions, related locations and its rules", () => {
    const { results, tool, invocations } = runOf({
      "my app/wéb.yaml": app("[web](x)"),
      "bad.yaml": "apiVersion: v1\nkind: Pod\nx: [",
    });
    const artifactLocation = { uri: "my%20app/w%C3%A9b.yaml" };
    const region = { startLine: 6, startColumn: 3, endLine: 6, endColumn: 14 };
    expect(results).toMatchObject([
      { level: "warning", locations: [{ physicalLocation: { artifactLocation, region } }] },
    ]);
    expect(results[0].message.text).toContain(String.raw`"\[web\](x)"`);
    expect(results[0].relatedLocations.map(({ id }) => id)).toEqual([0, 1]);
    expect(tool.driver.rules[results[0].ruleIndex].id).toBe("rwo-multi-replica");
    expect(invocations[0].toolExecutionNotifications).toHaveLength(1);
  });

  test("has fingerprints that outlast moved lines and tell findings apart", () => {
    const fingerprintsOf = (files) =>
      runOf(files).results.map(({ partialFingerprints }) => partialFingerprints["claimcheck/v1"]);
    const before = fingerprintsOf({ "a/app.yaml": app("web"), "b/app.yaml": app("web") });
    expect(new Set(before).size).toBe(2);
    expect(fingerprintsOf({ "a/app.yaml": `# moved\n\n${app("web", 5)}`, "b/app.yaml": app("web") })).toEqual(before);
  });

  test("has the fingerprint that code scanning reads", () => {
    const text = app("web");
    const [{ partialFingerprints }] = runOf({ "app.yaml": text }).results;
    expect(partialFingerprints.primaryLocationLineHash).toBe(lineHashAt(text, text.indexOf("replicas")));
  });

  // The values are those that the tests of GitHub's upload action expect for these texts.
  const REPEATED = "Lorem ipsum dolor sit amet.\n".repeat(10);
  test.each([
    ["", 0, "c129715d7a2bc9a3:1"],
    [" a\nb\n  \t\tc\n d", 9, "180aee12dab6264:1"],
    [" a\r\nb\r\n  \t\tc\r\n d", 4, "54703d4cd895b18:1"],
    [REPEATED, 28 * 5, "a7f2ff13bc495cf2:6"],
    [REPEATED, 28 * 6, "a7f2ff1481e87703:1"],
  ])("hashes line %# as GitHub does", (text, offset, hash) => {
    expect(lineHashAt(text, offset)).toBe(hash);
  });
});

test("GitLab's report has the fields that it reads, a fingerprint for each finding, and what was not read", () => {
  const reportOf = (files) => JSON.parse(claimcheck(temporaryFolder(files), ["check", "--format", "gitlab"]).stdout);
  const report = reportOf({ "a/app.yaml": app("web"), "bad.yaml": "apiVersion: v1\nkind: Pod\nx: [" });
  const entry = (check_name, severity, path, begin) => ({
    description: expect.any(String),
    check_name,
    fingerprint: expect.any(String),
    severity,
    location: { path, lines: { begin } },
  });
  expect(report).toEqual([
    entry("rwo-multi-replica", "major", "a/app.yaml", 6),
    entry("skipped", "info", "bad.yaml", 3),
  ]);
  const later = reportOf({ "a/app.yaml": `# moved\n${app("web", 3)}`, "b/app.yaml": app("web") });
  expect(later.map(({ fingerprint }) => fingerprint === report[0].fingerprint)).toEqual([true, false]);
  expect(reportOf({ "app.yaml": app("web", 1).replace("Deployment", "StatefulSet") })).toEqual([]);
});

test("GitHub annotations keep text from a manifest as text", () => {
  const root = temporaryFolder({ "a,b:c.yaml": app("100%\n::error::x") });
  const lines = claimcheck(root, ["check", "--format", "github"]).stdout.trimEnd().split("\n");
  expect(lines).toEqual([
    expect.stringMatching(
      /^::warning file=a%2Cb%3Ac\.yaml,line=6,col=3,endLine=6,endColumn=14,title=claimcheck \(rwo-multi-replica\)::Pods of Deployment "100%25/,
    ),
    expect.stringMatching(/^Checked 2 objects/),
  ]);
});

describe("a baseline", () => {
  const BASELINE = ["--baseline", "known.json"];

  test("excuses old findings wherever their lines move, and no new ones", () => {
    const root = temporaryFolder({ "a/app.yaml": app("web") });
    expect(claimcheck(root, ["check", "--write-baseline", "known.json"]).status).toBe(0);
    writeFiles(root, { "a/app.yaml": `# moved\n${app("web", 3)}` });
    expect(claimcheck(root, ["check", ...BASELINE])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("baseline covers 1"),
    });
    writeFiles(root, { "b/app.yaml": app("web") });
    expect(checkJson(root, BASELINE)).toMatchObject({ status: 1, findings: [{ file: "b/app.yaml" }] });
  });

  test("of format 1 is read, and is what is written", () => {
    const stored = new URL("fixtures/baseline-1.json", import.meta.url);
    const root = temporaryFolder({
      "a/app.yaml": app("web"),
      "b/app.yaml": yamlOf(k.deployment("api", { claims: ["gone"] })),
    });
    copyFileSync(stored, join(root, "known.json"));
    expect(checkJson(root, BASELINE).findings).toEqual([]);
    claimcheck(root, ["check", "--write-baseline", "known.json"]);
    expect(readFileSync(join(root, "known.json"), "utf8")).toBe(readFileSync(stored, "utf8"));
  });

  test("serves from the configuration, and gives way to --baseline", () => {
    const root = temporaryFolder({
      "app.yaml": app("web"),
      ".claimcheck.yaml": "baseline: known.json\n",
      "none.json": '{"claimcheckBaseline": 1, "findings": []}',
    });
    expect(claimcheck(root, ["check"])).toMatchObject({ status: 2, stderr: expect.stringContaining("no such file") });
    for (const time of ["first", "again"])
      expect(claimcheck(root, ["check", "--write-baseline", "known.json"]).stderr, time).toContain(
        "recorded 1 finding",
      );
    expect(claimcheck(root, ["check"]).status).toBe(0);
    expect(claimcheck(root, ["check", "--baseline", "none.json"]).status).toBe(1);
  });

  test("of a newer format is refused", () => {
    const root = temporaryFolder({ "known.json": '{"claimcheckBaseline": 2}' });
    expect(claimcheck(root, ["check", ...BASELINE])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("needs a newer"),
    });
  });

  test("never takes the place of another file", () => {
    const root = temporaryFolder({ "app.yaml": app("web") });
    expect(claimcheck(root, ["check", "--write-baseline", "app.yaml"]).status).toBe(2);
    expect(readFileSync(join(root, "app.yaml"), "utf8")).toBe(app("web"));
  });
});
