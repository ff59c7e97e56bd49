import { describe, expect, test } from "vitest";
import { CLAIM_NAME, COMPONENT, overlay, place, valueAt, writers } from "./support";

const patchOf = (spec) => `apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\nspec: ${spec}\n`;
const inline = (patch) => `patches:\n- target: { kind: Deployment }\n  patch: |\n${patch.replace(/^/gm, "    ")}`;
const replicasIn = (output) => valueAt(output, "Deployment", "spec", "replicas");

describe("a value that an overlay sets leads to the overlay, then to the base", () => {
  test.each([
    ["replicas", "replicas: [{ name: web, count: 3 }]", "prod/kustomization.yaml:2 3"],
    ["a patch in a file", "patches: [{ path: patch.yaml }]", "prod/patch.yaml:4 3"],
    ["a legacy patch", "patchesStrategicMerge: [patch.yaml]", "prod/patch.yaml:4 3"],
    ["an inline patch", inline(patchOf("{ replicas: 3 }")), "prod/kustomization.yaml:8 3"],
    ["a JSON patch", inline("- op: replace\n  path: /spec/replicas\n  value: 3"), "prod/kustomization.yaml:7 3"],
    ["a component", "components: [../scaled]", "scaled/kustomization.yaml:3 3"],
  ])("%s", (_, settings, writer) => {
    const replicas = replicasIn(
      overlay(settings, {
        "prod/patch.yaml": patchOf("{ replicas: 3 }"),
        "scaled/kustomization.yaml": `${COMPONENT}replicas: [{ name: web, count: 3 }]`,
      }),
    );
    expect(replicas.integer).toBe(3);
    expect(writers(replicas)).toEqual([writer, "base/web.yaml:6 1"]);
    expect(replicas.origin.indirect).toBeFalsy();
  });
});

test("every writer is kept, the last first", () => {
  const output = overlay("replicas: [{ name: web, count: 3 }]\npatches: [{ path: patch.yaml }]", {
    "prod/patch.yaml": patchOf("{ replicas: 2 }"),
  });
  expect(writers(replicasIn(output))).toEqual([
    "prod/kustomization.yaml:2 3",
    "prod/patch.yaml:4 2",
    "base/web.yaml:6 1",
  ]);
});

test("a value beside a patched one still leads to the base alone", () => {
  const output = overlay(inline(patchOf("{ replicas: 3 }")));
  expect(writers(valueAt(output, "Deployment", ...CLAIM_NAME))).toEqual(["base/web.yaml:12 data"]);
});

test("a name with a prefix and a suffix, and a reference to it, keep the text as written", () => {
  const output = overlay("namePrefix: eu-\nnameSuffix: -v2");
  const name = valueAt(output, "PersistentVolumeClaim", "metadata", "name");
  const reference = valueAt(output, "Deployment", ...CLAIM_NAME);
  for (const value of [name, reference]) expect(value).toMatchObject({ value: "eu-data-v2", written: "data" });
  expect([name, reference].map(writers)).toEqual([["base/claim.yaml:4 data"], ["base/web.yaml:12 data"]]);
});

test("a namespace and a label lead to their settings, and the mapping made for the label is indirect", () => {
  const metadata = valueAt(overlay("namespace: shop\ncommonLabels: { team: web }"), "Deployment", "metadata");
  expect(writers(metadata.get("namespace"))).toEqual(["prod/kustomization.yaml:2 shop"]);
  expect(writers(metadata.get("labels", "team"))).toEqual(["prod/kustomization.yaml:3 web"]);
  expect(metadata.get("labels").origin.indirect).toBe(true);
});

test.each([
  ["null", patchOf("{ strategy: null }"), "prod/kustomization.yaml:8 null"],
  ["$patch: delete", patchOf("{ strategy: { $patch: delete } }"), "prod/kustomization.yaml:8 { $patch: delete }"],
  [
    "remove",
    "- { op: remove, path: /spec/strategy }",
    "prod/kustomization.yaml:5 { op: remove, path: /spec/strategy }",
  ],
])("a key deleted by %s remembers where", (_, patch, deleter) => {
  const spec = valueAt(overlay(inline(patch)), "Deployment", "spec");
  expect(spec.get("strategy")).toBeUndefined();
  expect(place(spec.deleted.get("strategy"))).toBe(deleter);
});

describe("a replacement", () => {
  const replacement = `replacements:
- source: { kind: ConfigMap, fieldPath: data.class }
  targets: [{ select: { kind: PersistentVolumeClaim }, fieldPaths: [spec.storageClassName] }]`;
  const classIn = (output) => valueAt(output, "PersistentVolumeClaim", "spec", "storageClassName");

  test("leads to its source", () => {
    const output = overlay(`bases: [map.yaml]\n${replacement}`, {
      "prod/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: map }\ndata: { class: slow }",
    });
    expect(writers(classIn(output))).toEqual(["prod/map.yaml:4 slow", "base/claim.yaml:6 fast"]);
  });

  test("is indirect when its source is a literal", () => {
    const value = classIn(overlay(`configMapGenerator: [{ name: map, literals: [class=slow] }]\n${replacement}`));
    expect(value).toMatchObject({ value: "slow", origin: { indirect: true } });
  });
});

test("an object lists each kind by which it was picked", () => {
  const { resources } = overlay(inline(patchOf("{ replicas: 3 }")));
  expect(resources.map(({ selectedBy }) => selectedBy.map(({ origin }) => place(origin)))).toEqual([
    ["prod/kustomization.yaml:3 Deployment", "prod/kustomization.yaml:6 Deployment"],
    [],
  ]);
});
