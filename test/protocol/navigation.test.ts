import { expect, test } from "vitest";
import { startIndexed } from "../support/editor";
import { LINKED, OVERLAID, REPOINTED } from "../support/manifests";

async function places(editor, method, name, needle, includeDeclaration = false) {
  const locations = await editor.ask(method, name, needle, { context: { includeDeclaration } });
  return locations.map((location) => editor.show(location)).sort();
}

test("each kind of reference leads to its definition", async () => {
  const editor = await startIndexed(LINKED);
  for (const [name, needle, target] of [
    ["web/web.yaml", "claimName: data", "web/data.yaml: name: data"],
    ["blog/blog.yaml", "claimName: data", "blog/blog.yaml: name: data"],
    ["db/backup.yaml", "claimName: state-db-0", "db/db.yaml: name: state"],
    ["web/media.yaml", "volumeName: share", "web/share.yaml: name: share"],
    ["web/share.yaml", "name: media", "web/media.yaml: name: media"],
    ["web/data.yaml", "storageClassName: fast", "classes.yaml: name: fast"],
    ["db/db.yaml", "storageClassName: fast", "classes.yaml: name: fast"],
    ["web/web.yaml", "- name: media", "web/web.yaml: - name: media"],
    ["db/db.yaml", "- name: state", "db/db.yaml: name: state"],
    ["db/db.yaml", "serviceName: peers", "db/service.yaml: name: peers"],
    ["web/scaling.yaml", "name: worker", "web/worker.yaml: name: worker"],
    ["web/scaling.yaml", "app: web", "web/web.yaml: app: web"],
    ["web/web.yaml", "app: db", "db/db.yaml: app: db"],
    ["db/db.yaml", "labelSelector", "db/db.yaml: app: db"],
  ]) {
    expect.soft(await places(editor, "definition", name, needle), needle).toEqual([target]);
  }
});

test("references are those that resolve to the definition, and no namesake's", async () => {
  const editor = await startIndexed(LINKED);
  for (const [name, needle, ...found] of [
    ["web/data.yaml", "name: data", "web/web.yaml: claimName: data", "web/worker.yaml: claimName: data"],
    ["web/web.yaml", "claimName: media", "web/share.yaml: name: media", "web/web.yaml: claimName: media"],
    ["web/share.yaml", "name: share", "web/media.yaml: volumeName: share"],
    ["classes.yaml", "name: fast", "db/db.yaml: storageClassName: fast", "web/data.yaml: storageClassName: fast"],
    ["db/db.yaml", "- name: state", "db/backup.yaml: claimName: state-db-0", "db/db.yaml: - name: state"],
    ["db/db.yaml", "serviceName: peers", "db/db.yaml: serviceName: peers"],
    ["web/worker.yaml", "name: worker", "web/scaling.yaml: name: worker"],
    ["db/db.yaml", "labels", "db/db.yaml: matchLabels:", "web/web.yaml: matchLabels:"],
  ]) {
    expect.soft(await places(editor, "references", name, needle), needle).toEqual(found);
  }
  expect(await places(editor, "references", "web/share.yaml", "name: share", true)).toContain(
    "web/share.yaml: name: share",
  );
});

test("through overlays, each written place counts once", async () => {
  const editor = await startIndexed(OVERLAID);
  expect(await places(editor, "definition", "prod/resizer.yaml", "claimName")).toEqual([
    "base/claim.yaml: name: images",
  ]);
  expect(await places(editor, "references", "base/claim.yaml", "name: images")).toEqual([
    "base/shop.yaml: claimName: images",
    "prod/resizer.yaml: claimName: images",
  ]);
});

test("an unsaved edit counts at once", async () => {
  const editor = await startIndexed(LINKED);
  await editor.type("web/worker.yaml", LINKED["web/worker.yaml"].replace("claimName: data", "claimName: media"));
  expect(await places(editor, "definition", "web/worker.yaml", "claimName")).toEqual(["web/media.yaml: name: media"]);
});

test("other fields, other YAML and half-typed documents get no answer", async () => {
  const editor = await startIndexed({ ...LINKED, "ci.yaml": "claimName: data\n" });
  await editor.type("web/worker.yaml", LINKED["web/worker.yaml"].replace("name: worker", "name: [orker"));
  for (const [name, needle] of [
    ["web/web.yaml", "image"],
    ["ci.yaml", "data"],
    ["web/worker.yaml", "claimName"],
  ]) {
    expect(await editor.ask("definition", name, needle)).toEqual([]);
    for (const method of ["hover", "completion", "prepareRename"])
      expect(await editor.ask(method, name, needle)).toBeNull();
  }
});

test("workspace symbols are the claims, volumes and classes", async () => {
  const editor = await startIndexed(LINKED);
  const symbols = async (query) =>
    (await editor.request("workspace/symbol", { query })).map(({ name, containerName }) => `${containerName} ${name}`);
  expect(await symbols("s")).toEqual(["StorageClass fast", "PersistentVolume share"]);
  expect(await symbols("MDA")).toEqual(["PersistentVolumeClaim media"]);
  expect(await symbols("web")).toEqual([]);
});

test("a reference that an overlay replaces still leads to the name that is written", async () => {
  const editor = await startIndexed(REPOINTED);
  expect(await places(editor, "definition", "base/web.yaml", "claimName")).toEqual(["base/claim.yaml: name: data"]);
  expect(await places(editor, "definition", "prod/mount.yaml", "claimName")).toEqual(["prod/big.yaml: name: big"]);
  expect(await places(editor, "references", "base/claim.yaml", "name: data")).toEqual([
    "base/web.yaml: claimName: data",
  ]);
  const { contents } = await editor.ask("hover", "base/web.yaml", "claimName");
  expect(contents.value).toMatch(/^\*\*claim "prod-data"/);
  expect(contents.value).not.toContain("big");
});

test("a place in a half-typed file is where its line has moved to", async () => {
  const editor = await startIndexed(LINKED);
  for (const name of ["web/data.yaml", "web/worker.yaml"]) {
    await editor.type(name, LINKED[name].replace("metadata:", 'metadata:\n  labels:\n    a: "b'));
  }
  expect(await places(editor, "references", "web/web.yaml", "claimName: data", true)).toEqual([
    "web/data.yaml: name: data",
    "web/web.yaml: claimName: data",
    "web/worker.yaml: claimName: data",
  ]);
});
