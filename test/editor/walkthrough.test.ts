import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { VsCode } from "./vscode";
import { Workbench } from "./workbench";

// A newcomer follows the walkthrough of the installed VSIX. The tests run in order, and move to the sample's window.

const editor = new VsCode({ isRestricted: true });
let page, workbench;

function use(window) {
  page = window;
  workbench = new Workbench(page);
}

beforeAll(async () => use(await editor.openWithPackage()));
afterAll(() => editor.close());

async function take(title, button) {
  const step = page.locator(".getting-started-step", { hasText: title });
  await workbench.retry(async (patience) => {
    if (!(await step.getAttribute("class")).includes("expanded")) await step.getByText(title).click(patience);
    await step.getByRole("button", { name: button, exact: true }).click(patience);
  });
}

test("a button never acts on the user's files, but opens the sample, where the walkthrough goes on", async () => {
  await workbench.command("Claimcheck: Get Started");
  const picture = page.locator(".getting-started-media img");
  await expect.poll(() => picture.evaluate(({ naturalWidth }) => naturalWidth)).toBeGreaterThan(0);
  const opened = page.context().waitForEvent("page");
  await take("Catch a data loss", "Delete the Claim and Show the Plan");
  const first = page;
  use(await opened);
  await first.close();
  await page.locator(".getting-started-step.expanded", { hasText: "Read the warning" }).waitFor();
  expect(existsSync(join(editor.folder, "web/claim.yaml"))).toBe(true);
});

test("the warning and its fixes show beside the walkthrough, even without trust", async () => {
  await workbench.retry(async (patience) => {
    await take("Read the warning", "Show the Warning");
    await page.locator(".monaco-hover", { hasText: "Multi-Attach" }).waitFor(patience);
  }, 4);
  await take("Choose a fix", "Show the Fixes");
  await workbench.action("Convert to").waitFor();
  await workbench.choose("one node");
  await page.locator(".editor-instance .squiggly-warning").waitFor({ state: "detached" });
  expect(await page.locator(".tab.dirty").innerText()).toContain("deployment.yaml");
});

test("the plan asks for trust, and then fails for the deleted claim", async () => {
  await take("Catch a data loss", "Delete the Claim and Show the Plan");
  await page.locator(".notification-toast").getByRole("button", { name: "Manage workspace trust" }).click();
  await workbench.trust();
  await take("Catch a data loss", "Delete the Claim and Show the Plan");
  await page.getByRole("treeitem").getByText("destroy uploads").waitFor();
  await expect.poll(() => page.locator(".getting-started-step .complete").count()).toBe(4);
  await page.screenshot({ path: "test-results/walkthrough.png" });
});
