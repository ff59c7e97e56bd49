import { afterAll, beforeAll, expect, test } from "vitest";
import { VsCode } from "./vscode";
import { Workbench } from "./workbench";

const editor = new VsCode();
let page, workbench;

beforeAll(async () => {
  page = await editor.openWithPackage();
  workbench = new Workbench(page);
  await workbench.open("web/claim.yaml");
  await page.getByText("mounted by").waitFor();
});
afterAll(() => editor.close());

/** Waits for a notification that shows all of its text, while the preview is still open. */
async function expectCaution(text) {
  await page.locator(".bulk-edit-panel .monaco-list-row").first().waitFor();
  const caution = page.locator(".notification-toast .notification-list-item.expanded", { hasText: text });
  await caution.waitFor();
  expect(await page.locator(".tab.dirty").count()).toBe(0);
  await caution.getByRole("button", { name: "OK" }).click();
}

test("a rename's caution shows beside its preview", async () => {
  await workbench.word("uploads").click();
  await page.keyboard.press("F2");
  await page.locator(".rename-box input").fill("photos");
  await page.keyboard.press("Enter");
  await expectCaution("a renamed claim is a new, empty one");
  await page.getByRole("button", { name: "Discard" }).first().click();
});

test("so does a quick fix's, and the fix can then be applied", async () => {
  await workbench.open("web/deployment.yaml");
  await workbench.quickFixes("replicas", "Convert to");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expectCaution('leaves Deployment "web" running');
  await page.locator(".bulk-edit-panel .monaco-list-row input").first().check();
  await page.getByRole("button", { name: "Apply" }).first().click();
  await workbench.word("StatefulSet").waitFor();
});
