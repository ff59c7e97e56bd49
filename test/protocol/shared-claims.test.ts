import { describe, expect, test } from "vitest";
import { helmRelease } from "../support/chart-repositories";
import { startIndexed } from "../support/editor";
import * as k from "../support/objects";
import { COMPONENT, FROM_VARIABLES } from "../support/shared-claims";
import { yamlOf } from "../support/workspace";

async function places(editor, method, name, needle) {
  const locations = await editor.ask(method, name, needle, { context: { includeDeclaration: true } });
  return locations.map((location) => editor.show(location)).sort();
}

async function lensOf(editor, name) {
  const [lens] = await editor.request("textDocument/codeLens", { textDocument: { uri: editor.uri(name) } });
  return lens.command.title;
}

async function renamed(editor, name, needle) {
  const { documentChanges, changeAnnotations = {} } = await editor.ask("rename", name, needle, { newName: "fresh" });
  const files = documentChanges.map(({ textDocument }) => textDocument.uri.slice(editor.uri("").length + 1)).sort();
  return {
    files,
    caution: Object.values(changeAnnotations)
      .map(({ label }) => label)
      .join(),
  };
}

describe("where patches name a component's claim for each app,", () => {
  test("references are the uses of one claim, and the line that names it", async () => {
    const editor = await startIndexed(COMPONENT);
    for (const [name, needle] of [
      ["shop/web.yaml", "claimName: shop-data"],
      ["tools/web.yaml", "claimName: shop-data"],
      ["shop/kustomization.yaml", "value: shop-data"],
    ]) {
      expect(await places(editor, "references", name, needle)).toEqual([
        "shop/kustomization.yaml: value: shop-data",
        "shop/web.yaml: claimName: shop-data",
        "tools/web.yaml: claimName: shop-data",
      ]);
    }
    expect(await places(editor, "definition", "shop/web.yaml", "claimName")).toEqual(["disk/claim.yaml: name: app"]);
  });

  test("the component's own line stands for them all, and its lens counts workloads", async () => {
    const editor = await startIndexed(COMPONENT);
    expect(await places(editor, "references", "disk/claim.yaml", "name: app")).toEqual([
      "disk/claim.yaml: name: app",
      "shop/web.yaml: claimName: shop-data",
      "tools/web.yaml: claimName: shop-data",
      "tools/web.yaml: claimName: wiki-data",
      "wiki/web.yaml: claimName: wiki-data",
    ]);
    expect(await lensOf(editor, "disk/claim.yaml")).toBe("makes 2 claims, mounted by 3 workloads");
  });

  test("a rename warns only of the claims that get a new name", async () => {
    const editor = await startIndexed(COMPONENT);
    expect(await renamed(editor, "disk/claim.yaml", "name: app")).toEqual({
      files: ["disk/claim.yaml", "shop/kustomization.yaml", "wiki/kustomization.yaml"],
      caution: "",
    });
    expect(await renamed(editor, "shop/web.yaml", "claimName: shop-data")).toEqual({
      files: ["shop/kustomization.yaml", "shop/web.yaml", "tools/web.yaml"],
      caution: expect.stringContaining("a new, empty one"),
    });
  });

  test("two apps that choose one name still have a claim each", async () => {
    const own = Object.entries(COMPONENT).filter(([name]) => !name.startsWith("tools"));
    const alike = own.map(([name, text]) => [
      name,
      text.replace(/\w+-data/g, "data").replace("namespace: home", `namespace: ${name.slice(0, 4)}`),
    ]);
    const editor = await startIndexed(Object.fromEntries(alike));
    expect(await places(editor, "references", "wiki/web.yaml", "claimName: data")).toEqual([
      "wiki/kustomization.yaml: value: data",
      "wiki/web.yaml: claimName: data",
    ]);
    const { files } = await renamed(editor, "wiki/web.yaml", "claimName: data");
    expect(files).toEqual(["wiki/kustomization.yaml", "wiki/web.yaml"]);
  });
});

describe("where a Flux variable names it,", () => {
  test("each use leads to the others and to the variable", async () => {
    const editor = await startIndexed(FROM_VARIABLES);
    for (const [name, needle] of [
      ["flux/shop.yaml", "APP: shop"],
      ["shop/web.yaml", "claimName"],
      ["shop/release.yaml", "existingClaim"],
    ]) {
      expect(await places(editor, "references", name, needle), name).toEqual([
        "flux/shop.yaml: APP: shop",
        'shop/release.yaml: values: { existingClaim: "{{ .Release.Name }}" }',
        "shop/web.yaml: claimName: ${APP}",
      ]);
    }
    expect(await lensOf(editor, "disk/claim.yaml")).toMatch(/^makes 2 claims, mounted by 2 workloads/);
  });

  test("a placeholder is not renamed", async () => {
    const editor = await startIndexed(FROM_VARIABLES);
    for (const [name, needle] of [
      ["disk/claim.yaml", "${APP"],
      ["shop/web.yaml", "claimName"],
      ["shop/release.yaml", "existingClaim"],
    ]) {
      await expect(editor.ask("prepareRename", name, needle), name).rejects.toThrow("filled in by a template");
    }
  });
});

describe("a name in a release whose chart is not fetched, or in a VolumeSnapshot,", () => {
  const values = "{ persistence: { existingClaim: photos, storageClass: fast, size: photos } }";
  const files = {
    "app/release.yaml": helmRelease("notes", "https://charts.example.com", "notes", "1.0.0", values),
    "app/claim.yaml": yamlOf(k.claim("photos")),
    "app/snapshot.yaml":
      "apiVersion: snapshot.storage.k8s.io/v1\nkind: VolumeSnapshot\nmetadata: {name: nightly}\n" +
      "spec:\n  source:\n    persistentVolumeClaimName: photos\n",
    "other/claim.yaml": yamlOf(k.claim("photos")),
    "class.yaml": yamlOf(k.storageClass("fast", "ebs.csi.aws.com")),
  };

  test.each([
    ["plain files", files],
    ["a build", { ...files, "app/kustomization.yaml": "resources: [release.yaml, claim.yaml, snapshot.yaml]" }],
  ])("has a definition, a hover and references in %s", async (_, workspace) => {
    const editor = await startIndexed(workspace);
    for (const [name, needle, target, title] of [
      ["app/release.yaml", "existingClaim: photos", "app/claim.yaml: name: photos", 'claim "photos"'],
      ["app/release.yaml", "storageClass: fast", "class.yaml: name: fast", '"fast"'],
      ["app/snapshot.yaml", "ClaimName: photos", "app/claim.yaml: name: photos", 'claim "photos"'],
    ]) {
      expect(await places(editor, "definition", name, needle)).toEqual([target]);
      expect((await editor.ask("hover", name, needle)).contents.value).toContain(title);
    }
    expect(await places(editor, "references", "app/claim.yaml", "name: photos")).toEqual([
      "app/claim.yaml: name: photos",
      `app/release.yaml: values: ${values}`,
      "app/snapshot.yaml: persistentVolumeClaimName: photos",
    ]);
    expect(await places(editor, "references", "other/claim.yaml", "name: photos")).toHaveLength(1);
    expect(await editor.ask("hover", "app/release.yaml", "size: photos")).toBeNull();
  });

  test("can be renamed from there", async () => {
    const editor = await startIndexed(files);
    const { files: edited } = await renamed(editor, "app/release.yaml", "existingClaim: photos");
    expect(edited).toEqual(["app/claim.yaml", "app/release.yaml", "app/snapshot.yaml"]);
  });
});
