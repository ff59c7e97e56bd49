import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { claim, deployment } from "../../server/src/rules/examples";
import { startIndexed } from "../support/editor";
import { ADOPTED, BASE, LINKED, OVERLAID, REPOINTED } from "../support/manifests";
import * as k from "../support/objects";
import { temporaryFolder, writeFiles, yamlOf } from "../support/workspace";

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

const deployed = (name, prune) =>
  k.flux(name, { path: name, prune, sourceRef: { kind: "GitRepository", name: "flux-system" } });

test.each([
  ["no tool in sight", [], "Delete", "so a tool that prunes deletes it. That destroys its data."],
  ["Flux", [deployed("a", true)], "Delete", /"a" prunes it. That destroys its data. .*prune: disabled/],
  ["Flux and Retain", [deployed("a", true)], "Retain", "Its volume keeps the data"],
  ["Flux that does not prune", [deployed("a", false)], "Delete", "The data stays in the old claim, since"],
  ["two builds", [deployed("a", false), deployed("b", true)], "Delete", '"b" prunes it. That destroys'],
])("the warning says what becomes of the old claim's data, with %s", async (_, owners, reclaimPolicy, expected) => {
  const files = {
    "base/claim.yaml": yamlOf(claim("data", { storageClassName: "disk" })),
    "base/kustomization.yaml": "resources: [claim.yaml]\n",
    "a/kustomization.yaml": "resources: [../base]\n",
    ...(owners.length > 1 && { "b/kustomization.yaml": "namespace: b\nresources: [../base]\n" }),
    "cluster.yaml": yamlOf(...owners, { ...k.storageClass("disk", k.EBS), reclaimPolicy }),
  };
  expect((await rename(files, "base/claim.yaml", "name: data")).caution).toMatch(expected);
});

test("and of a template's claims, where they go with their StatefulSet", async () => {
  const set = k.templated("db", { state: {} }, { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } });
  const { caution } = await rename({ "db.yaml": yamlOf(set) }, "db.yaml", "name: state");
  expect(caution).toContain("deletes the old claims too");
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

test.each([{}, { capabilities: {} }])(
  "the warning is shown, whether or not the editor asks first: %j",
  async (params) => {
    const editor = await startIndexed(LINKED, params);
    await editor.ask("rename", "web/data.yaml", "name: data", { newName: "fresh" });
    expect(editor.sent("window/showMessage")).toEqual([
      { type: 2, message: expect.stringContaining("a new, empty one") },
    ]);
  },
);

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

test.each([
  ["web/worker.yaml", "web/data.yaml", "name: data"],
  ["web/data.yaml", "web/web.yaml", "claimName: data"],
])("a rename is refused while %s is half typed", async (broken, name, needle) => {
  const editor = await startIndexed(LINKED);
  await editor.type(broken, LINKED[broken].replace("metadata:", 'metadata:\n  labels:\n    a: "b'));
  await expect(editor.ask("rename", name, needle, { newName: "fresh" })).rejects.toThrow(`used in ${broken}, whose`);
});

const IN_BASE = ["base/claim.yaml: name: fresh", "base/web.yaml: claimName: fresh"];

const patching = (patch) => ({ ...BASE, "dev/kustomization.yaml": `resources: [../base]\npatches:\n  - ${patch}\n` });

const targeting = (target, operation) => patching(`target: { ${target} }\n    patch: |\n      - { ${operation} }`);

test.each([
  ["replaces it", REPOINTED],
  ["replaces it, and another keeps it", { ...REPOINTED, "staging/kustomization.yaml": "resources: [../base]\n" }],
  ["removes it", targeting("kind: Deployment", "op: remove, path: /spec/template/spec/volumes")],
])("a base's reference is renamed with its claim where an overlay %s", async (_, files) => {
  expect((await rename(files, "base/web.yaml", "claimName")).lines).toEqual(IN_BASE);
  expect((await rename(files, "base/claim.yaml", "name: data")).lines).toEqual(IN_BASE);
});

test("the name that a patch puts in is renamed without the one that it replaces", async () => {
  expect((await rename(REPOINTED, "prod/mount.yaml", "claimName")).lines).toEqual([
    "prod/big.yaml: name: fresh",
    "prod/mount.yaml: claimName: fresh",
  ]);
});

test("a claim that a patch gives another name keeps that name", async () => {
  const files = targeting("kind: PersistentVolumeClaim", "op: replace, path: /metadata/name, value: data-big");
  expect((await rename(files, "base/claim.yaml", "name: data")).lines).toEqual(IN_BASE);
});

test("a target with no kind follows, unless it picks a namesake too", async () => {
  const files = targeting("name: data", "op: add, path: /metadata/labels, value: {}");
  expect((await rename(files, "base/claim.yaml", "name: data")).lines).toEqual([
    ...IN_BASE,
    "dev/kustomization.yaml: - target: { name: fresh }",
  ]);
  const namesake = yamlOf(claim("data"), { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "data" } });
  await expect(rename({ ...files, "base/claim.yaml": namesake }, "base/claim.yaml", "name: data")).rejects.toThrow(
    "A target in dev/kustomization.yaml has no kind",
  );
});

test("a patch that deletes the claim follows it", async () => {
  const deletion = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" }, $patch: "delete" };
  const files = {
    ...patching("path: delete.yaml"),
    "dev/delete.yaml": yamlOf(deletion),
    "staging/kustomization.yaml": "resources: [../base]\n",
  };
  expect((await rename(files, "base/claim.yaml", "name: data")).lines).toEqual([
    ...IN_BASE,
    "dev/delete.yaml: name: fresh",
  ]);
});

test("a name is taken if another workload's reference to it would be captured", async () => {
  const files = {
    "app/claim.yaml": yamlOf(claim("data")),
    "app/worker.yaml": yamlOf(deployment("worker", { claims: ["fresh"] })),
    "shared/claim.yaml": yamlOf(claim("fresh")),
  };
  await expect(rename(files, "app/claim.yaml", "name: data")).rejects.toThrow('a claim named "fresh" already');
});

test("a claim template takes the claims that it adopts with it", async () => {
  expect((await rename(ADOPTED, "db/db.yaml", "- name: state")).lines).toContain("db/restored.yaml: name: fresh-db-1");
});

test("a generated name is neither renamed nor given", async () => {
  const editor = await startIndexed({ ...ADOPTED, "db/old.yaml": yamlOf(claim("old-db-0")) });
  for (const [name, needle, newName, reason] of [
    ["db/backup.yaml", "state-db-0", "state-db-2", "Rename the template instead"],
    ["db/restored.yaml", "state-db-1", "fresh", "Rename the template instead"],
    ["db/old.yaml", "old-db-0", "state-db-0", 'makes a claim named "state-db-0" already'],
    ["db/db.yaml", "- name: state", "old", 'a claim named "old-db-0" already'],
  ]) {
    await expect(editor.ask("rename", name, needle, { newName })).rejects.toThrow(reason);
  }
});

test("the warning names the files that mention the name and were not analysed", async () => {
  const files = {
    ...LINKED,
    "broken.yaml": LINKED["web/worker.yaml"].replace("nginx", "[nginx"),
    "unrelated.yaml": "apiVersion: v1\nkind: Pod\nmetadata: [\ndata: {}\n",
    "unused/kustomization.yaml": "kind: Component\npatches: [{ path: mount.yaml }]\n",
    "unused/mount.yaml": LINKED["web/worker.yaml"],
  };
  const { caution } = await rename(files, "web/data.yaml", "name: data");
  expect(caution).toContain('"data" remains in broken.yaml and unused/mount.yaml, which');
});

test("a base outside the workspace is not edited", async () => {
  const root = temporaryFolder(OVERLAID);
  writeFiles(root, { ".git/HEAD": "" });
  const workspaceFolders = [{ uri: pathToFileURL(`${root}/prod`).href, name: "prod" }];
  const editor = await startIndexed({}, { workspaceFolders }, root);
  await expect(editor.ask("rename", "prod/resizer.yaml", "claimName", { newName: "fresh" })).rejects.toThrow(
    "base/claim.yaml is outside the workspace",
  );
});

test("Velero's list of volumes follows a pod volume", async () => {
  const annotated = LINKED["web/web.yaml"].replace(
    "    metadata:",
    "    metadata:\n      annotations:\n        backup.velero.io/backup-volumes: old-data,data,media",
  );
  expect((await rename({ "web.yaml": annotated }, "web.yaml", "- name: data")).lines).toContain(
    'web.yaml: backup.velero.io/backup-volumes: "old-data,fresh,media"',
  );
});

test("one of the names that patches give a shared claim is renamed by itself", async () => {
  const naming = (name) =>
    `resources: [../claim]\npatches:\n  - target: { kind: PersistentVolumeClaim }\n    patch: |\n` +
    `      - op: replace\n        path: /metadata/name\n        value: ${name}\n`;
  const files = {
    "kustomization.yaml": "resources: [a, b, web.yaml]\n",
    "web.yaml": yamlOf(deployment("web", { claims: ["alpha", "beta"] })),
    "claim/kustomization.yaml": "resources: [claim.yaml]\n",
    "claim/claim.yaml": yamlOf(claim("data")),
    "a/kustomization.yaml": naming("alpha"),
    "b/kustomization.yaml": naming("beta"),
  };
  expect((await rename(files, "web.yaml", "claimName: alpha")).lines).toEqual([
    "a/kustomization.yaml: value: fresh",
    "web.yaml: claimName: fresh",
  ]);
});

const resource = (apiVersion, kind, name, rest, namespace = "shop") => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...rest,
});
const snapshot = (name, namespace) =>
  resource(
    "snapshot.storage.k8s.io/v1",
    "VolumeSnapshot",
    name,
    { spec: { source: { persistentVolumeClaimName: "data" } } },
    namespace,
  );
const release = (values) =>
  resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", "photos", {
    spec: { chart: { spec: { chart: "photos", sourceRef: { kind: "HelmRepository", name: "far" } } }, values },
  });
const claimIn = (namespace) => yamlOf({ ...claim("data"), metadata: { name: "data", namespace } });

test.each([{}, { "kustomization.yaml": "resources: [claim.yaml, snapshot.yaml, release.yaml]\n" }])(
  "a snapshot and an unread release follow their claim, and a namesake's do not: %j",
  async (more) => {
    const files = {
      "claim.yaml": claimIn("shop"),
      "snapshot.yaml": yamlOf(snapshot("nightly")),
      "release.yaml": yamlOf(release({ persistence: { media: { existingClaim: "data" } } })),
      "blog/blog.yaml": `${claimIn("blog")}---\n${yamlOf(snapshot("weekly", "blog"))}`,
      ...more,
    };
    expect(await rename(files, "claim.yaml", "name: data")).toEqual({
      lines: [
        "claim.yaml: name: fresh",
        "release.yaml: existingClaim: fresh",
        "snapshot.yaml: persistentVolumeClaimName: fresh",
      ],
      caution: expect.stringMatching(/^On a cluster, .*\n\nThe old claim .*$/),
    });
  },
);

test("an unread release follows its class", async () => {
  const files = { ...LINKED, "release.yaml": yamlOf(release({ persistence: { storageClass: "fast" } })) };
  expect((await rename(files, "classes.yaml", "name: fast")).lines).toContain("release.yaml: storageClass: fresh");
});

test("the warning names each other place that mentions the name, and no namesake of another sort", async () => {
  const files = {
    "claim.yaml": claimIn("shop"),
    "web.yaml": yamlOf(deployment("data", { claims: ["data"] })),
    "backup.yaml": yamlOf(resource("example.com/v1", "Backup", "nightly", { spec: { from: "data", path: "/data" } })),
    "job.yaml": yamlOf(
      resource("v1", "ConfigMap", "job", { data: { run: "kubectl get pvc/data", note: "keep the data" } }),
    ),
    "values.yaml": "data:\n  volume: data\n",
    ".claimcheck.yaml": "externalClaims: [data]\n",
  };
  const { caution } = await rename(files, "claim.yaml", "name: data");
  expect(caution.split("\n").slice(4)).toEqual([
    'These mention "data" too, and are not changed:',
    "• .claimcheck.yaml:1 (externalClaims)",
    "• values.yaml:2 (data.volume)",
    '• backup.yaml:7 (spec.from in Backup "nightly")',
    '• job.yaml:7 (data.run in ConfigMap "job")',
  ]);
});

test("the warning names a release that spells the claim with its own name", async () => {
  const files = {
    "claim.yaml": yamlOf(claim("photos")),
    "release.yaml": yamlOf(release({ existingClaim: "{{ .Release.Name }}", host: "{{ .Release.Name }}" })),
  };
  const { caution } = await rename(files, "claim.yaml", "name: photos");
  expect(caution).toContain('(values.existingClaim in HelmRelease "photos")');
  expect(caution).not.toContain("host");
});

test.each([
  ["has its own claim", "[../base, claim.yaml]", "means a claim in prod/claim.yaml, which keeps its name"],
  ["gets its claim from elsewhere", "[../base]", "means a claim that is not in the manifests"],
])("a base's reference is not changed under an overlay that %s", async (_, resources, reason) => {
  const editor = await startIndexed({
    "base/kustomization.yaml": "resources: [web.yaml]\n",
    "base/web.yaml": yamlOf(deployment("web", { ...k.RECREATE, claims: ["data"] })),
    "staging/kustomization.yaml": "namespace: staging\nresources: [../base, claim.yaml]\n",
    "staging/claim.yaml": yamlOf(claim("data")),
    "prod/kustomization.yaml": `namespace: prod\nresources: ${resources}\n`,
    ...(resources.includes("claim") && { "prod/claim.yaml": yamlOf(claim("data")) }),
  });
  await expect(editor.ask("rename", "staging/claim.yaml", "name: data", { newName: "fresh" })).rejects.toThrow(
    new RegExp(`break Deployment "web" in prod.*${reason}`),
  );
});
