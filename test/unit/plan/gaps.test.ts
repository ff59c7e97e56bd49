import { describe, expect, test } from "vitest";
import { annotated, claim, inNamespace, object, withMetadata } from "../../support/objects";
import { cluster, data, folder, holds, kustomization, namespace, planBetween, release, SETTINGS, WEB } from "./support";

const shop = (objects, spec = {}) => ({ ...cluster([kustomization("shop", spec)]), ...folder(objects) });
const causesOf = (before, after) => planBetween(before, after).notCompared.map(({ cause }) => cause);

describe("a resource of an unknown kind", () => {
  const database = (storage = "5Gi", rest = {}, name = "main") =>
    object("db.example.com/v1", "Database", "billing", {
      spec: { instances: [{ name, volumeClaim: { storage, class: "disk" } }], ...rest },
    });
  const MARKED = annotated(database(), { "kustomize.toolkit.fluxcd.io/prune": "disabled" });

  test.each([
    ["is pruned", shop([database()]), shop([]), "unread"],
    ["goes with its owner", shop([database()]), { ...cluster([]), ...folder([database()]) }, "unread"],
    ["is marked, and leaves", shop([MARKED]), shop([]), ""],
    [
      "asks for no storage, and leaves",
      shop([object("db.example.com/v1", "User", "ann", { spec: { size: "2Gi" } })]),
      shop([]),
      "",
    ],
    ["moves to another file", shop([database()]), { ...shop([]), "apps/shop/db.yaml": [database()] }, ""],
    ["is added", shop([]), shop([database()]), ""],
    ["grows", shop([database()]), shop([database("9Gi")]), ""],
    ["shrinks", shop([database()]), shop([database("1Gi")]), "unread"],
    ["renames what has the storage", shop([database()]), shop([database("5Gi", {}, "first")]), "unread"],
    ["changes elsewhere", shop([database()]), shop([database("5Gi", { logLevel: "debug" })]), ""],
  ])("that %s", holds);
});

describe("a field", () => {
  const classed = (storageClassName) => shop([claim("data", { storageClassName })]);
  const elsewhere = (spec) => cluster([kustomization("vault", { path: "./elsewhere", ...spec })]);

  test.each([
    ["of an owner that is not modelled", shop([data()]), shop([data()], { transform: "x" }), "unread"],
    ["like that, where there is no storage", shop([SETTINGS]), shop([SETTINGS], { transform: "x" }), ""],
    ["of an owner that is harmless", shop([data()]), shop([data()], { interval: "1h", wait: true }), ""],
    ["like that, on an unread build", elsewhere({}), elsewhere({ interval: "1h", prune: false }), ""],
    ["that decides what an unread build gives", elsewhere({}), elsewhere({ namePrefix: "x-" }), "unread"],
    ["of a claim that becomes a placeholder", classed("disk"), classed("${CLASS}"), "unread"],
    ["that stays one", classed("${CLASS}"), { ...classed("${CLASS}"), "apps/shop/web.yaml": [WEB] }, ""],
  ])("%s", holds);
});

describe("an encrypted Secret", () => {
  const secret = (stringData, name = "shop") =>
    inNamespace(name, object("v1", "Secret", "hidden", { stringData, sops: { version: "3" } }));
  const CHART = { "charts/app/templates/claim.yaml": "{{/* kind: PersistentVolumeClaim */}}\n" };
  const fed = (text, reference = {}, chart = CHART) => ({
    ...chart,
    ...cluster([
      release("shop", [SETTINGS], { valuesFrom: [{ kind: "Secret", name: "hidden", ...reference }] }),
      secret({ "values.yaml": text }),
    ]),
  });
  const substituting = (variables) => ({
    ...cluster([
      kustomization("shop", {
        postBuild: { substituteFrom: [{ kind: "Secret", name: "hidden" }], substitute: { A: "a" } },
      }),
      secret(variables, "flux-system"),
    ]),
    ...folder([claim("data", { storageClassName: "${CLASS}" })]),
  });
  const PASSWORD = { targetPath: "auth.password" };

  test.each([
    ["of values is edited", fed("ENC[a]"), fed("ENC[b]"), "unread"],
    ["of values is edited, and the chart makes no claim", fed("ENC[a]", {}, {}), fed("ENC[b]", {}, {}), ""],
    ["gives a password that is edited", fed("ENC[a]", PASSWORD), fed("ENC[b]", PASSWORD), ""],
    ["gives values to a release that is deleted", fed("ENC[a]"), { ...CHART, ...cluster([]) }, "unread"],
    [
      "gives a claim's class, which is edited",
      substituting({ CLASS: "ENC[a]" }),
      substituting({ CLASS: "ENC[b]" }),
      "unread",
    ],
    [
      "gives a token, which is edited",
      substituting({ CLASS: "ENC[a]", TOKEN: "ENC[a]" }),
      substituting({ CLASS: "ENC[a]", TOKEN: "ENC[b]" }),
      "",
    ],
  ])("that %s", holds);
});

describe("a file that no build reads", () => {
  const edit = (name, before, after) =>
    causesOf({ ...shop([data()]), [name]: before }, { ...shop([data()]), [name]: after });

  test.each([
    [
      "deploy/values-prod.yaml",
      "persistence: { enabled: true }\n",
      "persistence: { enabled: false }\n",
      ["unread-file"],
    ],
    ["deploy/values-prod.yaml", "persistence: { enabled: true }\n", undefined, ["unread-file"]],
    ["deploy/values-prod.yaml", "persistence: { enabled: true }\n", "# Ours\npersistence:\n  enabled: true\n", []],
    ["deploy/values-prod.yaml", undefined, "persistence: { enabled: true }\n", []],
    ["shop/fleet.yaml", "helm: { releaseName: a }\n", "helm: { releaseName: b }\n", ["unread-file"]],
    ["mkdocs.yml", "site_name: a\n", "site_name: b\n", []],
  ])("%s: %j to %j", (name, before, after, causes) => expect(edit(name, before, after)).toEqual(causes));
});

test("a namespace whose contents are not in the manifests is not compared", () => {
  expect(causesOf(cluster([namespace("team"), SETTINGS]), cluster([SETTINGS]))).toEqual(["unknown-contents"]);
});

test("a local chart does not stand for a remote namesake of any version", () => {
  const remote = withMetadata(release("shop", []), {});
  remote.spec.chart.spec = { chart: "app", version: "*", sourceRef: { kind: "HelmRepository", name: "stable" } };
  expect(causesOf(cluster([remote]), cluster([]))).toEqual(["chart-not-fetched"]);
});

test("an unread release has changed with its library", () => {
  const files = (name) => ({
    ...cluster([release("shop", [])]),
    "charts/app/Chart.yaml":
      'name: app\ndependencies: [{ name: other, repository: "file://../other" }, { name: db, repository: "https://charts.example.com" }]\n',
    "charts/other/templates/_name.tpl": `{{ define "name" }}${name}{{ end }}`,
  });
  expect(causesOf(files("data"), files("files"))).toEqual(["chart-not-fetched"]);
});
