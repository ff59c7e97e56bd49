import { statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { writeFiles } from "../support/workspace";
import { ROOT, VsCode } from "./vscode";
import { Workbench } from "./workbench";

// The installed VSIX, driven by mouse and keyboard, in Restricted Mode. The tests share one window, and run in order.

const editor = new VsCode({ isRestricted: true });
let page, workbench;

beforeAll(async () => {
  writeFiles(editor.folder, { "broken.yaml": "apiVersion: v1\nkind: Pod\nmetadata: [\n" });
  page = await editor.openWithPackage();
  workbench = new Workbench(page);
  await workbench.open("web/deployment.yaml");
});
afterAll(() => editor.close());

test("the package is under 2 MB", () => {
  expect(statSync(join(ROOT, "claimcheck.vsix")).size).toBeLessThan(2_000_000);
});

test("the status item says what was left out, and lists it", async () => {
  const status = page.locator(".hover-language-status", { hasText: /Claimcheck: \d+ objects, 1 skipped/ });
  await workbench.retry(async () => {
    await page.locator('[id="status.languageStatus"]').click();
    await status.waitFor({ timeout: 5000 });
  });
  expect(await status.innerText()).toContain("Not compared with git: the workspace is not trusted");
  await status.getByText("List skipped").click();
  await page.locator(".quick-input-list").getByText("broken.yaml").waitFor();
  await page.keyboard.press("Escape");
});

test("Problems, then a quick fix, clears the problem", async () => {
  await workbench.command("Problems: Focus on Problems View");
  const problem = page.locator(".markers-panel .monaco-list-row", { hasText: 'Deployment "web"' });
  await problem.click();
  const fix = workbench.action("one node").first();
  await workbench.retry(async () => {
    await workbench.word("replicas").click();
    await page.keyboard.press("ControlOrMeta+.");
    await fix.waitFor({ timeout: 5000 });
  });
  await page.keyboard.press("Enter");
  await problem.waitFor({ state: "detached" });
  await workbench.word("podAffinity").waitFor();
});

test("nothing popped up", async () => {
  await workbench.command("Notifications: Show Notifications");
  expect(await page.locator(".notifications-center").innerText()).not.toMatch(/claimcheck/i);
});
