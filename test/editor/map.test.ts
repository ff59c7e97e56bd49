import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { commitAll } from "../support/command";
import { manyApps } from "../support/many-apps";
import { deployment } from "../support/objects";
import { writeFiles, yamlOf } from "../support/workspace";
import { ROOT, VsCode } from "./vscode";
import { Workbench } from "./workbench";

// The installed VSIX on a hundred apps. The tests share one window, and run in order.

const editor = new VsCode({ folder: join(ROOT, "examples/web") });
let page, workbench, map;

const app = (name) => map.locator(".app", { has: map.getByRole("heading", { name }) });

beforeAll(async () => {
  for (const name of ["claim.yaml", "deployment.yaml"]) rmSync(join(editor.folder, name));
  writeFiles(editor.folder, { ...manyApps(99), "odd/odd.yaml": yamlOf(deployment("odd", { claims: ["typo"] })) });
  commitAll(editor.folder);
  page = await editor.openWithPackage();
  workbench = new Workbench(page);
  map = workbench.map;
});
afterAll(() => editor.close());

test("a claim's hover leads to its default class", async () => {
  await workbench.open("apps/app-01/app.yaml");
  const hover = await workbench.hover("claimName", "the default");
  await hover.getByText("class standard (taken to be the default)").click();
  await page.locator('.monaco-editor[data-uri$="storage/classes.yaml"]').waitFor();
  await page.locator(".statusbar-item", { hasText: "Ln 11," }).waitFor();
});

test("the filter finds an unresolved claim outside the scope", async () => {
  await workbench.open("apps/app-01/app.yaml");
  await workbench.command("Claimcheck: Show Storage Map");
  await app("app-01").waitFor();
  expect(await map.locator(".app").count()).toBe(1);
  await map.getByLabel("Filter").fill("typo");
  await app("odd").locator(".node.unresolved", { hasText: "typo" }).waitFor();
  await map.getByLabel("Filter").fill("");
  await app("app-01").waitFor();
});

test("every app has a frame that says where it is, and the shared classes are in sight", async () => {
  await map.getByLabel("What to show").selectOption("workspace");
  await expect.poll(() => map.locator(".app").count()).toBe(100);
  expect(await app("app-01").getByRole("heading").innerText()).toBe("app-01 namespace media · folder apps/app-01");
  expect(await app("app-01").locator(".claim").innerText()).toContain("class standard");
  expect(await app("app-01").locator("path").count()).toBe(1);

  const fast = map.locator(".classes .node", { hasText: "used by 10 apps" });
  expect((await fast.boundingBox()).y).toBeLessThan((await app("app-00").boundingBox()).y);
  await fast.hover();
  await expect.poll(() => map.locator(".claim.lit").count()).toBe(10);
});

test("an app that the plan destroys comes first, and its claim leads to the plan", async () => {
  rmSync(join(editor.folder, "apps/app-71/app.yaml"));
  await map.getByText("Plan: 1 to destroy").waitFor();
  const doomed = map.locator(".app").first().locator(".node", { hasText: "app-71-data" });
  expect(await doomed.locator(".action").innerText()).toBe("destroy");
  await doomed.click();
  await page.getByRole("treeitem").getByText("destroy shop/app-71-data").waitFor();
});

test("long names are whole, and the map outlasts a reload and a click on it", async () => {
  const names = ["config", "cache"].map((end) => `home-assistant-matter-server-${end}`);
  writeFiles(editor.folder, { "home/home.yaml": yamlOf(deployment("home", { claims: names })) });
  await map.getByLabel("Filter").fill("matter");
  // Escape would clear the filter while that has the focus.
  await page.keyboard.press("Tab");
  const boxes = app("home").locator(".claim");
  /** For each box, how many lines its name takes, or 0 if any of it is hidden. */
  const lines = () =>
    boxes.evaluateAll((all) =>
      all.map((box) => {
        const name = box.querySelector(".name");
        const isWhole = name.scrollWidth <= name.clientWidth && box.lastChild.offsetTop < box.offsetHeight;
        return isWhole ? Math.round(name.offsetHeight / 17) : 0;
      }),
    );
  await expect.poll(lines).toEqual([2, 2]);
  await workbench.command("View: Close Editors in Other Groups");
  await expect.poll(lines).toEqual([1, 1]);

  await workbench.reload();
  await boxes.first().click();
  await page.locator('.monaco-editor[data-uri$="home/home.yaml"]').waitFor();
  expect(await page.locator(".tab.active").allInnerTexts()).toEqual(["Storage Map", expect.stringMatching(/^home/)]);
  expect(await map.getByLabel("Filter").inputValue()).toBe("matter");
});

test("the extension's page has no broken picture, and names the command that shows the README's", async () => {
  const [, picture] = /!\[.*?\]\((.*?)\)/.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  await workbench.command("View: Close All Editors");
  await workbench.command("View: Show Extensions");
  await page.locator(".extension-list-item", { hasText: "Claimcheck" }).first().click();
  await workbench.map.getByText("Claimcheck: Open the Manual").waitFor();
  expect(await workbench.map.locator("img").count()).toBe(0);

  await workbench.command("View: Close All Editors");
  await workbench.command("Claimcheck: Open the Manual");
  await workbench.map.locator(`img[src$="${basename(picture)}"]`).waitFor();
  const brokenOf = (images) => images.filter(({ naturalWidth }) => naturalWidth === 0).map(({ alt }) => alt);
  await expect.poll(() => workbench.map.locator("img").evaluateAll(brokenOf)).toEqual([]);
});
