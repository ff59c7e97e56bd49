import { expect, test, vi } from "vitest";
import { evaluateKustomization } from "../../../server/src/builds/kustomize/evaluate";
import { outlineOf } from "../../../server/src/builds/kustomize/kustomization";
import { isKustomizationPath } from "../../../server/src/files/paths";
import { lazyResource } from "../../../server/src/files/manifest-file";
import { FileStore } from "../../../server/src/files/file-store";
import { Memo } from "../../../server/src/builds/reader";
import { hostOf } from "../../support/analysis";
import { mayFetch } from "../../tools/kustomize/compare";
import { BASE, COMPONENT, overlay, readerOf, readerOver, valueAt, WEB } from "./support";

const PROD = "/repo/prod/kustomization.yaml";

test("a kustomization goes by one of three names", () => {
  const names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
  expect([...names, "my-kustomization.yaml"].filter((name) => isKustomizationPath(`/repo/${name}`))).toEqual(names);
});

test("an outline names what is included and consumed, and nothing remote", () => {
  const files = readerOf({
    ...BASE,
    "prod/kustomization.yaml": `${COMPONENT}resources: [../base, a.yaml, https://example.com/b]\npatches: [{ path: c.yaml }]`,
  });
  expect(outlineOf(PROD, files)).toEqual({
    isComponent: true,
    includes: ["/repo/base/kustomization.yaml"],
    consumes: ["/repo/prod/a.yaml", "/repo/prod/c.yaml"],
  });
});

test("a build lists its files with their distance from the root", () => {
  expect(Object.fromEntries(overlay("patches: [{ path: patch.yaml }]", { "prod/patch.yaml": WEB }).files)).toEqual({
    [PROD]: 0,
    "/repo/prod/patch.yaml": 0,
    "/repo/base/kustomization.yaml": 1,
    "/repo/base/web.yaml": 1,
    "/repo/base/claim.yaml": 1,
  });
});

test("a kind that no rule reads is parsed only when its value is asked for", () => {
  const store = readerOf({
    "prod/kustomization.yaml": "resources: [map.yaml]\nnamePrefix: eu-\nnamespace: shop\ncommonLabels: { team: web }",
    "prod/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: map }",
  });
  const map = store.file("/repo/prod/map.yaml");
  const parse = vi.fn(() => map.resources[0].value);
  const watched = { source: map.source, unreadable: [], resources: [lazyResource("v1", "ConfigMap", parse)] };
  const files = {
    file: (path) => (path === map.source.path ? watched : store.file(path)),
    list: (path) => store.list(path),
  };
  const output = evaluateKustomization(PROD, readerOver(hostOf({}), files));
  expect(parse).not.toHaveBeenCalled();
  expect(valueAt(output, "ConfigMap", "metadata", "name").text).toBe("eu-map");
});

test("a base is evaluated once, until one of its files changes", () => {
  const texts = {
    ...BASE,
    "base/kustomization.yaml": "resources: [web.yaml]\nnamePrefix: eu-",
    "prod/kustomization.yaml": "resources: [../base]",
  };
  const host = { ...hostOf(texts), readFile: (path) => hostOf(texts).readFile(path) };
  const [files, memo] = [new FileStore(host), new Memo()];
  const run = (kept) => {
    const reader = readerOver(host, files, kept);
    return { result: valueAt(evaluateKustomization(PROD, reader), "Deployment"), reads: reader.reads };
  };
  const [first, second] = [run(memo), run(memo)];
  expect(second.result).toBe(first.result);
  expect(second.reads).toEqual(first.reads);

  texts["base/web.yaml"] = WEB.replace("replicas: 1", "replicas: 2");
  const { rest } = memo.split(files.refresh(["/repo/base/web.yaml"], () => true));
  expect(run(rest).result.get("spec", "replicas").integer).toBe(2);
});

test.each([
  ["resources: [../base]", false],
  ["commonAnnotations: { docs: https://example.com }", false],
  ["resources: [&remote https://example.com/a.yaml]", true],
  ["resources: [../remote]", true],
  ["patches: [{ path: https://example.com/a.yaml }]", true],
  ["configMapGenerator: [{ files: [key=https://example.com/a] }]", true],
  ["transformers: [plugin.yaml]", true],
])("the comparison knows whether kustomize might fetch for %s", (settings, expected) => {
  const files = readerOf({
    ...BASE,
    "prod/kustomization.yaml": settings,
    "prod/plugin.yaml": "apiVersion: builtin\nkind: PatchTransformer\npath: https://example.com/a.yaml",
    "remote/kustomization.yaml": "components: [git@example.com:shop/extra]",
  });
  expect(mayFetch(PROD, files)).toBe(expected);
});
