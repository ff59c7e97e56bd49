import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { helmRelease } from "../support/chart-repositories";
import { startEditor, startIndexed } from "../support/editor";
import * as k from "../support/objects";
import { writeFiles, yamlOf } from "../support/workspace";

const RELEASE = helmRelease("notes", "https://charts.example.com", "notes", "1.0.0");
const CLAIM = yamlOf(k.claim("data"));

test("an unread release says so on its first line, which it follows through edits", async () => {
  const editor = await startIndexed({ "a.yaml": `# Notes\n${RELEASE}` });
  const [notice] = await editor.expectRules("a.yaml", "chart-not-fetched");
  expect(notice).toMatchObject({ severity: 3, range: { start: { line: 1, character: 0 }, end: { line: 1 } } });
  expect(editor.sent("claimcheck/status").at(-1)).toMatchObject({ builds: 0, unreadBuilds: 1 });
  await editor.type("a.yaml", `kind: Note\n\n---\n${RELEASE}`);
  expect(await editor.expectRules("a.yaml", "chart-not-fetched")).toMatchObject([{ range: { start: { line: 3 } } }]);
});

test("a missing file shows once on the line that lists it, and an edit elsewhere does not send it again", async () => {
  const [base, overlay] = ["base/kustomization.yaml", "resources: [../base]"];
  const editor = await startEditor({
    [base]: "resources:\n  - claim.yaml\n",
    "a/kustomization.yaml": overlay,
    "b/kustomization.yaml": overlay,
    "other.yaml": "",
  });
  const range = { start: { line: 1, character: 2 }, end: { line: 1, character: 14 } };
  expect(await editor.expectRules(base, "missing-file")).toMatchObject([{ range }]);
  await editor.type("other.yaml", "a: 1");
  await editor.expectRules("other.yaml");
  expect(editor.history(base)).toHaveLength(1);
  writeFiles(editor.root, { "base/claim.yaml": "" });
  await editor.changedOnDisk({ "base/claim.yaml": "created" });
  await editor.expectRules(base);
});

test("with no repository, the plan says why it is empty", async () => {
  const editor = await startIndexed({ "a.yaml": RELEASE });
  await editor.until(async () =>
    expect(await editor.request("claimcheck/plan", {})).toMatchObject({
      summary: "Nothing is compared with HEAD: this is not a git repository.",
      rows: [],
    }),
  );
});

test("each chart of a kustomization has its own notice", async () => {
  const chart = (name, version) => `  - name: ${name}\n    repo: https://charts.example.com\n    version: ${version}\n`;
  const editor = await startIndexed({
    "kustomization.yaml": `resources: [claim.yaml]\nhelmCharts:\n${chart("notes", "1.0.0")}${chart("wiki", "main")}`,
    "claim.yaml": CLAIM,
  });
  expect(await editor.expectRules("kustomization.yaml", "chart-not-fetched", "chart-not-fetchable")).toMatchObject([
    { range: { start: { line: 2 } }, message: expect.stringContaining("notes 1.0.0 has not been fetched") },
    {
      range: { start: { line: 5 } },
      message: expect.stringContaining("wiki main cannot be fetched: helm fetches only"),
    },
  ]);
});

test.each([
  ["its version is left to a placeholder", RELEASE.replace("1.0.0", "${VERSION}")],
  ["its repository is neither a URL nor an @name", RELEASE.replace("https://charts.example.com", "charts")],
])("a release says that no fetch can help where %s", async (why, text) => {
  const editor = await startIndexed({ "a.yaml": text });
  const [{ message }] = await editor.expectRules("a.yaml", "chart-not-fetchable");
  expect(message).toContain(`cannot be fetched: ${why}`);
});

const WEB = yamlOf(k.deployment("web", { replicas: 2, ...k.RECREATE, claims: ["data"] }));
const BUILT = {
  "kustomization.yaml":
    "resources: [web.yaml, claim.yaml]\npatches:\n  - { path: patch.yaml, target: { name: web } }\n",
  "patch.yaml": "- { op: add, path: /spec/paused, value: false }\n",
  "web.yaml": WEB,
  "claim.yaml": CLAIM,
};
const conflicted = (text) => `${text}<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> theirs\n`;

/** All that Problems shows, once the server has caught up. */
async function problemsOf(editor) {
  await editor.codeActions("claim.yaml", "", { only: ["source"] });
  const last = new Map(editor.sent("textDocument/publishDiagnostics").map((one) => [one.uri, one.diagnostics]));
  return [...last]
    .flatMap(([uri, all]) => all.map(({ code, range }) => `${code} ${editor.show({ uri, range })}`))
    .sort();
}

test.each([
  ["a plain file", "web.yaml", { "web.yaml": WEB, "claim.yaml": CLAIM }],
  ["a workload of a build", "web.yaml", BUILT],
  ["a claim of a build", "claim.yaml", BUILT],
  ["a kustomization", "kustomization.yaml", BUILT],
  ["a patch", "patch.yaml", BUILT],
])("%s that breaks on disk, or is closed broken, shows what it does after a restart", async (_, name, files) => {
  const editor = await startIndexed(files);
  const sound = await problemsOf(editor);
  expect(sound).toEqual(["rwo-multi-replica web.yaml: replicas: 2"]);
  const write = (text) => {
    writeFiles(editor.root, { [name]: text });
    return editor.changedOnDisk({ [name]: "changed" });
  };
  await write(conflicted(files[name]));
  const broken = await problemsOf(editor);
  expect(broken).toContainEqual(expect.stringContaining(`invalid-manifest ${name}: `));
  expect(broken).toEqual(await problemsOf(await startIndexed({}, {}, editor.root)));

  await write(files[name]);
  expect(await problemsOf(editor)).toEqual(sound);
  await editor.type(name, conflicted(files[name]));
  expect(await problemsOf(editor)).toContain(sound[0]);
  await editor.save(name);
  await editor.close(name);
  expect(await problemsOf(editor)).toEqual(broken);
});

test("the sign gives the reason, and stays while the file is opened and mended", async () => {
  const editor = await startIndexed({ "web.yaml": conflicted(WEB), "claim.yaml": CLAIM });
  const [sign] = await editor.expectRules("web.yaml", "invalid-manifest");
  expect(sign).toMatchObject({
    severity: 3,
    message: "This cannot be read, so it is not checked: an unresolved merge conflict",
  });
  await editor.type("web.yaml", `${conflicted(WEB)}a`);
  await editor.expectRules("web.yaml", "invalid-manifest");
  await editor.type("web.yaml", WEB);
  await editor.expectRules("web.yaml", "rwo-multi-replica");
});

test("a template in another document does not hide a broken one", async () => {
  const alerts =
    "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: alerts }\ndata:\n  rules: |\n    summary: {{ $labels.x }}\n";
  const editor = await startIndexed({ "web.yaml": `${WEB}  bad: [\n---\n${alerts}`, "claim.yaml": CLAIM });
  expect(await problemsOf(editor)).toEqual([expect.stringContaining("invalid-manifest")]);
});

test("a template is not taken for a broken manifest", async () => {
  const editor = await startIndexed({ "web.yaml": `${WEB}{% if big %}\n`, "claim.yaml": CLAIM });
  expect(await problemsOf(editor)).toEqual([]);
  expect(editor.sent("claimcheck/status").at(-1).skipped).toHaveLength(1);
});

test("a configuration under another name says that it is not read, and a workflow of that name does not", async () => {
  const text = "rules:\n  rwo-multi-replica: off\n";
  const workflow = { ".github/workflows/claimcheck.yml": "on: push\njobs: {}\n" };
  const editor = await startIndexed({
    ...workflow,
    ".claimcheck.yml": text,
    "app/claimcheck.yaml": text,
    "claim.yaml": CLAIM,
  });
  expect(await problemsOf(editor)).toEqual([
    "configuration .claimcheck.yml: rules:",
    "configuration app/claimcheck.yaml: rules:",
  ]);
  const [{ message }] = await editor.expectRules(".claimcheck.yml", "configuration");
  expect(message).toContain("only .claimcheck.yaml is a configuration");
  renameSync(join(editor.root, ".claimcheck.yml"), join(editor.root, ".claimcheck.yaml"));
  await editor.changedOnDisk({ ".claimcheck.yml": "deleted", ".claimcheck.yaml": "created" });
  await editor.expectRules(".claimcheck.yml");
});

test("a slip in the configuration gets the nearest word", async () => {
  const editor = await startIndexed({
    ".claimcheck.yaml":
      "rules:\n  rwo-multi-replicas: off\n  nonsense: off\nexternal_claims: []\ncluster:\n  node: 1\n",
  });
  const mistakes = await editor.expectRules(".claimcheck.yaml", ...Array(4).fill("configuration"));
  expect(mistakes.map(({ message }) => message).sort()).toEqual([
    "cluster.node: unknown setting; did you mean nodes?",
    "external_claims: unknown setting; did you mean externalClaims?",
    "rules.nonsense: unknown rule; `claimcheck explain` lists them",
    "rules.rwo-multi-replicas: unknown rule; did you mean rwo-multi-replica?",
  ]);
});
