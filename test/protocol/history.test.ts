import { expect, test } from "vitest";
import { claim } from "../../server/src/rules/examples";
import { commitAll, git } from "../support/command";
import { startEditor } from "../support/editor";
import { temporaryFolder, writeFiles, yamlOf } from "../support/workspace";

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
