import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { helmRelease, publish, serveFolder, WITH_CLAIM } from "../support/chart-repositories";
import { commitAll, git } from "../support/command";
import { inShop } from "../support/plans";
import { writeFiles } from "../support/workspace";
import { createChartWithClaim } from "../tools/helm/charts";
import { findHelm, VsCode } from "./vscode";
import { Workbench } from "./workbench";

// The installed VSIX in a trusted workspace. The tests share one window, and run in order.

const editor = new VsCode();
let page, workbench;

beforeAll(async () => {
  editor.useHelm();
  mkdirSync(join(editor.folder, "charts"));
  createChartWithClaim(join(editor.folder, "charts"));
  page = await editor.openWithPackage();
  workbench = new Workbench(page);
});
afterAll(() => editor.close());

const badge = (count) => page.locator(".activitybar .badge[aria-label^=Claimcheck]", { hasText: count });
const row = (text) => page.locator(".sidebar").getByRole("treeitem").filter({ hasText: text });
const approvals = () => readFileSync(join(editor.folder, ".claimcheck.yaml"), "utf8");

async function giveReason(reason) {
  await page.locator(".quick-input-widget").getByText("Why is this meant?").waitFor();
  await page.locator(".quick-input-box input").fill(reason);
  await page.keyboard.press("Enter");
}

/** Takes a quick fix from a row of Problems. */
async function fixProblem(text, title) {
  const problem = workbench.problem(text);
  await problem.click();
  await workbench.retry(async (patience) => {
    await problem.hover();
    await problem.locator(".markers-panel-action-quickfix:not(.disabled)").click(patience);
    await page.getByRole("menuitem", { name: title }).hover(patience);
  });
  await page.keyboard.press("Enter");
}

test("a chart's replicaCount is underlined, and a quick fix clears it", async () => {
  await workbench.open("charts/web/values.yaml");
  const squiggle = page.locator(".editor-instance .squiggly-warning");
  await squiggle.waitFor();
  const [text, line] = [await workbench.word("replicaCount").boundingBox(), await squiggle.boundingBox()];
  expect(Math.abs(line.y - text.y)).toBeLessThan(text.height / 2);

  await workbench.quickFixes("replicaCount", "one node");
  await page.keyboard.press("Enter");
  await squiggle.waitFor({ state: "detached" });
  await page.keyboard.press("ControlOrMeta+End");
  await workbench.word("podAffinity").waitFor();
  await workbench.command("File: Revert File");
});

test("an unread release's quick fix fetches its chart, and says what it could not fetch", async () => {
  const web = await serveFolder(await publish(join(editor.home, "charts"), [["notes", "1.0.0", WITH_CLAIM]]));
  onTestFinished(web.close);
  writeFiles(editor.folder, {
    "notes.yaml": helmRelease("notes", web.url, "notes", "1.0.0"),
    "wiki.yaml": helmRelease("wiki", web.url, "wiki", "1.0.0"),
  });
  await workbench.open("notes.yaml");
  const squiggle = page.locator(".editor-instance .squiggly-info");
  await squiggle.waitFor();
  await workbench.quickFixes("apiVersion", "Fetch charts");
  await page.keyboard.press("Enter");
  await page.locator(".notification-toast", { hasText: "Fetched 1 of 2 charts. Cannot fetch wiki" }).waitFor();
  await squiggle.waitFor({ state: "detached" });
});

test("deleting a release's file shows a badge, and its row opens the file as HEAD has it", async () => {
  await workbench.command("File: Save All Files");
  await page.locator(".tab.dirty").first().waitFor({ state: "detached" });
  commitAll(editor.folder);
  rmSync(join(editor.folder, "notes.yaml"));
  await badge("1").waitFor();
  await workbench.command("Claimcheck: Show Plan Against HEAD");
  await page.getByRole("treeitem").getByText("destroy shop/notes").click();
  await page.locator(".tab.active", { hasText: "notes (HEAD).yaml" }).waitFor();
  await workbench.word("HelmRelease").waitFor();
});

test("the deleted file is in Problems, and Restore brings it back", async () => {
  await workbench.command("View: Close All Editors");
  await workbench.command("Problems: Focus on Problems View");
  await page.getByPlaceholder(/Filter/).pressSequentially("will be deleted");
  await fixProblem('"shop/notes" will be deleted', "Restore claim");
  await workbench.problem("will be deleted").waitFor({ state: "detached" });
  await page.locator(".tab.active", { hasText: "notes.yaml" }).waitFor();
  await expect.poll(() => git(editor.folder, "status", "--porcelain")).toBe("");
  await page.locator(".sidebar").getByText("The plan passes.").waitFor();
});

test("a row, a quick fix and the view's title each approve, with a reason", async () => {
  const names = ["mail", "photos", "music", "films"];
  writeFiles(editor.folder, Object.fromEntries(names.map((name) => [`${name}.yaml`, inShop(name)])));
  commitAll(editor.folder);
  for (const name of names) rmSync(join(editor.folder, `${name}.yaml`));
  await badge("4").waitFor();

  await workbench.retry(async (patience) => {
    await page.mouse.move(0, 0);
    await row("shop/mail").hover();
    await row("shop/mail").getByRole("button", { name: "Approve" }).click(patience);
  });
  await giveReason("See [this](command:x) $(trash)");
  await badge("3").waitFor();
  await workbench.problem("shop/mail").waitFor({ state: "detached" });
  const tooltip = page.locator(".monaco-hover", { hasText: "It does not fail the plan (approved: See [this]" });
  // A list that is drawn again drops its tooltip.
  await workbench.retry(async (patience) => {
    await page.mouse.move(0, 0);
    await row("shop/mail").getByText("destroy").hover();
    await tooltip.waitFor(patience);
  });
  expect(await tooltip.locator("a, .codicon-trash").count()).toBe(0);

  await fixProblem("shop/photos", "Approve what happens");
  await giveReason("Copied");
  await badge("2").waitFor();
  expect(approvals()).toMatch(/shop\/mail[^]*shop\/photos\s+reason: Copied/);

  await workbench.open(".claimcheck.yaml");
  await workbench.word("Copied").click();
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.insertText("# Unsaved\n");
  await page.locator(".sidebar").hover();
  await page.getByRole("button", { name: "Approve All" }).click();
  await giveReason("Retired");
  await page.locator(".sidebar").getByText("The plan passes, with 4 exceptions.").waitFor();
  await badge(/\d/).waitFor({ state: "hidden" });
  await workbench.problem("will be deleted").first().waitFor({ state: "detached" });
  expect(approvals()).not.toContain("Retired");
});

test("a missing helm leads to its setting, and the chart is read once that is right", async () => {
  editor.useHelm(join(editor.home, "no-helm"));
  await workbench.open("charts/web/Chart.yaml");
  const squiggle = page.locator('.monaco-editor[data-uri$="Chart.yaml"] .squiggly-info');
  await squiggle.waitFor();
  await workbench.quickFixes("apiVersion", "Set the path to helm");
  await workbench.choose("Set the path to helm");
  await page.locator('.setting-item-contents[data-key="claimcheck.helm.path"] input').fill(findHelm());
  // The settings editor saves a moment after the last key.
  await expect.poll(() => editor.logs(/^settings\.json$/).join()).toContain(JSON.stringify(findHelm()));
  await workbench.closeModal();
  await workbench.open("charts/web/values.yaml");
  await page.keyboard.press("ControlOrMeta+Home");
  await page.locator('.monaco-editor[data-uri$="values.yaml"] .squiggly-warning').waitFor();
});
