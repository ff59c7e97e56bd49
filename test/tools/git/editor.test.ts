import { expect, test } from "vitest";
import { claim, deployment, onNode, RECREATE, volume } from "../../../server/src/rules/examples";
import { commitAll, git } from "../../support/command";
import { startEditor, startIndexed } from "../../support/editor";
import { CAN_PLAN, movesAt } from "../../support/moves";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

const sized = (size) => ({ "claim.yaml": yamlOf(claim("data", { size })) });

function shrunk() {
  const root = temporaryFolder(sized("5Gi"));
  commitAll(root);
  writeFiles(root, sized("2Gi"));
  return root;
}

test("the comparison follows commits and checkouts", async () => {
  const editor = await startEditor({}, {}, shrunk());
  await editor.expectRules("claim.yaml", "immutable-field");
  commitAll(editor.root);
  await editor.expectRules("claim.yaml");
  git(editor.root, "reset", "--soft", "HEAD~");
  await editor.expectRules("claim.yaml", "immutable-field");

  const [restore] = await editor.codeActions("claim.yaml", "storage: 2Gi");
  await editor.apply(restore.edit);
  expect(editor.text("claim.yaml")).toBe(sized("5Gi")["claim.yaml"]);
  await editor.expectRules("claim.yaml");
});

test("in an untrusted workspace the comparison is off, and the status says so", async () => {
  const editor = await startEditor({}, { initializationOptions: { trusted: false } }, shrunk());
  await editor.open("claim.yaml");
  await editor.until(() => expect(editor.sent("claimcheck/status").at(-1).comparisonOff).toMatch(/not trusted/));
  await editor.expectRules("claim.yaml");
});

test.each([
  ["immutable-field", "volume.yaml", "node-1", "node-2", { node: "node-2" }],
  ["claim-dropped", "claim.yaml", "namespace: old", "namespace: new", { namespace: "new" }],
])("%s offers to move the claim as it was committed", async (rule, name, before, after, target) => {
  const files = {
    "web.yaml": yamlOf(deployment("web", { ...RECREATE, claims: ["data"] })),
    "claim.yaml": yamlOf(claim("data", { storageClassName: "" })).replace("metadata:", "metadata:\n  namespace: old"),
    "volume.yaml": yamlOf(volume("disk", onNode("node-1"))),
  };
  const root = temporaryFolder(files);
  commitAll(root);
  const editor = await startIndexed({}, CAN_PLAN, root);
  await editor.type(name, files[name].replace(before, after));
  await editor.expectRules(name, rule);
  const [{ command }] = await movesAt(editor, name, after, { only: ["quickfix"] });
  expect(command.arguments[0].claim).toBe("old/data");
  const params = { ...command.arguments[0], target, folder: editor.uri("plan") };
  expect(await editor.request("claimcheck/writeMovePlan", params)).toHaveProperty("readme");
});
