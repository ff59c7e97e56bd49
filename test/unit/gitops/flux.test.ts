import { describe, expect, test } from "vitest";
import { CLAIM, COMPONENT, namesIn, skippedIn, valueAt, WEB, writers } from "../kustomize/support";
import { deploy } from "./support";

const flux = (spec, texts) => deploy("kustomize.toolkit.fluxcd.io/v1", "Kustomization", spec, texts);

describe("path", () => {
  test("builds the folder's kustomization", () => {
    const { folders, output } = flux("path: ./base/");
    expect(folders).toEqual(["/repo/base"]);
    expect(namesIn(output)).toEqual(["web", "data"]);
  });

  test("without one, takes every YAML file below and builds the kustomizations among them", () => {
    const { output } = flux("path: apps", {
      "apps/a/b/claim.yml": CLAIM,
      "apps/web/kustomization.yaml": "resources: [web.yaml]\nnamePrefix: eu-",
      "apps/web/web.yaml": WEB,
      "apps/web/unused.yaml": WEB,
    });
    expect(namesIn(output)).toEqual(["data", "eu-web"]);
  });

  test.each([
    ["./gone", `builds "./gone", which is not in this repository`],
    ["../repo/base", `builds "../repo/base", which is not in this repository`],
    ["./${CLUSTER}", "has a path that is not known"],
    ["./", "builds the root of a source that may be another repository"],
  ])("%s is skipped", (path, reason) => {
    const result = flux(`path: ${path}`);
    expect(result.folders).toEqual([]);
    expect(skippedIn(result)).toEqual([`cluster/shop.yaml:5 Kustomization "shop" ${reason}`]);
  });
});

test("targetNamespace wins over the kustomization's", () => {
  const { output } = flux("path: base\ntargetNamespace: shop", {
    "base/kustomization.yaml": "resources: [web.yaml]\nnamespace: other",
  });
  expect(writers(valueAt(output, "Deployment", "metadata", "namespace"))).toEqual(["cluster/shop.yaml:6 shop"]);
});

test("components are relative to the path, and a missing one is skipped unless it may be missing", () => {
  const texts = { "extra/kustomization.yaml": `${COMPONENT}namePrefix: eu-` };
  const spec = "path: base\ncomponents: [../extra, ../gone]";
  expect(skippedIn(flux(spec, texts).output)).toEqual([`cluster/shop.yaml:6 "../gone" is missing or cannot be read`]);
  const { output } = flux(`${spec}\nignoreMissingComponents: true`, texts);
  expect(namesIn(output)).toEqual(["eu-web", "eu-data"]);
  expect(output.skipped).toEqual([]);
});

test("a patch leads to the Flux object", () => {
  const { output } = flux(`path: base
patches:
- target: { kind: Deployment }
  patch: |
    - { op: replace, path: /spec/replicas, value: 3 }`);
  expect(writers(valueAt(output, "Deployment", "spec", "replicas"))).toEqual([
    "cluster/shop.yaml:9 3",
    "base/web.yaml:6 1",
  ]);
});

test("commonMetadata stays out of selectors", () => {
  const { output } = flux("path: base\ncommonMetadata: { labels: { team: web } }");
  expect(valueAt(output, "Deployment", "metadata", "labels", "team").text).toBe("web");
  expect(valueAt(output, "Deployment", "spec", "selector")).toBeUndefined();
});

describe("postBuild", () => {
  const VARIABLES = `substitute: { COUNT: "3", EMPTY: "", APP: "Red-a.b/red-c" }`;
  const substituted = (text, postBuild = VARIABLES, web = WEB) => {
    const texts = { "base/web.yaml": web.replace("replicas: 1", () => `replicas: ${text}`) };
    return valueAt(flux(`path: base\npostBuild: { ${postBuild} }`, texts).output, "Deployment", "spec", "replicas");
  };

  test.each([
    ["${COUNT}", 3],
    ['"${COUNT}"', 3],
    ["${COUNT:=2}", 3],
    ["${UNSET:=2}", 2],
    ["${UNSET:-2}", 2],
    ["${EMPTY:=2}", 2],
    ["${UNSET:=${COUNT}}", 3],
    ["${COUNT}Gi", "3Gi"],
    ["$${COUNT}", "${COUNT}"],
    ["${UNSET:+2}", 2],
    ["${APP,,}", "red-a.b/red-c"],
    ["${APP,}", "red-a.b/red-c"],
    ["${APP^^}", "RED-A.B/RED-C"],
    ["${#APP}", 13],
    ["${APP:4}", "a.b/red-c"],
    ["${APP:0:${COUNT}}", "Red"],
    ["${APP#*-}", "a.b/red-c"],
    ["${APP##*-}", "c"],
    ["${APP%-*}", "Red-a.b/red"],
    ["${APP%%-*}", "Red"],
    ["${APP/ed/}", "R-a.b/red-c"],
    ["${APP//ed/x}", "Rx-a.b/rx-c"],
    ["${APP/#ed/x}", "Red-a.b/red-c"],
    ["${APP/%c/x}", "Red-a.b/red-x"],
    ["${APP//\\//-}", "Red-a.b-red-c"],
  ])("%s becomes %j", (text, expected) => {
    expect(substituted(text).toJSON()).toBe(expected);
  });

  test("a whole value leads to its variable, and any other is indirect", () => {
    expect(writers(substituted("${COUNT}"))).toEqual([`cluster/shop.yaml:6 "3"`, "base/web.yaml:6 ${COUNT}"]);
    for (const text of ["${UNSET:=2}", "1${COUNT}"]) expect(substituted(text).origin.indirect).toBe(true);
  });

  test.each([
    ["a variable without a value", "${UNSET}", VARIABLES],
    ["a function of a variable without a value", "${UNSET/3/4}", VARIABLES],
    ["a function that Flux cannot parse", "${COUNT/3}", VARIABLES],
    ["a default that the cluster may override", "${UNSET:=2}", `${VARIABLES}, substituteFrom: [{ name: vars }]`],
    ["a default where nothing is substituted", "${UNSET:=2}", ""],
  ])("%s is unknown", (_, text, postBuild) => {
    expect(substituted(text, postBuild).isUnknown).toBe(true);
  });

  test("an object can opt out", () => {
    const web = WEB.replace("web", "web\n  annotations: { kustomize.toolkit.fluxcd.io/substitute: disabled }");
    expect(substituted("${COUNT}", VARIABLES, web).text).toBe("${COUNT}");
  });
});

describe("the source", () => {
  const git = (name, url, rest = "") =>
    `apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: { name: ${name} }\nspec: { url: "${url}"${rest} }`;
  const from = (texts, path = "base") => flux(`path: ${path}\nsourceRef: { kind: GitRepository, name: src }`, texts);
  const remote = { ".git/config": '[remote "origin"]\n\turl = git@example.com:fork/platform.git\n' };
  const bootstrap = { "boot.yaml": git("flux-system", "ssh://git@example.com/shop/platform") };

  test.each([
    ["platform", "git's remote", remote, ["/repo/base"]],
    ["podinfo", "git's remote", remote, []],
    ["platform.git", "the bootstrapped source", bootstrap, ["/repo/base"]],
    ["podinfo", "the bootstrapped source", bootstrap, []],
  ])("%s is held against %s", (name, _, texts, folders) => {
    const result = from({ ...texts, "src.yaml": git("src", `https://example.com/shop/${name}`) });
    expect(result.folders).toEqual(folders);
    expect(result.skipped.map(({ cause }) => cause)).toEqual(folders.length > 0 ? [] : ["other-repository"]);
  });

  test.each([
    [{ ".sourceignore": "claim.yaml" }, ["web"]],
    [{ ".sourceignore": "*.yaml", "apps/.sourceignore": "!claim.yaml" }, ["data"]],
    [{ "src.yaml": git("src", "https://example.com/a", ', ignore: "/apps/web.yaml"') }, ["data"]],
  ])("%j keeps files from Flux", (texts, names) => {
    expect(namesIn(from({ "apps/claim.yaml": CLAIM, "apps/web.yaml": WEB, ...texts }, "apps").output)).toEqual(names);
  });
});

test("substituteFrom reads the ConfigMaps of the repository, in order and under substitute", () => {
  const map = (name, data) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\ndata: { ${data} }\n---\n`;
  const { output } = flux(
    "path: base\npostBuild: { substituteFrom: [{ kind: ConfigMap, name: a }, { kind: ConfigMap, name: b }], substitute: { C: own } }",
    {
      "vars.yaml": map("a", "A: first, B: first, C: first") + map("b", "B: second"),
      "base/claim.yaml": CLAIM.replace("fast", "${A}-${B}-${C}-${D:=default}"),
    },
  );
  expect(valueAt(output, "PersistentVolumeClaim", "spec", "storageClassName").text).toBe("first-second-own-default");
});
