import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimcheck, commitAll, git } from "../../support/command";
import { startEditor } from "../../support/editor";
import * as k from "../../support/objects";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

const owner = (name) => ({
  "flux.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: ${name}}\nspec: {path: ./apps, prune: true}\n`,
});
const CLAIMS = `# Uploads\n${yamlOf(k.claim("data"))}---\n# Thumbnails\n${yamlOf(k.claim("cache"))}`;

function repository() {
  const web = yamlOf(k.deployment("web", { ...k.RECREATE, claims: ["data", "cache"] }));
  const root = temporaryFolder({ ...owner("apps"), "apps/web.yaml": web, "apps/storage/claims.yaml": CLAIMS });
  commitAll(root);
  return root;
}

const apply = (root, id) => claimcheck(root, ["fix", "--apply", id, "--since", "HEAD"]);
const plan = (root) => claimcheck(root, ["plan", "--since", "HEAD"]);

test("the command creates a deleted folder and file again, with each of its claims", () => {
  const root = repository();
  rmSync(join(root, "apps/storage"), { recursive: true });
  expect(apply(root, "restore-claim")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Applied restore-claim"),
  });
  expect(git(root, "status", "--porcelain")).toBe("");
});

test("the editor is asked to create the file, and then to fill it", async () => {
  const root = repository();
  rmSync(join(root, "apps/storage/claims.yaml"));
  const workspaceEdit = { documentChanges: true, resourceOperations: ["create"] };
  const editor = await startEditor({}, { capabilities: { workspace: { workspaceEdit } } }, root);
  const { position, textDocument } = editor.at("apps/web.yaml", "claimName");
  const request = { textDocument, range: { start: position, end: position }, context: { diagnostics: [] } };
  await editor.until(() => expect(JSON.stringify(editor.history("apps/web.yaml"))).toContain("claim-dropped"));
  const actions = await editor.request("textDocument/codeAction", request);
  const uri = editor.uri("apps/storage/claims.yaml");
  expect(actions.find(({ data }) => data?.fix === "restore-claim").edit.documentChanges).toMatchObject([
    { kind: "create", uri },
    { textDocument: { uri, version: null }, edits: [{ newText: CLAIMS }] },
  ]);
});

test("protect-claim, merged first, lets an owner be renamed", () => {
  const root = repository();
  writeFiles(root, owner("shop"));
  expect(apply(root, "protect-claim")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("change of its own"),
  });
  expect(plan(root).status).toBe(1);
  git(root, "commit", "--quiet", "--message", "protect", "apps");
  expect(plan(root).status).toBe(0);
});
