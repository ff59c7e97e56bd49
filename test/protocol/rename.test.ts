import { expect, test } from "vitest";
import { claim, deployment } from "../../server/src/rules/examples";
import { startIndexed } from "../support/editor";
import { LINKED, OVERLAID } from "../support/manifests";
import { yamlOf } from "../support/workspace";

/** Renames to "fresh", and gives each line that changed. */
async function rename(files, name, needle) {
  const editor = await startIndexed(files);
  const edit = await editor.ask("rename", name, needle, { newName: "fresh" });
  await editor.apply(edit);
  const lines = Object.entries(files).flatMap(([file, before]) =>
    editor
      .text(file)
      .split("\n")
      .filter((line, index) => line !== before.split("\n")[index])
      .map((line) => `${file}: ${line.trim()}`),
  );
  return { lines: lines.sort(), caution: edit.changeAnnotations?.confirm.label };
}

test("a claim is renamed with its own references only, and with a warning", async () => {
  expect(await rename(LINKED, "web/web.yaml", "claimName: data")).toEqual({
    lines: ["web/data.yaml: name: fresh", "web/web.yaml: claimName: fresh", "web/worker.yaml: claimName: fresh"],
    caution: expect.stringContaining("a new, empty one"),
  });
});

test.each([
  ["web/share.yaml", "name: share", ["web/media.yaml: volumeName: fresh", "web/share.yaml: name: fresh"]],
  [
    "classes.yaml",
    "name: fast",
    ["classes.yaml: name: fresh", "db/db.yaml: storageClassName: fresh", "web/data.yaml: storageClassName: fresh"],
  ],
  [
    "db/db.yaml",
    "- name: state",
    ["db/backup.yaml: claimName: fresh-db-0", "db/db.yaml: - name: fresh", "db/db.yaml: name: fresh"],
  ],
])("%s, at %s", async (name, needle, lines) => {
  expect(await rename(LINKED, name, needle)).toEqual({ lines, caution: expect.stringContaining("On a cluster") });
});

test("a pod volume is renamed with its mounts, and needs no warning", async () => {
  expect(await rename(LINKED, "web/web.yaml", "- name: data")).toEqual({
    lines: ["web/web.yaml: - name: fresh", "web/web.yaml: - name: fresh"],
  });
});

test("the patches that pick a claim by name follow it", async () => {
  expect((await rename(OVERLAID, "base/claim.yaml", "name: images")).lines).toEqual([
    "base/claim.yaml: name: fresh",
    "base/shop.yaml: claimName: fresh",
    "prod/kustomization.yaml: - target: { kind: PersistentVolumeClaim, name: fresh }",
    "prod/resizer.yaml: claimName: fresh",
    "prod/size.yaml: name: fresh",
  ]);
});

test("a patch that picks a pod volume by name follows it", async () => {
  expect((await rename(OVERLAID, "base/shop.yaml", "- name: images")).lines).toEqual([
    "base/shop.yaml: - name: fresh",
    "base/shop.yaml: - name: fresh",
    "prod/mount.yaml: - name: fresh",
  ]);
});

test("the box opens on the name as it is written", async () => {
  const editor = await startIndexed(OVERLAID);
  const { range, placeholder } = await editor.ask("prepareRename", "prod/resizer.yaml", "claimName: images");
  expect([placeholder, range.end.character - range.start.character]).toEqual(["images", "images".length]);
});

test("an invalid or taken name is refused", async () => {
  const editor = await startIndexed(LINKED);
  for (const [name, needle, newName, reason] of [
    ["web/data.yaml", "name: data", "Data_1", "not a valid name"],
    ["web/data.yaml", "name: data", "a\nb: c", "not a valid name"],
    ["web/web.yaml", "- name: data", "a.b", "not a valid name"],
    ["web/data.yaml", "name: data", "media", 'a claim named "media" already'],
    ["web/web.yaml", "- name: data", "media", 'a pod volume named "media" already'],
  ]) {
    await expect(editor.ask("rename", name, needle, { newName })).rejects.toThrow(reason);
  }
  expect(await editor.ask("rename", "blog/blog.yaml", "claimName", { newName: "media" })).not.toBeNull();
});

test.each([
  [
    "a reference could mean a rival",
    {
      "a/c.yaml": yamlOf(claim("data")),
      "b/c.yaml": yamlOf(claim("data")),
      "w.yaml": yamlOf(deployment("w", { claims: ["data"] })),
    },
    "a/c.yaml",
    "may mean this claim or another",
  ],
  [
    "a patch would no longer match",
    {
      ...OVERLAID,
      "prod/kustomization.yaml": OVERLAID["prod/kustomization.yaml"].replace("name: images", "name: ima.*"),
    },
    "base/claim.yaml",
    "through an anchor or a patch",
  ],
  [
    "an anchor would carry the name further",
    { "c.yaml": yamlOf(claim("data")).replace("name: data", "name: &app data\n  labels: { app: *app }") },
    "c.yaml",
    /anchor/,
  ],
])("a rename is refused where %s", async (_, files, name, reason) => {
  const editor = await startIndexed(files);
  await expect(editor.ask("rename", name, "name: ", { newName: "fresh" })).rejects.toThrow(reason);
});

test("an editor that cannot ask for confirmation is shown the warning", async () => {
  const editor = await startIndexed(LINKED, { capabilities: {} });
  await editor.ask("rename", "web/data.yaml", "name: data", { newName: "fresh" });
  expect(editor.sent("window/showMessage")).toEqual([
    { type: 2, message: expect.stringContaining("a new, empty one") },
  ]);
});

test("a name that a build fills in is not renamed", async () => {
  const replacements = `replacements:
  - source: { kind: Deployment, name: shop }
    targets: [{ select: { kind: PersistentVolumeClaim }, fieldPaths: [metadata.name], options: { delimiter: "-" } }]
`;
  const editor = await startIndexed({
    "kustomization.yaml": `resources: [shop.yaml]\n${replacements}`,
    "shop.yaml": yamlOf(deployment("shop", { claims: ["shop-data"] }), claim("app-data")),
  });
  await expect(editor.ask("prepareRename", "shop.yaml", "claimName")).rejects.toThrow("filled in");
});
