import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { OVERLAYS } from "../support/moves";
import { writeFiles } from "../support/workspace";
import { VsCode } from "./vscode";
import { BRIEFLY, Workbench } from "./workbench";

// Plan a Move, in the installed VSIX. The tests share one window, and are the steps of one dialogue.

const folder = mkdtempSync(join(tmpdir(), "shop-"));
writeFiles(folder, { ...OVERLAYS, "move-shop-media/move.sh": "mine" });
const editor = new VsCode({ folder });
let page, workbench, box;

beforeAll(async () => {
  page = await editor.openWithPackage();
  workbench = new Workbench(page);
  box = page.locator(".quick-input-widget");
  await workbench.open("base/web.yaml");
});
afterAll(async () => {
  await editor.close();
  rmSync(folder, { recursive: true });
});

const input = () => box.locator("input[type=text]");

/** Gives an answer, and waits for what the box says next. */
async function answer(text, next) {
  await input().fill(text);
  await page.keyboard.press("Enter");
  await box.getByText(next).waitFor();
}

test("every overlay's claims are listed, with the one under the cursor first", async () => {
  await workbench.retry(async () => {
    await page.keyboard.press("Escape");
    await page.locator(".editor-instance .view-line", { hasText: /claimName:\smedia/ }).click(BRIEFLY);
    await workbench.command("Claimcheck: Plan a Move");
    await box.getByText("Another claim…").waitFor(BRIEFLY);
  });
  const rows = await box.locator(".monaco-list-row").allInnerTexts();
  expect(rows.slice(0, 6).map((row) => row.replace(/\s+/g, ""))).toEqual([
    ...["shop/mediaeu", "test/mediatest", "shop/mediaus"],
    ...["shop/dataeu", "test/datatest", "shop/dataus"],
  ]);
  await box.locator(".monaco-list-row").nth(2).click();
});

test("a bad answer is refused in its own box, and the earlier ones are kept", async () => {
  await box.getByText("To another class").click();
  await box.getByText("The name of the class").waitFor();
  await answer("Fast SSD", "is not a valid class name");
  await answer("fast", "The size of the new volume");
  expect(await input().inputValue()).toBe("8Gi");
  await answer("5GB", "is not a valid size");
  await answer("5Gi", "No cluster is touched");
  expect(await input().inputValue()).toBe("move-shop-media-2");
  await answer("move-shop-media", "exists already");
  await answer("base/web.yaml/plan", "Give another folder");
});

test("the script opens beside the guide, which links to it and says where it is", async () => {
  await input().fill("plan");
  await page.keyboard.press("Enter");
  await page.locator('.monaco-editor[data-uri$="plan/move.sh"]').waitFor();
  const guide = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await guide.getByRole("link", { name: "move.sh" }).waitFor();
  expect(await guide.locator("body").innerText()).toMatch(/beside this guide in plan[^]*also serves .* of eu/);
  expect(readFileSync(join(editor.folder, "plan/move.sh"), "utf8")).toMatch(
    /CLAIMS=\(media\)[^]*CLASS=fast[^]*SIZE=5Gi/,
  );
});
