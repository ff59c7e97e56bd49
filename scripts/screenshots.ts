// Takes the pictures in docs/images from the packaged extension in a real VS Code. See test/editor/vscode.ts for which.

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { commitAll } from "../test/support/command";
import { ROOT, VsCode } from "../test/editor/vscode";
import { Workbench } from "../test/editor/workbench";

const { values } = parseArgs({
  options: {
    theme: { type: "string", default: "Default Dark Modern" },
    out: { type: "string", default: join(ROOT, "docs/images") },
  },
});

const settings = {
  "breadcrumbs.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.lightbulb.enabled": "off",
  "editor.hover.above": false,
  "workbench.colorTheme": values.theme,
};

async function takePictures(page) {
  const workbench = new Workbench(page);
  async function save(name, height, width) {
    const [editor, status] = await Promise.all(
      [".part.editor", ".part.statusbar"].map((part) => page.locator(part).boundingBox()),
    );
    const clip = { ...editor, width: width ?? editor.width, height: height ?? status.y - editor.y };
    await page.screenshot({ path: join(values.out, `${name}.png`), clip, animations: "disabled" });
  }

  await workbench.open("web/deployment.yaml");
  await workbench.command("View: Close Primary Side Bar");
  await workbench.command("Problems: Focus on Problems View");
  const elsewhere = page.locator(".markers-panel .monaco-list-row", { hasText: "cannot bind" });
  await elsewhere.waitFor();
  await page.getByPlaceholder(/Filter/).pressSequentially("**/web/**");
  await elsewhere.waitFor({ state: "hidden" });
  // Escape would clear the filter while that has the focus.
  await workbench.word("replicas").click();
  await workbench.quickFixes("replicas", "one node");
  await save("quick-fixes");
  await page.keyboard.press("Escape");
  await workbench.command("View: Toggle Panel Visibility");

  await workbench.hover("replicas", "Multi-Attach");
  await save("warning", 400, 900);
  await page.keyboard.press("Escape");

  await workbench.hover("claimName", "Backend");
  await save("hover", 610, 900);

  commitAll(editor.folder);
  rmSync(join(editor.folder, "web/claim.yaml"));
  await workbench.command("Claimcheck: Show Plan Against HEAD");
  await page.getByRole("treeitem").getByText("destroy").click();
  await workbench.word("PersistentVolumeClaim").waitFor();
  const clip = { x: 0, y: 35, width: 900, height: 360 };
  await page.screenshot({ path: join(values.out, "plan.png"), clip, animations: "disabled" });

  await workbench.command("View: Close Primary Side Bar");
  await workbench.command("Claimcheck: Show Storage Map");
  await workbench.map.locator(".action.destroy").waitFor();
  await workbench.command("View: Close Editors in Other Groups");
  await page.setViewportSize({ width: 950, height: 760 });
  await page.mouse.move(0, 0);
  await workbench.map.locator(".action.destroy").waitFor();
  await save("map", 590, 862);
}

mkdirSync(values.out, { recursive: true });
const editor = new VsCode({ settings });
editor
  .openWithPackage({ viewport: { width: 1280, height: 720 } })
  .then(takePictures)
  .finally(() => editor.close());
