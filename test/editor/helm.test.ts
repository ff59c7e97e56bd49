import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder, writeFiles } from "../support/workspace";
import { createChartWithClaim } from "../tools/helm/charts";
import { VsCode } from "./vscode";
import { Workbench } from "./workbench";

test("a chart's replicaCount is underlined, and a quick fix clears it", async () => {
  const folder = temporaryFolder();
  createChartWithClaim(folder);
  // The editor takes its PATH from a login shell, so it is told where helm is.
  const onPath = process.env.PATH.split(delimiter).map((bin) => resolve(bin, "helm"));
  const settings = { "claimcheck.helm.path": process.env.CLAIMCHECK_HELM || onPath.find(existsSync) };
  const editor = new VsCode({ folder, settings });
  // That is where code-server keeps machine settings.
  writeFiles(editor.home, { "data/Machine/settings.json": JSON.stringify(settings) });
  onTestFinished(() => editor.close());
  const page = await editor.openWithPackage();
  const workbench = new Workbench(page);
  await workbench.open("web/values.yaml");

  const [word, squiggle] = [workbench.word("replicaCount"), page.locator(".editor-instance .squiggly-warning")];
  await squiggle.waitFor();
  const [text, line] = [await word.boundingBox(), await squiggle.boundingBox()];
  expect(Math.abs(line.y - text.y)).toBeLessThan(text.height / 2);

  await workbench.retry(async () => {
    await word.click();
    await page.keyboard.press("ControlOrMeta+.");
    await workbench.action("one node").waitFor({ timeout: 5000 });
  });
  await page.keyboard.press("Enter");
  await squiggle.waitFor({ state: "detached" });
  await page.keyboard.press("ControlOrMeta+End");
  await workbench.word("podAffinity").waitFor();
});
