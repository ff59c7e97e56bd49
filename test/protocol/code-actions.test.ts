import { expect, test } from "vitest";
import { claim, deployment, RECREATE } from "../../server/src/rules/examples";
import { startEditor } from "../support/editor";
import { yamlOf } from "../support/workspace";

const web = deployment("web", { replicas: 2, ...RECREATE, claims: ["uploads"] });
const FAULTY = { "web.yaml": yamlOf(web), "claim.yaml": yamlOf(claim("uploads", { storageClassName: "longhorn" })) };
const QUICK = { only: ["quickfix"] };

const withFix = (actions, id) => actions.find(({ data }) => data?.fix === id);

test.each(["colocate", "convert-to-statefulset", "use-rwx", "single-replica"])(
  "%s clears the diagnostic",
  async (id) => {
    const editor = await startEditor(FAULTY);
    await editor.open("web.yaml");
    const action = withFix(await editor.codeActions("web.yaml", "replicas", QUICK), id);
    expect(action).toMatchObject({ kind: "quickfix", diagnostics: [{ code: "rwo-multi-replica" }] });
    await editor.apply(action.edit);
    await editor.expectRules("web.yaml");
  },
);

test("a risky edit, and one in another file, ask for confirmation", async () => {
  const editor = await startEditor(FAULTY);
  await editor.open("web.yaml");
  const actions = await editor.codeActions("web.yaml", "replicas", QUICK);
  const { changeAnnotations, documentChanges } = withFix(actions, "convert-to-statefulset").edit;
  expect(changeAnnotations.confirm).toEqual({
    needsConfirmation: true,
    label: expect.stringMatching(/empty volume.*stays in claim "uploads".*Deployment "web" running: delete it/),
  });
  expect(documentChanges).toMatchObject([{ textDocument: { version: 1 } }]);
  expect(new Set(documentChanges[0].edits.map(({ annotationId }) => annotationId))).toEqual(new Set(["confirm"]));
  expect(withFix(actions, "use-rwx").edit.changeAnnotations.confirm.needsConfirmation).toBe(true);
  expect(withFix(actions, "colocate").edit.changeAnnotations).toBeUndefined();
});

test("an editor without documentChanges gets plain changes", async () => {
  const editor = await startEditor(FAULTY, { capabilities: {} });
  const { edit, title } = withFix(await editor.codeActions("web.yaml", "replicas"), "convert-to-statefulset");
  expect(title).toContain('it stays in claim "uploads"');
  expect(Object.keys(edit)).toEqual(["changes"]);
  await editor.apply(edit);
  await editor.expectRules("web.yaml");
});

test("nothing is offered to run on save", async () => {
  const editor = await startEditor(FAULTY);
  expect(await editor.codeActions("web.yaml", "replicas", { only: ["source.fixAll"] })).toEqual([]);
});

test.each([
  ["writes a comment", "", "  # claimcheck-ignore: rwo-multi-replica\n"],
  [
    "extends one",
    "  # claimcheck-ignore: drain-blocked -- why\n",
    "  # claimcheck-ignore: drain-blocked, rwo-multi-replica -- why\n",
  ],
])("suppressing %s", async (_, before, after) => {
  const withComment = (comment) => FAULTY["web.yaml"].replace("  replicas", `${comment}  replicas`);
  const editor = await startEditor({ ...FAULTY, "web.yaml": withComment(before) });
  const actions = await editor.codeActions("web.yaml", "replicas");
  await editor.apply(actions.find(({ title }) => title.startsWith("Suppress")).edit);
  expect(editor.text("web.yaml")).toBe(withComment(after));
  await editor.expectRules("web.yaml");
});

test("suppressing in JSON writes the annotation", async () => {
  const editor = await startEditor({
    "claim.yaml": FAULTY["claim.yaml"],
    "web.json": JSON.stringify(web, undefined, 2),
  });
  const actions = await editor.codeActions("web.json", '"replicas"');
  await editor.apply(actions.find(({ title }) => title.startsWith("Suppress")).edit);
  expect(JSON.parse(editor.text("web.json")).metadata.annotations).toEqual({
    "claimcheck/ignore": "rwo-multi-replica",
  });
  await editor.expectRules("web.json");
});

test.each([
  ["a file", "path: patch.json", "patch.json"],
  [
    "a block",
    'patch: |\n      [\n        {"op": "replace", "path": "/spec/replicas", "value": 3}\n      ]',
    "kustomization.yaml",
  ],
])("suppressing in a JSON patch in %s writes no comment into it", async (_, patch, file) => {
  const editor = await startEditor({
    ...FAULTY,
    "patch.json": '[{"op": "replace", "path": "/spec/replicas", "value": 3}]',
    "kustomization.yaml": `resources: [web.yaml, claim.yaml]\npatches:\n  - target: { kind: Deployment }\n    ${patch}\n`,
  });
  const actions = await editor.codeActions(file, '"value"');
  await editor.apply(actions.find(({ title }) => title.startsWith("Suppress")).edit);
  expect(editor.text(file)).not.toContain("#");
  await editor.expectRules(file);
});

test("pods that share a one-node claim are not offered ways to keep apart", async () => {
  const actions = await (await startEditor(FAULTY)).codeActions("web.yaml", "replicas");
  expect(actions.map(({ data }) => data?.fix).filter(Boolean)).toEqual([
    "colocate",
    "convert-to-statefulset",
    "use-rwx",
    "single-replica",
  ]);
});

test("the rule's page is opened from disk", async () => {
  const editor = await startEditor(FAULTY);
  const { command } = (await editor.codeActions("web.yaml", "replicas")).find(({ title }) => title.startsWith("Read"));
  await editor.request("workspace/executeCommand", command);
  expect(editor.sent("window/showDocument")).toMatchObject([
    { uri: expect.stringMatching(/^file:.*rwo-multi-replica\.md$/) },
  ]);
});

test("a sound workload is offered the refactorings, unasked only on its leading lines", async () => {
  const editor = await startEditor({ "web.yaml": yamlOf(deployment("web", { replicas: 3 })) });
  const actions = await editor.codeActions("web.yaml", "kind:", { triggerKind: 2 });
  expect(actions.map(({ kind, title }) => `${kind} ${title.replace(/ \(.*/, "")}`)).toEqual([
    "refactor.rewrite Run one pod per node",
    "refactor.rewrite Spread evenly across nodes",
    "refactor.rewrite Spread evenly across zones",
    "refactor.rewrite Keep pods on one node with podAffinity",
    "refactor.rewrite Convert to StatefulSet",
  ]);
  expect(await editor.codeActions("web.yaml", "image:", { triggerKind: 2 })).toEqual([]);
  expect(await editor.codeActions("web.yaml", "image:", { triggerKind: 1 })).toHaveLength(actions.length);

  await editor.apply(actions[0].edit);
  expect(editor.text("web.yaml")).toMatch(/maxSurge: 0\n +maxUnavailable: 1[^]*podAntiAffinity/);
  await editor.expectRules("web.yaml");
});

test("a refactoring that would raise a finding is not offered", async () => {
  const editor = await startEditor({
    "web.yaml": yamlOf(web),
    "claim.yaml": yamlOf(claim("uploads", { storageClassName: "local-path" })),
  });
  const actions = await editor.codeActions("web.yaml", "kind:", { only: ["refactor"] });
  expect(actions.map(({ data }) => data.fix)).toEqual(["convert-to-statefulset"]);
});
