import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { helmRelease } from "../support/chart-repositories";
import { commitAll } from "../support/command";
import * as k from "../support/objects";
import { COMPONENT } from "../support/shared-claims";
import { writeFiles, yamlOf } from "../support/workspace";
import { VsCode } from "./vscode";
import { Workbench } from "./workbench";

// Navigation and Problems in the installed VSIX. The tests share one window, and run in order.

const app = (name, claim, replicas = 1) => yamlOf(k.deployment(name, { replicas, ...k.RECREATE, claims: [claim] }));
const annotations = { "kustomize.toolkit.fluxcd.io/prune": "disabled" };

const folder = mkdtempSync(join(tmpdir(), "apps-"));
writeFiles(folder, {
  ...COMPONENT,
  "notes/notes.yaml": helmRelease("notes", "http://127.0.0.1:1", "notes", "1.0.0", "\n    existingClaim: pages"),
  "notes/pages.yaml": yamlOf(k.claim("pages")),
  "charts/kustomization.yaml": "helmCharts:\n  - name: cache\n    repo: http://127.0.0.1:1\n    version: main\n",
  "flux.yaml": yamlOf(k.flux("mail", { path: "./mail", prune: true })),
  "mail/mail.yaml": app("mail", "inbox", 2),
  "mail/inbox.yaml": yamlOf({ ...k.claim("inbox"), metadata: { name: "inbox", annotations } }),
  ".claimcheck.yml": "rules: {}\n",
});
commitAll(folder);
const editor = new VsCode({ folder });
let page, workbench;

beforeAll(async () => {
  page = await editor.openWithPackage();
  workbench = new Workbench(page);
  await workbench.command("Problems: Focus on Problems View");
  await workbench.command("View: Toggle Maximized Panel");
});
afterAll(async () => {
  await editor.close();
  rmSync(folder, { recursive: true });
});

const dialog = () => page.locator(".monaco-dialog-box");

test("Problems tells of a chart that cannot be fetched, and of a configuration that is not read", async () => {
  await workbench.problem("cache main cannot be fetched").waitFor();
  await workbench.problem("only .claimcheck.yaml is a configuration").waitFor();
  rmSync(join(editor.folder, ".claimcheck.yml"));
  writeFiles(editor.folder, { ".claimcheck.yaml": "rules:\n  drain-bloked: off\n" });
  await workbench.problem("did you mean drain-blocked?").waitFor();
  expect(await workbench.problem("is a configuration").count()).toBe(0);
});

test("a closed file with conflict markers trades its warning for a sign", async () => {
  const warning = workbench.problem('Pods of Deployment "mail"');
  await warning.waitFor();
  writeFiles(editor.folder, { "mail/mail.yaml": `<<<<<<< HEAD\n${app("mail", "inbox", 2)}=======\n>>>>>>> theirs\n` });
  await workbench.problem("an unresolved merge conflict").waitFor();
  expect(await warning.count()).toBe(0);
  writeFiles(editor.folder, { "mail/mail.yaml": app("mail", "inbox") });
  rmSync(join(editor.folder, ".claimcheck.yaml"));
  await workbench.command("View: Toggle Panel Visibility");
});

test("the references of one app's claim are its own, though a component makes it", async () => {
  await workbench.open("shop/web.yaml");
  await workbench.word("claimName").click();
  await page.keyboard.press("Shift+F12");
  const title = page.locator(".peekview-title .meta");
  await expect.poll(() => title.innerText(), { timeout: 30_000 }).toContain("(3)");
  await page.keyboard.press("Escape");
});

test("existingClaim of an unfetched release has a hover and a definition", async () => {
  await workbench.open("notes/notes.yaml");
  expect(await (await workbench.hover("pages", 'claim "pages"')).innerText()).toContain('HelmRelease "notes"');
  await workbench.word("pages").click();
  await page.keyboard.press("F12");
  await page.locator(".tab.active", { hasText: "pages.yaml" }).waitFor();
});

test("a quick fix lists a new file in its kustomization", async () => {
  writeFiles(editor.folder, { "wiki/new.yaml": app("new", "wiki-data") });
  await workbench.open("wiki/new.yaml");
  await workbench.quickFixes("claimName", "List new.yaml in wiki/kustomization.yaml");
  await workbench.choose("List new.yaml");
  await dialog().getByRole("button", { name: "Apply", exact: true }).click();
  await page.locator(".editor-instance .squiggly-info").waitFor({ state: "detached" });
  await workbench.command("File: Save All");
  const listing = () => readFileSync(join(editor.folder, "wiki/kustomization.yaml"), "utf8");
  await expect.poll(listing).toContain("resources: [web.yaml, new.yaml]");
});

test("a protected claim that was deleted has Restore", async () => {
  const path = join(editor.folder, "mail/inbox.yaml");
  rmSync(path);
  await workbench.open("mail/mail.yaml");
  await workbench.quickFixes("claimName", 'Restore claim "inbox"');
  await workbench.choose("Restore claim");
  await dialog().getByRole("button", { name: "Apply", exact: true }).click();
  await page.locator(".editor-instance .squiggly-info").waitFor({ state: "detached" });
  await expect.poll(() => existsSync(path)).toBe(true);
});
