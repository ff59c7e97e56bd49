import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkJson, claimcheck, commitAll, git } from "../../support/command";
import { startIndexed } from "../../support/editor";
import { temporaryFolder, writeFiles } from "../../support/workspace";

const PRIVATE = "not-for-the-log";
const REFUSAL = "it leads outside the repository, and is not read";

const claim = (name) => `apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: ${name} }
spec: { accessModes: [${name}], resources: { requests: { storage: 1Gi } } }
`;
const chartYaml = (name, more = "") => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;
const chart = (template, more) => ({ "app/Chart.yaml": chartYaml("app", more), "app/templates/a.yaml": template });
const PRINTS_VALUES = chart("{{ fail (toJson .Values) }}");
const PRINTS_FILE = chart('{{ fail (.Files.Get "note") }}');
const release = (spec) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: app, namespace: shop }
spec: { ${spec} }
`;
const OWN_CHART = "chart: { spec: { chart: ./app, sourceRef: { kind: GitRepository, name: flux-system } } }";
const REMOTE = release("chart: { spec: { chart: private, sourceRef: { kind: HelmRepository, name: charts } } }");

/** A repository, beside a folder whose every file would show in the output if it were read. */
function besidePrivateFiles(files, links = {}) {
  const top = temporaryFolder({
    "private/values.yaml": `token: ${PRIVATE}\n`,
    "private/claim.yaml": claim(PRIVATE),
    "private/kustomization.yaml": "resources: [claim.yaml]\n",
    "private/chart/Chart.yaml": chartYaml("private"),
    "private/chart/templates/a.yaml": `{{ fail "${PRIVATE}" }}`,
  });
  const root = join(top, "repo");
  mkdirSync(root);
  git(root, "init", "--quiet");
  for (const [name, text] of Object.entries(files)) writeFiles(root, { [name]: text.replace("TOP", top) });
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    symlinkSync(join(top, target), join(root, name));
  }
  return root;
}

const WAYS_OUT = {
  "a linked manifest": [{}, { "claim.yaml": "private/claim.yaml" }],
  "a resource above": [{ "kustomization.yaml": "resources: [../private/claim.yaml]" }],
  "an absolute base": [{ "kustomization.yaml": "resources: [TOP/private]" }],
  "a linked base": [{ "kustomization.yaml": "resources: [base]" }, { base: "private" }],
  "a linked file of a chart": [PRINTS_FILE, { "app/note": "private/values.yaml" }],
  "linked templates": [{ "app/Chart.yaml": chartYaml("app") }, { "app/templates": "private/chart/templates" }],
  "a linked subchart": [chart(""), { "app/charts/private": "private/chart" }],
  "a file:// dependency": [chart("", "dependencies: [{ name: private, repository: file://../../private/chart }]")],
  "helm: values": [
    { ...PRINTS_VALUES, ".claimcheck.yaml": "helm: [{ chart: app, values: [../private/values.yaml] }]" },
  ],
  "a stand-in": [{ "a.yaml": REMOTE, ".claimcheck.yaml": "charts: [{ name: private, path: ../private/chart }]" }],
  "Argo CD's valueFiles": [
    {
      ...PRINTS_VALUES,
      "a.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: app }
spec: { source: { path: app, helm: { valueFiles: [../../private/values.yaml] } } }`,
    },
  ],
  "a configMapGenerator": [
    {
      ...PRINTS_VALUES,
      "k/a.yaml": release(`${OWN_CHART}, valuesFrom: [{ kind: ConfigMap, name: v }]`),
      "k/kustomization.yaml":
        "namespace: shop\nresources: [a.yaml]\nconfigMapGenerator: [{ name: v, files: [values.yaml] }]",
    },
    { "k/values.yaml": "private/values.yaml" },
  ],
};

describe("a repository cannot have a file outside it read", () => {
  test.each(Object.keys(WAYS_OUT))("through %s", (way) => {
    const report = checkJson(besidePrivateFiles(...WAYS_OUT[way]));
    expect(JSON.stringify(report)).not.toContain(PRIVATE);
    expect(report.skipped).toContainEqual(
      expect.objectContaining({ cause: "outside-repository", reason: expect.stringContaining(REFUSAL) }),
    );
  });

  test.each([
    ["cluster: { snapshot: ../private/claim.yaml }", "cluster.snapshot"],
    ["baseline: ../private/values.yaml", "baseline"],
  ])("through %s", (setting, name) => {
    const root = besidePrivateFiles({ ".claimcheck.yaml": setting });
    for (const flags of [[], ["--config", ".claimcheck.yaml"]]) {
      const stderr = `claimcheck: .claimcheck.yaml:1: ${name}: ${REFUSAL}\n`;
      expect(claimcheck(root, ["check", ...flags])).toEqual({ status: 2, stdout: "", stderr });
    }
  });

  test("through a folder that a workflow names, and the repository makes a link", () => {
    const { stdout } = claimcheck(besidePrivateFiles({}, { deploy: "private" }), ["check", "deploy"]);
    expect(stdout).toContain(`skipped deploy: ${REFUSAL}`);
  });

  test("through a link that only a commit has", () => {
    const root = besidePrivateFiles({}, { "claim.yaml": "private/claim.yaml" });
    commitAll(root);
    rmSync(join(root, "claim.yaml"));
    const { status, stdout } = claimcheck(root, ["plan", "--since", "HEAD"]);
    expect(stdout).not.toContain(PRIVATE);
    expect(stdout).toContain(REFUSAL);
    expect(status).toBe(1);
  });

  test("in the editor", async () => {
    const editor = await startIndexed({}, {}, besidePrivateFiles(...WAYS_OUT["an absolute base"]));
    await editor.expectRules("kustomization.yaml", "outside-repository");
    expect(JSON.stringify(editor.received)).not.toContain(PRIVATE);
  });
});

test("git's own files, which hold a CI job's token, are not read", () => {
  const root = besidePrivateFiles(PRINTS_FILE, { "app/note": "repo/.git/config" });
  git(root, "config", "http.extraheader", PRIVATE);
  expect(checkJson(root).skipped.map(({ reason }) => reason)).toEqual([
    "Helm chart app is not rendered: app/note: it leads into .git, and is not read",
  ]);
});

describe("the user can still have read", () => {
  const isRead = (cwd, args) => JSON.stringify(checkJson(cwd, args)).includes(PRIVATE);

  test("a file that the command line names, even a link", () => {
    const root = besidePrivateFiles({}, { "link.yaml": "private/claim.yaml" });
    expect([isRead(root, ["../private/claim.yaml"]), isRead(root, ["link.yaml"])]).toEqual([true, true]);
  });

  test("what a configuration outside the repository names", () => {
    const settings = "charts: [{ name: private, path: private/chart }]";
    const root = besidePrivateFiles({ "a.yaml": REMOTE, "../own.yaml": settings });
    expect(isRead(root, ["--config", "../own.yaml"])).toBe(true);
    writeFiles(root, { "../.claimcheck.yaml": settings });
    expect(isRead(root, [])).toBe(true);
  });

  test("both revisions of a repository that is reached through a link", () => {
    const root = besidePrivateFiles({ "claim.yaml": claim("data") }, { "../alias": "repo" });
    commitAll(root);
    rmSync(join(root, "claim.yaml"));
    const { stdout } = claimcheck(dirname(root), ["plan", "--since", "HEAD", "--format", "json", "alias"]);
    expect(JSON.parse(stdout)).toMatchObject({ claims: [{ name: "data" }], notCompared: [] });
  });
});

test("without git, the boundary is the current folder if that holds the path, and else the path", () => {
  const top = temporaryFolder({
    "base/kustomization.yaml": "resources: []",
    "prod/kustomization.yaml": "resources: [../base]",
  });
  expect(checkJson(top, ["prod"]).skipped).toEqual([]);
  expect(checkJson(join(top, "prod")).skipped).toMatchObject([{ cause: "outside-repository" }]);
});
