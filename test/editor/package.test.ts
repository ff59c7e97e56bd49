import { mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claim } from "../../server/src/rules/examples";
import { helmRelease } from "../support/chart-repositories";
import { commitAll } from "../support/command";
import { writeFiles, yamlOf } from "../support/workspace";
import { createChartWithClaim } from "../tools/helm/charts";
import { ROOT, VsCode } from "./vscode";
import { BRIEFLY, Workbench } from "./workbench";

// The installed VSIX, driven by mouse and keyboard, in Restricted Mode. The tests share one window, and run in order.

const MARKUP = "<img src=x onerror=alert(1)>";

const editor = new VsCode({ isRestricted: true });
let page, workbench;

beforeAll(async () => {
  writeFiles(editor.folder, {
    "broken.yaml": "apiVersion: v1\nkind: Pod\nmetadata: [\n",
    "odd.yaml": yamlOf(claim(MARKUP)),
    ".vscode/settings.json": JSON.stringify({ "claimcheck.helm.path": "./their-helm" }),
  });
  commitAll(editor.folder);
  editor.useHelm();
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
    await page.locator('[id="status.languageStatus"]').click(BRIEFLY);
    await status.waitFor(BRIEFLY);
  });
  expect(await status.innerText()).toContain("Not compared with git: the workspace is not trusted");
  await status.getByText("List skipped").click();
  await page.locator(".quick-input-list").getByText("broken.yaml").waitFor();
  await page.keyboard.press("Escape");
});

test("Problems, then a quick fix, clears the problem", async () => {
  await workbench.command("Problems: Focus on Problems View");
  // Unfiltered, the row is at the panel's edge, where a click may scroll and hit the next one.
  await page.locator(".panel .viewpane-filter input").fill("web/deployment.yaml");
  const problem = page.locator(".markers-panel .monaco-list-row", { hasText: 'Pods of Deployment "web"' });
  await workbench.retry(async () => {
    await problem.click(BRIEFLY);
    await workbench.word("replicas").waitFor(BRIEFLY);
  });
  await workbench.quickFixes("replicas", "one node");
  await page.keyboard.press("Enter");
  await problem.waitFor({ state: "detached" });
  await workbench.word("podAffinity").waitFor();
});

test("the map marks findings, keeps names as text, follows typing, and opens a source from the keyboard", async () => {
  const { map } = workbench;
  const node = (text) => map.locator(".node", { hasText: text });
  await workbench.command("View: Toggle Panel Visibility");
  await workbench.open("web/claim.yaml");
  await workbench.command("Claimcheck: Show Storage Map");
  await map.locator(".node.error", { hasText: "reports" }).waitFor();
  await node(MARKUP).waitFor();
  expect(await map.locator("img").count()).toBe(0);

  await workbench.word("gp3").dblclick();
  await page.keyboard.type("slow");
  await map.locator(".node.unresolved", { hasText: "slow" }).waitFor();
  expect(await map.locator("path.unresolved").count()).toBe(1);

  await map.getByLabel("Filter").fill("nightly");
  await node("uploads").waitFor({ state: "detached" });
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await page.locator('.monaco-editor[data-uri$="reports/storage.yaml"]').waitFor();
});

test("nothing popped up", async () => {
  await workbench.command("Notifications: Show Notifications");
  expect(await page.locator(".notifications-center").innerText()).not.toMatch(/claimcheck/i);
  await page.keyboard.press("Escape");
});

test("a claim's code action plans a move", async () => {
  await workbench.command("View: Close Editors in Other Groups");
  await workbench.open("web/claim.yaml");
  await workbench.quickFixes("uploads", "Plan a move");
  await page.keyboard.press("Enter");
  const box = page.locator(".quick-input-widget");
  await box.getByText("To another namespace").click();
  await box.getByText("The name of the namespace").waitFor();
  await box.locator("input[type=text]").fill("shop");
  await page.keyboard.press("Enter");
  await box.getByText("No cluster is touched").waitFor();
  await page.keyboard.press("Enter");
  await page.locator(".tab", { hasText: "README.md" }).waitFor();
  expect(readFileSync(join(editor.folder, "move-uploads/move.sh"), "utf8")).toContain("shop");
});

test("an unread release asks for trust, and the plan says why it is empty", async () => {
  writeFiles(editor.folder, { "notes.yaml": helmRelease("notes", "http://127.0.0.1:1", "notes", "1.0.0") });
  await workbench.open("notes.yaml");
  await workbench.quickFixes("apiVersion", "Manage workspace trust");
  expect(await workbench.action("Fetch charts").count()).toBe(0);
  await page.keyboard.press("Enter");
  await page.getByText("You are in Restricted Mode").waitFor();
  await page.keyboard.press("Escape");
  await workbench.command("Claimcheck: Show Plan Against HEAD");
  await page.getByText("Nothing is compared with HEAD: the workspace is not trusted.").waitFor();
});

test("trust brings the charts and the plan without a reload, and the workspace cannot choose the helm", async () => {
  mkdirSync(join(editor.folder, "charts"));
  createChartWithClaim(join(editor.folder, "charts"));
  await workbench.open("charts/web/Chart.yaml");
  await page.locator('.monaco-editor[data-uri$="Chart.yaml"] .squiggly-info').waitFor();
  await workbench.command("Claimcheck: Fetch Charts");
  await page.locator(".notification-toast").getByRole("button", { name: "Manage workspace trust" }).click();
  await workbench.trust();
  await workbench.open("charts/web/values.yaml");
  await page.locator('.monaco-editor[data-uri$="values.yaml"] .squiggly-warning').waitFor();
  await page.getByRole("treeitem").getByText("refuse uploads").waitFor();
});
