import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { commitAll } from "../support/command";
import * as k from "../support/objects";
import { writeFiles, yamlOf } from "../support/workspace";
import { VsCode } from "./vscode";
import { Workbench } from "./workbench";

// The installed VSIX on two repositories and a folder without git, all alike. The tests share one window, and run in order.

const ROOTS = ["dev", "prod", "loose"];

const WEB = yamlOf(k.deployment("web", { replicas: 2, claims: ["data"] }), k.claim("data"));

const folder = mkdtempSync(join(tmpdir(), "roots-"));
for (const root of ROOTS) writeFiles(join(folder, root), { "app/web.yaml": WEB, "old.yaml": yamlOf(k.claim("old")) });
writeFiles(folder, { "prod/mail.yaml": yamlOf(k.claim("mail")) });
const editor = new VsCode({ folder, roots: ROOTS });
let page, workbench;

const pathOf = (name) => join(editor.folder, name);
const row = (text) => page.locator(".sidebar").getByRole("treeitem").filter({ hasText: text });
const rows = async () => (await row(/./).allInnerTexts()).map((text) => text.replace(/\s+/g, " ")).sort();

async function press(text, button) {
  await workbench.retry(async (patience) => {
    await page.mouse.move(0, 0);
    await row(text).hover();
    await row(text).getByRole("button", { name: button }).click(patience);
  });
}

beforeAll(async () => {
  for (const root of ["dev", "prod"]) commitAll(pathOf(root));
  page = await editor.openWithPackage();
  workbench = new Workbench(page);
});
afterAll(async () => {
  await editor.close();
  rmSync(folder, { recursive: true });
});

test("each folder has its own finding, and its own frame on the map", async () => {
  await page.locator('[id="status.problems"]', { hasText: /^\s*0\s+3\s*$/ }).waitFor();
  await workbench.command("Claimcheck: Show Storage Map");
  await expect
    .poll(() => workbench.map.getByRole("heading", { name: "web" }).allInnerTexts())
    .toEqual(["web folder dev/app", "web folder loose/app", "web folder prod/app"]);
});

test("the plan says which folder a row is in, and leaves out the one without git", async () => {
  await workbench.command("Claimcheck: Show Plan Against HEAD");
  await page.getByText("Folder loose has no git commit, and is not compared.").waitFor();
  rmSync(pathOf("loose/old.yaml"));
  rmSync(pathOf("dev/old.yaml"));
  await expect.poll(rows).toEqual([expect.stringMatching(/^destroy old.* dev · old\.yaml$/)]);
});

test("a claim that leaves one repository for another is lost to the first", async () => {
  writeFiles(editor.folder, { "dev/old.yaml": yamlOf(k.claim("old")) });
  renameSync(pathOf("prod/mail.yaml"), pathOf("dev/mail.yaml"));
  await expect
    .poll(rows)
    .toEqual([/^create mail.* dev · /, /^destroy mail.* prod · /].map((text) => expect.stringMatching(text)));
});

test("an approval and a move go to the claim's own repository", async () => {
  await press("destroy mail", "Approve");
  await page.locator(".quick-input-box input").fill("Retired");
  await page.keyboard.press("Enter");
  await page.locator(".notification-toast", { hasText: "Approved in prod/.claimcheck.yaml" }).waitFor();
  expect(existsSync(pathOf("dev/.claimcheck.yaml"))).toBe(false);

  writeFiles(editor.folder, { "prod/app/web.yaml": WEB.replace(/(?<=ame: )data\b/g, "photos") });
  await workbench.command("Problems: Focus on Problems View");
  await page.locator(".panel .viewpane-filter input").fill("claim-dropped");
  await workbench.problem("on an empty volume").dblclick();
  await workbench.retry(async (patience) => {
    await page.keyboard.press("ControlOrMeta+.");
    await workbench.action(/Keep the data: .* claim "data" in prod\/app to "photos"/).waitFor(patience);
  });
  // Now only the claim itself says which folder is meant.
  await workbench.command("View: Close All Editors");
  await press("destroy data", "Keep the Data");
  await page.locator('.monaco-editor[data-uri$="prod/move-data/move.sh"]').waitFor();
  expect(readFileSync(pathOf("prod/move-data/edits.patch"), "utf8")).toContain("+++ b/.claimcheck.yaml");
});
