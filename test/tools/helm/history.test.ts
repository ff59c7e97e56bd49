import { expect, test } from "vitest";
import { checkJson, claimcheck, commitAll } from "../../support/command";
import { templated } from "../../support/objects";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";
import { chart, chartYaml, DEFAULTS, findingsIn, read, releases } from "./charts";

const SINCE = ["--since", "HEAD"];
const SHRUNK = ["values.yaml", "1Gi", "1Mi"];

function changed(before, after) {
  const root = temporaryFolder(before);
  commitAll(root);
  writeFiles(root, after);
  return root;
}

test("a change that the API server will refuse sits on its value, and can be restored", () => {
  const root = changed(chart("app"), chart("app", SHRUNK));
  expect(findingsIn(root, SINCE)).toEqual(["immutable-field @ app/values.yaml: size: 1Mi"]);
  claimcheck(root, ["fix", "--apply", "restore-value", ...SINCE]);
  expect(read(root, "app/values.yaml")).toBe(DEFAULTS);
});

test("a claim that the values switch off is dropped", () => {
  const root = changed(
    { ...chart("app"), ...releases({ "prod.yaml": "" }) },
    { "prod.yaml": "persistence: { enabled: false }", "app/templates/new.yaml": '{{ include "added" . }}' },
  );
  writeFiles(root, { "app/templates/_added.tpl": '{{ define "added" }}{{ end }}' });
  expect(checkJson(root, SINCE).findings).toMatchObject([
    { rule: "claim-dropped", message: expect.stringContaining("(In build app with prod.yaml.)") },
  ]);
});

test("a name that is spelled out may be the one that was derived", () => {
  const kept = [
    "templates/claim.yaml",
    "  namespace:",
    "  annotations: { helm.sh/resource-policy: keep }\n  namespace:",
  ];
  const root = changed(
    chart("app", kept),
    chart("app", kept, ["values.yaml", 'existingClaim: ""', "existingClaim: shop-app"]),
  );
  expect(findingsIn(root, SINCE)).toEqual(["claim-not-found @ app/values.yaml: existingClaim: shop-app"]);
});

test("a claim that gives way to existingClaim is dropped, unless Helm is told to keep it", () => {
  const root = changed(chart("app"), chart("app", ["values.yaml", 'existingClaim: ""', "existingClaim: shop-app"]));
  expect(findingsIn(root, SINCE)).toContain("claim-dropped @ app/values.yaml: existingClaim: shop-app");
});

test("a chart is compared across a change of its dependencies, unless one copy stands in for two versions", () => {
  const needing = (version) => ({
    "top/Chart.yaml": chartYaml(
      "top",
      `dependencies: [{ name: app, version: "${version}", repository: "https://example.com" }]`,
    ),
  });
  const vendored = changed(
    { ...needing("1.0.0"), ...chart("top/charts/app") },
    { ...needing("1.x"), ...chart("top/charts/app", SHRUNK) },
  );
  expect(findingsIn(vendored, SINCE)).toEqual(["immutable-field @ top/charts/app/values.yaml: size: 1Mi"]);

  const standIn = { ...chart("vendor/app"), ".claimcheck.yaml": "charts: [{ name: app, path: vendor/app }]" };
  expect(checkJson(changed({ ...needing("1.0.0"), ...standIn }, needing("2.0.0")), SINCE).skipped).toMatchObject([
    { file: "top/Chart.yaml", cause: "not-compared", reason: expect.stringContaining("from 1.0.0 to 2.0.0") },
  ]);
});

test("the claim of a chart that fails to render is not taken to be gone", () => {
  const pod = `apiVersion: v1
kind: Pod
metadata: { name: backup }
spec:
  containers: [{ name: backup, image: backup }]
  volumes: [{ name: data, persistentVolumeClaim: { claimName: data } }]
`;
  const named = chart("app", ["values.yaml", "affinity:", "fullnameOverride: data\naffinity:"]);
  const root = changed({ ...named, "pod.yaml": pod }, { "app/templates/hpa.yaml": "{{ if" });
  expect(checkJson(root, SINCE).findings.map(({ rule }) => rule)).toEqual(["claim-not-found"]);
});

test("defaults that no entry installs may change", () => {
  const pinned = releases({ "prod.yaml": "persistence: { size: 1Gi }" });
  expect(findingsIn(changed({ ...chart("app"), ...pinned }, chart("app", SHRUNK)), SINCE)).toEqual([]);
});

test("a new fullnameOverride drops the claim, unless it may spell out the derived name", () => {
  const named = (name) => chart("app", ["values.yaml", "affinity:", `fullnameOverride: ${name}\naffinity:`]);
  expect(checkJson(changed(named("old"), named("new")), SINCE).findings).toMatchObject([{ rule: "claim-dropped" }]);
  expect(checkJson(changed(chart("app"), named("shop-app")), SINCE)).toMatchObject({
    findings: [],
    skipped: [{ cause: "not-compared" }],
  });
});

test("a StatefulSet does not lose its templates to a name that may be the derived one", () => {
  const set = (name) => ({
    "app/Chart.yaml": chartYaml("app"),
    "app/templates/db.yaml": yamlOf(templated("NAME", { data: {} })).replaceAll("NAME", name),
  });
  expect(checkJson(changed(set("{{ .Release.Name }}-db"), set("shop-db")), SINCE)).toMatchObject({
    findings: [],
    skipped: [{ cause: "not-compared" }],
  });
  expect(checkJson(changed(set("old-db"), set("shop-db")), SINCE).findings).toMatchObject([{ rule: "claim-dropped" }]);
});
