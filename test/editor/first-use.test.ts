import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claim, deployment, RECREATE } from "../../server/src/rules/examples";
import { helmRelease } from "../support/chart-repositories";
import { commitAll, git } from "../support/command";
import { writeFiles, yamlOf } from "../support/workspace";
import { VsCode } from "./vscode";
import { Workbench } from "./workbench";

// The installed VSIX, from an unrelated folder to a day's work. The tests share one window, and run in order.

// A string would match in any case, and so match "The pods of Deployment…" of another rule.
const WARNING = /Pods of Deployment "web"/;

const app = (name, replicas) => yamlOf(deployment(name, { replicas, ...RECREATE, claims: [`${name}-data`] }));

const folder = mkdtempSync(join(tmpdir(), "plain-"));
writeFiles(folder, { "compose.yaml": "services: {}\n", "README.md": "# Notes\n", "run.sh": "echo hello\n" });
// Typing then gives exactly the keys that are sent.
const settings = {
  "[yaml]": { "editor.autoIndent": "none", "editor.quickSuggestions": { other: false, strings: false } },
};
const editor = new VsCode({ folder, settings });
let page, workbench, dialog;

beforeAll(async () => {
  page = await editor.openWithPackage();
  workbench = new Workbench(page);
  dialog = page.locator(".monaco-dialog-box");
});
afterAll(async () => {
  await editor.close();
  rmSync(folder, { recursive: true });
});

const onDisk = (name) => readFileSync(join(editor.folder, name), "utf8");

test("with no manifests, the server is not started", async () => {
  for (const name of ["README.md", "run.sh", "compose.yaml"]) await workbench.open(name);
  await expect.poll(() => editor.logs(/exthost\.log$/).join()).toContain("claimcheck.claimcheck");
  await workbench.command("View: Close All Editors");
  expect(editor.logs(/^Claimcheck\.log$/)).toEqual([]);
});

test("plain manifests are checked with no file open, as they arrive and after a reload", async () => {
  await workbench.command("Problems: Focus on Problems View");
  writeFiles(editor.folder, { "web.yaml": app("web", 2), "disk.yaml": yamlOf(claim("web-data")) });
  await workbench.problem(WARNING).waitFor();
  expect(editor.logs(/^Claimcheck\.log$/)).toHaveLength(1);
  await workbench.reload();
  await workbench.command("Problems: Focus on Problems View");
  await workbench.problem(WARNING).waitFor();
  expect(await page.locator(".tab").count()).toBe(0);
});

test("findings follow a file that git removes, although its tab is open", async () => {
  commitAll(editor.folder);
  await workbench.open("disk.yaml");
  await page.getByText("mounted by").waitFor();
  git(editor.folder, "rm", "disk.yaml");
  await workbench.problem(WARNING).waitFor({ state: "detached" });
  await workbench.problem('"web-data"').first().waitFor();
  git(editor.folder, "reset", "--hard");
  await workbench.problem(WARNING).waitFor();
});

/** Each text that the status bar's count of problems has had since this was called. */
async function watchCounts() {
  const seen = await page.locator('[id="status.problems"]').evaluateHandle((item) => {
    const counts = new Set();
    const note = () => counts.add(item.textContent.match(/\d+/g).join());
    new MutationObserver(note).observe(item, { subtree: true, childList: true, characterData: true });
    return (note(), counts);
  });
  return () => seen.evaluate((counts) => [...counts]);
}

/** A word at a time, which is quicker than a key at a time and still breaks the document on every line. */
async function typeWords(text) {
  for (const word of text.match(/\s*(?:[\w-]+|\S)/g)) await page.keyboard.insertText(word);
}

test("typing is calm, and what is missing shows when the cursor leaves the object", async () => {
  await workbench.open("web.yaml");
  await page.locator('[id="status.problems"]', { hasText: /^\s*0\s+1\s*$/ }).waitFor();
  const counts = await watchCounts();
  await workbench.word("replicas").click();
  await page.keyboard.press("End");
  await typeWords("\n  minReadySeconds: 5");
  await page.keyboard.press("ControlOrMeta+End");
  await typeWords(`---\n${app("blog", 1)}`);
  // The server answers this only once it has judged all that was typed.
  await workbench.retry(async (patience) => {
    await page.keyboard.press("ControlOrMeta+.");
    await workbench.action("Create claim").waitFor(patience);
  });
  await page.keyboard.press("Escape");
  expect(await counts()).toEqual(["0,1"]);
  await page.keyboard.press("ControlOrMeta+Home");
  await workbench.problem('"blog-data"').waitFor();
  await workbench.command("File: Revert File");
});

test("a new file beside a kustomization is offered its mount's name, and its own namespace's claims", async () => {
  const space = (name) => ({
    [`${name}/kustomization.yaml`]: `namespace: ${name}\nresources: [claim.yaml]\n`,
    [`${name}/claim.yaml`]: yamlOf(claim(`of-${name}`)),
  });
  const draft = app("new", 1).replace(/(?<=volumes:\s+- name: )[^]*/, "");
  writeFiles(editor.folder, { ...space("shop"), ...space("wiki"), "shop/new.yaml": draft });
  await workbench.open("shop/new.yaml");
  const accept = async (name) => {
    await workbench.retry(async (patience) => {
      await page.keyboard.press("Escape");
      await page.keyboard.press("Control+Space");
      const labels = page.locator(".suggest-widget.visible .label-name");
      await expect.poll(() => labels.allInnerTexts(), patience).toEqual(name);
    });
    await page.keyboard.press("Enter");
  };
  await page.keyboard.press("ControlOrMeta+End");
  await accept(["new-data"]);
  await page.keyboard.insertText("\n          persistentVolumeClaim:\n            claimName: ");
  await accept(["of-shop", "web-data"]);
  await workbench.command("File: Revert File");
});

test("a rename gives its cost and what it leaves, and is then applied whole", async () => {
  const resource = (apiVersion, kind, spec) => yamlOf({ apiVersion, kind, metadata: { name: "nightly" }, spec });
  writeFiles(editor.folder, {
    "snapshot.yaml": resource("snapshot.storage.k8s.io/v1", "VolumeSnapshot", {
      source: { persistentVolumeClaimName: "web-data" },
    }),
    "backup.yaml": resource("example.com/v1", "Backup", { from: "web-data" }),
    "notes.yaml": helmRelease("notes", "http://127.0.0.1:1", "notes", "1.0.0", "{ existingClaim: web-data }"),
  });
  await workbench.problem("notes.yaml").first().waitFor();
  await workbench.open("disk.yaml");
  const rename = async (answer) => {
    await workbench.word("web-data").click();
    await page.keyboard.press("F2");
    await page.locator(".rename-box input").fill("photos");
    await page.keyboard.press("Enter");
    await dialog.getByText(/a new, empty one[^]*backup\.yaml:6 \(spec\.from in Backup[^]*changes and saves/).waitFor();
    await dialog.getByRole("button", { name: answer, exact: true }).click();
  };
  await rename("Cancel");
  expect(await page.locator(".tab.dirty").count()).toBe(0);
  await rename("Rename");
  const names = ["disk.yaml", "web.yaml", "snapshot.yaml", "notes.yaml", "backup.yaml"];
  await expect.poll(() => names.filter((name) => onDisk(name).includes("photos"))).toEqual(names.slice(0, 4));
});

test("so is a risky fix", async () => {
  await workbench.open("web.yaml");
  await page.keyboard.press("ControlOrMeta+Home");
  await workbench.quickFixes("replicas", "Convert to");
  await workbench.choose("Convert to");
  await dialog.getByText('leaves Deployment "web" running').waitFor();
  expect(await page.locator(".tab.dirty").count()).toBe(0);
  await dialog.getByRole("button", { name: "Apply", exact: true }).click();
  await workbench.word("StatefulSet").waitFor();
  await workbench.problem(WARNING).waitFor({ state: "detached" });
  await workbench.word("StatefulSet").click();
  await page.keyboard.press("ControlOrMeta+Z");
  await workbench.problem(WARNING).waitFor();
});

test("what a finding assumes is put right in .claimcheck.yaml", async () => {
  await page.keyboard.press("ControlOrMeta+Home");
  await workbench.quickFixes("replicas", "which class is the default");
  await workbench.choose("which class is the default");
  await page.locator(".quick-input-widget").getByText("marks it with (default)").waitFor();
  await page.locator(".quick-input-box input").fill("fast");
  await page.keyboard.press("Enter");
  await page.locator(".notification-toast", { hasText: "Wrote cluster.defaultStorageClass: fast" }).waitFor();
  await workbench.quickFixes("replicas", "is a network filesystem");
  await workbench.choose("is a network filesystem");
  await workbench.problem(WARNING).waitFor({ state: "detached" });
  expect(onDisk(".claimcheck.yaml")).toBe(
    "cluster:\n  defaultStorageClass: fast\n  storageClasses:\n    fast: shared\n",
  );
});

test("a fix of another file shows that file, where Undo takes it back and spares the user's own edit", async () => {
  const storageClass = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass", provisioner: "driver.longhorn.io" };
  writeFiles(editor.folder, {
    "wall/wall.yaml": app("wall", 2),
    "wall/files.yaml": yamlOf(claim("wall-data", { storageClassName: "longhorn" })),
    "wall/class.yaml": yamlOf({ ...storageClass, metadata: { name: "longhorn" } }),
  });
  await workbench.command("View: Toggle Panel Visibility");
  await workbench.open("wall/wall.yaml");
  await page.keyboard.insertText("# Mine\n");
  await workbench.quickFixes("replicas", "ReadWriteMany");
  await workbench.choose("ReadWriteMany");
  await dialog.getByText("The edit changes wall/files.yaml.").waitFor();
  await dialog.getByRole("button", { name: "Apply", exact: true }).click();
  await workbench.word("ReadWriteMany").waitFor();
  expect(onDisk("wall/files.yaml")).toContain("ReadWriteOnce");
  await page.keyboard.press("ControlOrMeta+Z");
  await workbench.word("ReadWriteOnce").waitFor();
  await workbench.open("wall/wall.yaml");
  await page.keyboard.press("ControlOrMeta+Home");
  expect(await page.locator(".editor-instance .view-lines").innerText()).toMatch(/#\sMine\s+apiVersion/);
});

test("the copied event is explained in spite of a stray selection, and the page shows what was read", async () => {
  const event = 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) wall-6c9f7b8d54-m7tzr';
  writeFiles(editor.folder, { "events.txt": event });
  await workbench.open("events.txt");
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.press("ControlOrMeta+C");
  await workbench.open("wall/files.yaml");
  await page.keyboard.press("ControlOrMeta+A");
  // The Escape that `command` begins with would drop the selection.
  await page.locator(".statusbar-item", { hasText: "selected" }).waitFor();
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(">Claimcheck: Explain the Selected");
  await page.locator(".quick-input-list").getByText("Explain the Selected").click();
  await workbench.map.getByRole("heading", { name: "Cause: rwo-multi-replica" }).waitFor();
  expect(await workbench.map.locator("body").innerText()).toMatch(/What was read\s+From the clipboard:\s+Multi-Attach/);
  await workbench.word("replicas").waitFor();
});
