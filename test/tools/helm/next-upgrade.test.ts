import { describe, expect, test } from "vitest";
import { checkJson, claimcheck } from "../../support/command";
import { template, templated } from "../../support/objects";
import { planIn, repositoryWith } from "../../support/plans";
import { CHART_RULES, exampleChart } from "../../support/rules";
import { temporaryFolder } from "../../support/workspace";
import { chartYaml, findingsIn } from "./charts";

const rulesIn = (files) => checkJson(temporaryFolder(files)).findings.map(({ rule }) => rule);
const exampleOf = (id, isCorrected = false) =>
  exampleChart(
    CHART_RULES.find((rule) => rule.id === id),
    isCorrected,
  );

test.each(CHART_RULES)("the page of $id has a bad example that raises it alone, and a clean one", ({ id }) => {
  expect(rulesIn(exampleOf(id))).toEqual([id]);
  expect(rulesIn(exampleOf(id, true))).toEqual([]);
});

describe("a password", () => {
  const FAULT = ["credential-regenerated"];
  const KEPT = exampleOf("credential-regenerated", true);
  const secret = (metadata, password) => ({
    ...KEPT,
    "app/templates/secret.yaml": `apiVersion: v1\nkind: Secret\nmetadata: { name: db, ${metadata} }\nstringData:\n  password: ${password}\n`,
  });
  const argo = (spec = "") => ({
    "argo.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: db }
spec:
  source: { repoURL: "https://git.example.com/a.git", path: app }
  destination: { namespace: shop }
${spec}`,
  });

  test("that lookup keeps is made anew under Argo CD, unless that leaves the Secret alone", () => {
    expect(rulesIn({ ...KEPT, ...argo() })).toEqual(FAULT);
    const ignoring = `  ignoreDifferences: [{ kind: Secret, jsonPointers: [/data] }]
  syncPolicy: { syncOptions: [RespectIgnoreDifferences=true] }`;
    expect(rulesIn({ ...KEPT, ...argo(ignoring) })).toEqual([]);
  });

  test("may be kept by a lookup of what the chart does not make", () => {
    const password =
      '{{ (lookup "v1" "Secret" .Release.Namespace (printf "%s-db" "old")).data | default (randAlphaNum 9) }}';
    expect(rulesIn(secret("", password))).toEqual([]);
    const unused = '{{ $_ := lookup "v1" "Secret" .Release.Namespace "db" }}{{ randAlphaNum 9 }}';
    expect(rulesIn(secret("", unused))).toEqual(FAULT);
  });

  test("stays where the release gives it, or its hook runs only at install", () => {
    expect(
      rulesIn({ ...secret("", "{{ .Values.password | default (randAlphaNum 9) }}"), "app/values.yaml": "password: x" }),
    ).toEqual([]);
    expect(rulesIn(secret("annotations: { helm.sh/hook: pre-install }", "{{ randAlphaNum 9 }}"))).toEqual([]);
  });

  test("is never printed", () => {
    const root = temporaryFolder(secret("", "hunter2{{ randAlphaNum 9 }}"));
    for (const format of ["json", "sarif"])
      expect(claimcheck(root, ["check", "--format", format]).stdout).not.toMatch(/hunter2\w/);
  });
});

describe("a claim's name", () => {
  const withName = (action, edit = (text) => text) => {
    const files = exampleOf("claim-name-unstable");
    return {
      ...files,
      "app/templates/web.yaml": edit(files["app/templates/web.yaml"].replaceAll("{{ .Release.Revision }}", action)),
    };
  };

  test.each(['{{ now | date "2006" }}', "{{ 8 | randAlpha | lower }}", "{{ uuidv4 }}"])(
    "with %s is unstable",
    (action) => {
      const files = withName("{{ $end }}", (text) => action.replace("{{", "{{ $end :=") + "\n" + text);
      expect(rulesIn(files)).toEqual(["claim-name-unstable"]);
    },
  );

  test("the time in a claim template is refused at each upgrade, whenever the plan runs", () => {
    const set = template(templated("db", { data: {} })).replace(
      "name: data\n      spec",
      'name: data\n        labels: { at: "{{ now | unixEpoch }}" }\n      spec',
    );
    const files = { "app/Chart.yaml": chartYaml("app"), "app/templates/db.yaml": set };
    expect(rulesIn(files)).toEqual(["claim-template-version-label"]);
    expect(planIn(repositoryWith(files, { "app/values.yaml": "unused: 1\n" })).stdout).toContain('at was "981173106-');
  });

  test("may vary for a Job", () => {
    const asJob = (text) =>
      text
        .replace("apps/v1\nkind: Deployment", "batch/v1\nkind: Job")
        .replace("      containers:", "      restartPolicy: Never\n$&");
    expect(rulesIn(withName("{{ .Release.Revision }}", asJob))).toEqual([]);
  });

  test("gives the same plan on every run, which fails any change to the release", () => {
    const files = withName("{{ $end }}", (text) => `{{ $end := randAlpha 8 | lower }}\n${text}`);
    const plans = [1, 2].map(() => planIn(repositoryWith(files, { "app/values.yaml": "unused: 1\n" })));
    expect(plans[0]).toMatchObject({ status: 1, stdout: expect.stringContaining("files-xxxxxxxx-") });
    expect(plans[1].stdout).toBe(plans[0].stdout);
  });
});

describe("storage in the values", () => {
  const CHART = exampleOf("storage-value-ignored", true);
  const SIZE = "{ size: 3Gi }";
  const withValues = (values) => ({ ...CHART, "app/values-prod.yaml": values });

  test("is reported on its key", () => {
    expect(findingsIn(temporaryFolder(withValues(`persistence: ${SIZE}\n`)))).toEqual([
      `storage-value-ignored @ app/values-prod.yaml: persistence: ${SIZE}`,
    ]);
  });

  test("counts in a chart that wraps another", () => {
    const inner = Object.entries(CHART).filter(([path]) => !path.includes("prod"));
    const files = {
      ...Object.fromEntries(inner.map(([path, text]) => [`outer/charts/${path}`, text])),
      "outer/Chart.yaml": chartYaml("outer", "dependencies: [{ name: app, version: 1.0.0 }]\n"),
      "outer/values.yaml": `app:\n  persistence: ${SIZE}\n`,
    };
    expect(rulesIn(files)).toEqual(["storage-value-ignored"]);
  });

  test("is quiet where it is switched off, is read for something else, or the workload has a claim", () => {
    const encoded =
      "apiVersion: v1\nkind: Secret\nmetadata: { name: s }\ndata: { a: {{ toJson .Values.storage | b64enc }} }\n";
    expect(rulesIn(withValues("storage: { type: s3, maxUploadSize: 50Mi }\n"))).toEqual([]);
    expect(rulesIn(withValues("persistence: { enabled: false, size: 3Gi }\n"))).toEqual([]);
    expect(rulesIn({ ...withValues(`storage: ${SIZE}\n`), "app/templates/secret.yaml": encoded })).toEqual([]);
    expect(rulesIn(withValues(`${CHART["app/values-prod.yaml"]}persistence: ${SIZE}\n`))).toEqual([]);
  });
});

test("a chart under no known name may mount its claim by the name that its usual release gives", () => {
  const files = exampleOf("null-storage-class", true);
  const text = files["app/templates/web.yaml"];
  const [web, claim] = text.split("---\n");
  const mounting = (name, claimName) =>
    web.replaceAll("web", name).replace("claimName: data", `claimName: ${claimName}`);
  const chart = (claimName) => ({
    ...files,
    "app/templates/web.yaml": [
      mounting("a", "{{ .Release.Name }}-data"),
      mounting("b", claimName),
      claim.replace("name: data", "name: {{ .Release.Name }}-data").replace("Once", "Many"),
    ].join("---\n"),
  });
  expect(rulesIn(chart("app-data"))).toEqual([]);
  expect(rulesIn(chart("app-other"))).toEqual(["claim-not-found"]);
});
