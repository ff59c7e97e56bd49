import { describe, expect, test } from "vitest";
import { LIMITS } from "../../server/src/source/limits";
import { rangeOf } from "../../server/src/source/text";
import { RULES } from "../../server/src/rules/registry";
import { Service } from "../../server/src/service/service";
import { analyse, hostOf, ROOT, textOf } from "../support/analysis";
import { gives, quiet } from "../support/cases";
import * as k from "../support/objects";
import { yamlOf } from "../support/workspace";

const objects = [k.deployment("web", { replicas: 2, claims: ["data"] }), k.claim("data")];
const [web, claim] = objects.map((object) => yamlOf(object));
const CLEAN = yamlOf(objects);
const FAULT = "warning rwo-multi-replica";
const list = (items) => ({ apiVersion: "v1", kind: "List", items });

describe("a manifest as people save it", () => {
  test.each(
    Object.entries({
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      "no last newline": CLEAN.trimEnd(),
      "empty documents and commented separators": `---\n---\n# nothing\n--- # web\n${web}...\n---   \n${claim}---`,
      "a directive": `%YAML 1.1\n---\n${CLEAN}`,
      "trailing blanks": CLEAN.replaceAll("\n", " \t\n"),
      "comments in any script": CLEAN.replace(/^(\w+:.*)$/gm, "$1 # 説明 😀 שלום"),
      "all of it indented": [web, claim].map((text) => text.replace(/^(?=.)/gm, "  ")).join("---\n"),
      "quoted keys": CLEAN.replace(/^(apiVersion|kind):/gm, '"$1":'),
      "a duplicate key": CLEAN.replace("  replicas: 2", "  replicas: 1\n  replicas: 2"),
      "a merge key": CLEAN.replace("  replicas: 2", "  replicas: 1\n  <<: { replicas: 2 }"),
      "nested lists": yamlOf(list([objects[0], list([objects[1]])])),
      "a JSON list": JSON.stringify(list(objects)),
      "JSON objects in a row": objects.map((object) => JSON.stringify(object, undefined, "\t")).join("\n"),
      "JSON objects, one to a line": objects.map((object) => JSON.stringify(object)).join("\n"),
    }),
  )("%s", async (_, text) => {
    const analysis = analyse({ "app.yaml": text });
    expect(analysis).toMatchObject({ verdicts: [FAULT], skipped: [] });
    expect(textOf(analysis.findings[0].span)).toMatch(/^"?replicas"?: ?2$/);
    expect((await analysis.fixes()).map(({ id }) => id)).toEqual([
      "colocate",
      "convert-to-statefulset",
      "single-replica",
    ]);
  });

  test("columns count as editors do", () => {
    const text = CLEAN.replace("  replicas: 2", "  <<: { note: 😀é, replicas: 2 }");
    expect(rangeOf(analyse({ "app.yaml": text }).findings[0].span).start).toEqual({ line: 5, character: 19 });
  });
});

describe("what cannot be read is skipped with its cause and line, and its neighbours are checked", () => {
  const pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n";
  const doubling = Array.from(
    { length: 30 },
    (_, index) => `  a${index + 1}: &a${index + 1} [*a${index}, *a${index}]\n`,
  );
  test.each([
    ["a tab", `${pod}spec:\n\tvolumes: []\n`, /tab/i],
    ["an open quote", `${pod}spec: "x\n`, /quote/],
    ["a template", `${pod}{{- if .Values.on }}\nspec: {}\n{{- end }}\n`, /template/],
    ["a merge conflict", `${pod}<<<<<<< ours\nspec: {}\n=======\nspec: 1\n>>>>>>> theirs\n`, /conflict/],
    ["a missing anchor", `${pod}spec: *gone\n`, /an alias has no anchor/],
    ["bare carriage returns", `${pod.replaceAll("\n", "\r")}\n`.padStart(200, "\n"), /carriage return/],
    ["a no-break space", `${pod}spec:\u00a0{}\nstatus: {}\n`, /no-break space/],
    ["a kind in lower case", "\n\n\n\napiVersion: apps/v1\nkind: deployment\n", /should be Deployment/],
    ["a misspelt kind", "\n\n\n\napiVersion: v1\nkind: PersistantVolumeClaim\n", /should be PersistentVolumeClaim/],
    ["a kind in the wrong group", "\n\n\n\napiVersion: v1\nkind: StatefulSet\n", /in the group apps/],
    ["no kind", `\n\n\n---\n${pod.replace("kind: Pod\n", "")}spec: {}\n`, /has no kind/],
    ["an empty kind", `\n\n\n---\n${pod.replace(" Pod", "")}spec: {}\n`, /has no kind/],
    ["deep nesting", `${pod}spec: ${"[".repeat(50_000)}\n`, new RegExp(`limit of ${LIMITS.nesting}`)],
    ["an alias bomb", `${pod}spec:\n  a0: &a0 x\n${doubling.join("")}`, /aliases expand past the limit/],
  ])("%s", (_, broken, reason) => {
    const { verdicts, skipped } = analyse({ "app.yaml": `${broken}---\n${CLEAN}` });
    expect(verdicts).toEqual([FAULT]);
    expect(skipped).toEqual([
      {
        cause: "invalid-manifest",
        file: `${ROOT}/app.yaml`,
        line: expect.any(Number),
        reason: expect.stringMatching(reason),
      },
    ]);
    expect(skipped[0].line).toBeGreaterThan(4);
  });
});

test("a misspelt kind is named inside a build too", () => {
  const { skipped } = analyse({
    "app.yaml": CLEAN.replace("kind: Deployment", "kind: deployment"),
    "kustomization.yaml": "resources: [app.yaml]\nnamePrefix: a-\n",
  });
  expect(skipped).toMatchObject([
    { file: `${ROOT}/app.yaml`, line: 2, reason: expect.stringMatching(/should be Deployment/) },
  ]);
});

describe("scope", () => {
  const shared = k.claim("data", { mode: "ReadWriteMany" });
  gives(FAULT, "the same file wins over the folder", { "app.yaml": CLEAN, "other.yaml": [shared] });
  gives(FAULT, "the folder wins over its parent", { "a/web.yaml": web, "a/claim.yaml": claim, "claim.yaml": [shared] });
  gives(FAULT, "an absent namespace matches any", [k.inNamespace("a", objects[0]), objects[1]]);
  quiet("a custom resource that shares a kind's name", [
    k.asKind("acme.example/v1", "Deployment", objects[0]),
    objects[1],
  ]);
  quiet("ignored folders", {
    ".gitignore": "out/\n",
    "out/a.yaml": CLEAN,
    "vendor/a.yaml": CLEAN,
    "x/node_modules/a.yaml": CLEAN,
  });
  quiet("excluded folders", { "legacy/a/app.yaml": CLEAN }, { config: { exclude: ["legacy/**"] } });
  gives(
    FAULT,
    "the nearest configuration wins",
    { "a/.claimcheck.yaml": "", "a/app.yaml": CLEAN },
    { config: { rules: { "rwo-multi-replica": "off" } } },
  );
});

describe("suppression", () => {
  const commented = (line) => ({ "app.yaml": CLEAN.replace("  replicas: 2", line) });
  quiet("on the line", commented("  replicas: 2 # claimcheck-ignore: rwo-multi-replica"));
  quiet(
    "on the line above",
    commented("  #claimcheck-ignore: drain-blocked , rwo-multi-replica -- one node\n  replicas: 2"),
  );
  quiet("by annotation", [
    k.annotated(objects[0], { "claimcheck/ignore": "drain-blocked, rwo-multi-replica" }),
    objects[1],
  ]);
  gives(
    FAULT,
    "not for another rule",
    commented("  replicas: 2 # claimcheck-ignore: drain-blocked -- not rwo-multi-replica"),
  );
  gives(FAULT, "not from two lines above", commented("  # claimcheck-ignore: rwo-multi-replica\n\n  replicas: 2"));
});

test("a rule that throws costs only its own findings", () => {
  const faulty = { ...RULES[1], id: "faulty", check: { workload: () => JSON.parse("{") } };
  const service = new Service(hostOf(objects), { roots: [ROOT], home: ROOT, rules: [faulty, ...RULES] }).finish();
  expect(service.findings().map(({ rule }) => rule)).toEqual(["rwo-multi-replica"]);
  expect(service.failures()).toMatchObject([{ rule: "faulty", error: expect.any(SyntaxError) }]);
});
