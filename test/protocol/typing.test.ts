import { expect, test } from "vitest";
import { claim, deployment, RECREATE } from "../../server/src/rules/examples";
import { startIndexed } from "../support/editor";
import { yamlOf } from "../support/workspace";

const web = (replicas, claims = ["uploads"]) => yamlOf(deployment("web", { replicas, ...RECREATE, claims }));
const CLAIM = yamlOf(claim("uploads"));

/** Gives the rules that the file shows once the server has answered for this text. */
async function rulesAfter(editor, name, text, shownIn = name) {
  await editor.type(name, text);
  await editor.codeActions(name, "", { only: ["source"] });
  return editor
    .history(shownIn)
    .at(-1)
    .diagnostics.map(({ code }) => code);
}

/** Every rule that shows while `text` is typed at the end of the file, key by key. */
async function rulesWhileTyping(editor, name, text) {
  const seen = new Set();
  for (const key of text.match(/\n *|./g)) {
    for (const rule of await rulesAfter(editor, name, editor.text(name) + key)) seen.add(rule);
  }
  return [...seen];
}

const moveCursor = (editor, name, needle) =>
  editor.notify("claimcheck/cursor", {
    at: { ...editor.at(name, needle), version: editor.documents.get(editor.uri(name))?.version ?? 1 },
  });

test("a sound Deployment and its claim are typed from top to bottom with no finding", async () => {
  const editor = await startIndexed({ "web.yaml": "", "claim.yaml": "" });
  expect(await rulesWhileTyping(editor, "claim.yaml", CLAIM)).toEqual([]);
  expect(await rulesWhileTyping(editor, "web.yaml", web(1))).toEqual([]);
});

test.each([
  ["saved", (editor) => editor.save("web.yaml")],
  ["left for another file", (editor) => moveCursor(editor, "claim.yaml", "kind")],
  ["left for another object", (editor) => moveCursor(editor, "web.yaml", "name: first")],
  ["left for a new object", (editor) => rulesWhileTyping(editor, "web.yaml", "\n---\na")],
  ["left by an edit elsewhere", (editor) => editor.type("claim.yaml", `${CLAIM}#`)],
])("what is missing shows once the object is %s", async (_, finish) => {
  const start = `${yamlOf(claim("first"))}---\n${web(1).trimEnd()}`;
  const editor = await startIndexed({ "web.yaml": start, "claim.yaml": CLAIM });
  expect(await rulesWhileTyping(editor, "web.yaml", "-2")).toEqual([]);
  await moveCursor(editor, "web.yaml", "replicas");
  await editor.save("web.yaml", { isAutomatic: true });
  await editor.codeActions("web.yaml", "", { only: ["source"] });
  await editor.expectRules("web.yaml");
  await finish(editor);
  await editor.expectRules("web.yaml", "claim-not-found");
});

test("a finished edit is answered at once, and what was missing before stays", async () => {
  const editor = await startIndexed({ "web.yaml": web(1), "claim.yaml": CLAIM });
  expect(await rulesAfter(editor, "web.yaml", web(2))).toEqual(["rwo-multi-replica"]);
  expect(await rulesAfter(editor, "claim.yaml", CLAIM.replace("Gi", "GB"))).toEqual(["rejected-field"]);
  expect(await rulesAfter(editor, "web.yaml", web(2, ["pasted"]))).toEqual(["claim-not-found"]);
  expect(await rulesAfter(editor, "web.yaml", web(3, ["pasted"]))).toEqual(["claim-not-found"]);
});

test("nothing waits for a save in an editor that does not report saves", async () => {
  const editor = await startIndexed({ "web.yaml": web(1).trimEnd(), "claim.yaml": CLAIM }, { capabilities: {} });
  expect(await rulesWhileTyping(editor, "web.yaml", "2")).toEqual(["claim-not-found"]);
});

test("a finding stays on its line while its document does not parse, saved or not", async () => {
  const editor = await startIndexed({ "web.yaml": web(2), "claim.yaml": CLAIM });
  const [{ range }] = await editor.expectRules("web.yaml", "rwo-multi-replica");
  const above = (text, replicas = 2) => web(replicas).replace("spec:", `${text}\nspec:`);
  for (const text of ["  lab", "  labels: {", '  labels: { a: "\n']) {
    expect(await rulesAfter(editor, "web.yaml", above(text))).toEqual(["rwo-multi-replica"]);
  }
  await editor.save("web.yaml");
  await rulesAfter(editor, "claim.yaml", `${CLAIM}#`);
  const [, kept] = await editor.expectRules("web.yaml", "invalid-manifest", "rwo-multi-replica");
  expect(kept.range).toEqual({
    start: { ...range.start, line: range.start.line + 2 },
    end: { ...range.end, line: range.end.line + 2 },
  });
  expect(await rulesAfter(editor, "web.yaml", above("  labels: {}", 1))).toEqual([]);
});

test("a broken document does not keep its neighbour's finding", async () => {
  const broken = `---\n${CLAIM.replace("uploads", "other")}  volumeMode: [`;
  const editor = await startIndexed({ "web.yaml": web(2), "claim.yaml": CLAIM });
  expect(await rulesAfter(editor, "web.yaml", web(2) + broken)).toEqual(["invalid-manifest", "rwo-multi-replica"]);
  expect(await rulesAfter(editor, "web.yaml", web(1) + broken)).toEqual(["invalid-manifest"]);
});

test.each(["base/web.yaml", "base/kustomization.yaml", "prod/patch.yaml", "prod/kustomization.yaml"])(
  "a build's finding stays while %s does not parse",
  async (name) => {
    const files = {
      "base/kustomization.yaml": "resources: [web.yaml, claim.yaml]\n",
      "base/web.yaml": web(1),
      "base/claim.yaml": CLAIM,
      "prod/kustomization.yaml": "resources: [../base]\npatches:\n  - path: patch.yaml\n",
      "prod/patch.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 2\n",
    };
    const editor = await startIndexed(files);
    for (const tail of ["la", "labels: [", ""]) {
      expect(await rulesAfter(editor, name, files[name] + tail, "prod/patch.yaml")).toEqual(["rwo-multi-replica"]);
    }
  },
);

test("a script's finding stays while its heredoc does not parse", async () => {
  const script = (replicas, tail) => `kubectl apply -f - <<EOF\n${CLAIM}---\n${web(replicas)}${tail}EOF\n`;
  const editor = await startIndexed({ "up.sh": script(2, "") });
  for (const tail of ["la\n", "labels: [\n"]) {
    expect(await rulesAfter(editor, "up.sh", script(2, tail))).toEqual(["rwo-multi-replica"]);
  }
  expect(await rulesAfter(editor, "up.sh", script(1, ""))).toEqual([]);
});

test("what the configuration excuses stays away while it does not parse", async () => {
  const config = "cluster:\n  nodes: 1\n";
  const editor = await startIndexed({ "web.yaml": web(2), "claim.yaml": CLAIM, ".claimcheck.yaml": config });
  await editor.open("web.yaml");
  await editor.expectRules("web.yaml");
  expect(await rulesAfter(editor, ".claimcheck.yaml", `${config}excl`, "web.yaml")).toEqual([]);
  expect(await rulesAfter(editor, ".claimcheck.yaml", "exclude: []\n", "web.yaml")).toEqual(["rwo-multi-replica"]);
});
