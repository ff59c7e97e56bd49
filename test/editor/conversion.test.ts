import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claimcheck, commitAll } from "../support/command";
import * as k from "../support/objects";
import { writeFiles, yamlOf } from "../support/workspace";
import { VsCode } from "./vscode";
import { Workbench } from "./workbench";

// The manual's walk-through, in the installed VSIX. The tests share one window, and run in order.

const folder = mkdtempSync(join(tmpdir(), "shop-"));
writeFiles(folder, {
  "web.yaml": yamlOf(k.deployment("web", { replicas: 2, claims: ["uploads"] }), k.claim("uploads")),
});
const editor = new VsCode({ folder });
let page, workbench;

beforeAll(async () => {
  commitAll(editor.folder);
  page = await editor.openWithPackage();
  workbench = new Workbench(page);
});
afterAll(async () => {
  await editor.close();
  rmSync(folder, { recursive: true });
});

const guide = () => page.frameLocator("iframe.webview").frameLocator("#active-frame");
const gate = () => claimcheck(editor.folder, ["plan", "--since", "HEAD"]).status;
const inPlan = (text) => page.locator(".pane", { hasText: /Plan against HEAD/i }).getByText(text);
const onDisk = (name) => readFileSync(join(editor.folder, name), "utf8");

test("the conversion offers to carry the data over, and asks nothing more", async () => {
  await workbench.open("web.yaml");
  await workbench.quickFixes("replicas", "Convert to");
  await workbench.choose("Convert to");
  await page.getByText("Carrying the data over also saves it.").waitFor();
  await page.getByRole("button", { name: "Apply and Carry the Data Over" }).click();
  await guide().getByRole("heading", { name: "Rename claim uploads to uploads-web-0" }).waitFor();
  expect(onDisk("web.yaml")).toContain("kind: StatefulSet");
  expect(gate()).toBe(1);
});

test("the failing row of the plan gives the same move in one click", async () => {
  await workbench.command("Claimcheck: Show Plan Against HEAD");
  await inPlan("The plan fails").waitFor();
  await page.getByRole("treeitem", { name: /unusable/ }).hover();
  await page.getByRole("button", { name: "Keep the Data: Plan the Move" }).click();
  await page.locator('.monaco-editor[data-uri$="move-uploads-2/move.sh"]').waitFor();
  expect(onDisk("move-uploads-2/edits.patch")).toBe(onDisk("move-uploads/edits.patch"));
});

test("with its edits applied, the plan passes", async () => {
  await page.getByRole("button", { name: "Apply and Save the Edits" }).first().click();
  await inPlan("The plan passes").waitFor();
  await expect.poll(gate).toBe(0);
  expect(onDisk(".claimcheck.yaml")).toContain("claim: uploads");
  expect(onDisk("web.yaml")).not.toContain("kind: PersistentVolumeClaim");
  await page.screenshot({ path: "test-results/conversion.png" });
});
