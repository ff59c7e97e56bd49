// The editor's side of the gate, held against the command.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { helmRelease } from "../../support/chart-repositories";
import { claimcheck, git } from "../../support/command";
import { startEditor } from "../../support/editor";
import { claim, deployment, inNamespace, RECREATE, volume } from "../../support/objects";
import { change, inShop, planIn, repositoryWith } from "../../support/plans";
import { yamlOf } from "../../support/workspace";
import { kustomization, namespace } from "../../unit/plan/support";

const CONFIG = ".claimcheck.yaml";
const configOf = (root) => readFileSync(join(root, CONFIG), "utf8");
const PARAMS = {
  initializationOptions: { commands: ["claimcheck.approve"] },
  capabilities: {
    workspace: { applyEdit: true, workspaceEdit: { documentChanges: true, resourceOperations: ["create"] } },
    textDocument: { synchronization: { didSave: true } },
  },
};

const workload = (name, edit = () => {}) => {
  const object = deployment(name, { ...RECREATE, claims: [name] });
  edit(object.spec.template.spec.containers[0]);
  return yamlOf(inNamespace("shop", object));
};
const postgres = (version) =>
  workload("notes", (container) => {
    container.image = `postgres:${version}`;
    container.volumeMounts[0].mountPath = "/var/lib/postgresql/data";
  });
const flux = (name, path) => yamlOf(kustomization(name, { path }));
const CLAIMS = { "notes.yaml": inShop("notes"), "wiki.yaml": inShop("wiki") };
const RELEASE = { "blog.yaml": helmRelease("blog", "http://127.0.0.1:1", "blog", "1.0.0") };

const planOf = (editor) => editor.request("claimcheck/plan", {});

async function open(root) {
  const editor = await startEditor({}, PARAMS, root);
  await editor.until(async () => expect((await planOf(editor)).summary).toMatch(/^The plan/));
  return editor;
}

/** The present diagnostics of all files. */
const problemsOf = (editor) =>
  [...new Map(editor.sent("textDocument/publishDiagnostics").map((one) => [one.uri, one])).values()].flatMap(
    ({ uri, diagnostics }) => diagnostics.map((diagnostic) => ({ uri, ...diagnostic })),
  );

const actionsFor = (editor, { uri, range }) =>
  editor.request("textDocument/codeAction", { textDocument: { uri }, range, context: { diagnostics: [] } });

const approve = (editor, subjects, reason) =>
  editor.request("workspace/executeCommand", {
    command: "claimcheck.recordApproval",
    arguments: [{ toApprove: subjects.flatMap(({ toApprove }) => toApprove), reason }],
  });

describe("the headline and the rows that fail agree with the command", () => {
  const gone = { "notes.yaml": undefined };
  test.each([
    ["PostgreSQL 17 to 18", { "db.yaml": postgres(17) }, { "db.yaml": postgres(18) }, [{ kind: "unusable" }]],
    ["not compared", RELEASE, { "blog.yaml": undefined }, [{ kind: "not-compared", remedy: expect.any(String) }]],
    [
      "approved",
      {},
      { ...gone, [CONFIG]: "approved: [{ claim: shop/notes, reason: Retired }]" },
      [{ excuse: "approved: Retired" }],
    ],
    ["disposable", { [CONFIG]: "disposable: [shop/notes]" }, gone, [{ excuse: "disposable" }]],
    ["not yet disposable", {}, { ...gone, [CONFIG]: "disposable: [shop/notes]" }, [{ fails: true }]],
  ])("%s", async (_, before, after, rows) => {
    const root = repositoryWith({ ...CLAIMS, ...before }, after);
    const { status, stdout } = planIn(root);
    const plan = await planOf(await open(root));
    expect(plan.rows).toMatchObject(rows);
    expect(plan.summary).toContain(stdout.split("\n")[0]);
    expect(plan.rows.some(({ fails }) => fails)).toBe(status === 1);
  });

  test.each([
    ["helmfile.yaml", "releases: [{ name: db, chart: stable/db, version: 1.0.0 }]\n"],
    [
      "main.tf",
      'resource "helm_release" "db" {\n  repository = "https://charts.example.com"\n  chart = "db"\n  version = "1.0.0"\n}\n',
    ],
  ])("as %s changes on disk, and changes back", async (name, text) => {
    const editor = await open(repositoryWith({ ...CLAIMS, [name]: text }));
    for (const [next, status, verdict] of [
      [text.replace("1.0.0", "2.0.0"), 1, /^The plan fails/],
      [text, 0, /^The plan passes/],
    ]) {
      change(editor.root, { [name]: next });
      await editor.changedOnDisk({ [name]: "changed" });
      expect(planIn(editor.root).status).toBe(status);
      await editor.until(async () => expect((await planOf(editor)).summary).toMatch(verdict));
    }
  });

  test("or the view says that it may not, where the owners are out of its sight", async () => {
    const root = repositoryWith({ "apps/notes.yaml": inShop("notes"), "flux.yaml": flux("apps", "./apps") });
    expect((await planOf(await open(join(root, "apps")))).summary).toContain("Only part of the repository is open");
    expect((await planOf(await open(root))).summary).not.toContain("Only part");
  });

  test("a mistake in the configuration", async () => {
    const root = repositoryWith(CLAIMS, { [CONFIG]: "approved: 3" });
    expect(planIn(root).status).toBe(2);
    expect((await planOf(await open(root))).summary).toMatch(/^The plan cannot be made: \.claimcheck\.yaml has/);
  });
});

describe("approving", () => {
  const before = { ...CLAIMS, ...RELEASE, "db.yaml": postgres(17) };
  const after = { "wiki.yaml": undefined, "blog.yaml": undefined, "db.yaml": postgres(18) };
  const spent = { [CONFIG]: "# Ours\napproved:\n  - { claim: shop/old, reason: Gone }\n" };
  const reason = "Meant: see #12";
  const byCommand = (...states) => {
    const root = repositoryWith(...states);
    expect(planIn(root, "--approve", reason).status).toBe(0);
    return configOf(root);
  };
  const expectPassing = (editor) =>
    editor.until(async () => {
      expect((await planOf(editor)).summary).toMatch(/^The plan passes, with \d exceptions/);
      // That fault does not depend on the change.
      expect(problemsOf(editor).map(({ code }) => code)).toEqual(["data-not-on-volume"]);
    });

  test.each([
    ["no configuration", {}],
    ["a spent entry", spent],
  ])("all that fails writes what --approve does, given %s", async (_, config) => {
    const editor = await open(repositoryWith({ ...before, ...config }, after));
    expect(problemsOf(editor).map(({ code }) => code)).toContain("claim-deleted");
    await approve(editor, (await planOf(editor)).rows, reason);
    expect(configOf(editor.root)).toBe(byCommand({ ...before, ...config }, after));
    await expectPassing(editor);
  });

  test("a configuration with unsaved changes is edited in its buffer", async () => {
    const typed = { [CONFIG]: `${spent[CONFIG]}cluster: { nodes: 3 }\n` };
    const editor = await open(repositoryWith({ ...before, ...spent }, after));
    editor.connection.onRequest("workspace/applyEdit", ({ edit }) =>
      editor.apply(edit).then(() => ({ applied: true })),
    );
    await editor.type(CONFIG, typed[CONFIG]);
    await approve(editor, (await planOf(editor)).rows, reason);
    expect(editor.text(CONFIG)).toBe(byCommand({ ...before, ...spent }, { ...after, ...typed }));
    expect(configOf(editor.root)).toBe(spent[CONFIG]);
    await expectPassing(editor);
  });

  test("a finding's quick fix approves one cluster, and nothing else", async () => {
    const clusters = { "clusters/dev/a.yaml": flux("apps", "./apps"), "clusters/prod/a.yaml": flux("apps", "./apps") };
    const app = { "apps/db.yaml": postgres(17), "apps/notes.yaml": inShop("notes") };
    const editor = await open(repositoryWith({ ...clusters, ...app }, { "apps/db.yaml": postgres(18) }));
    const approvals = async () =>
      (await actionsFor(editor, problemsOf(editor)[0])).filter(({ title }) => title.startsWith("Approve"));
    const [dev, prod] = await approvals();
    expect(prod.title).toBe("Approve what happens to shop/notes in cluster prod…");
    await approve(editor, dev.command.arguments, "Scratch");
    expect(configOf(editor.root)).toMatch(/^approved:\n.*shop\/notes\s+cluster: dev\s+reason: Scratch\n$/);
    expect(await approvals()).toMatchObject([{ command: prod.command }]);
  });

  test("in a configuration that git ignores, it says that this does not count", async () => {
    const editor = await open(repositoryWith({ ...before, ".gitignore": CONFIG }, after));
    await approve(editor, (await planOf(editor)).rows, reason);
    expect(planIn(editor.root).status).toBe(1);
    expect((await planOf(editor)).summary).toMatch(/^The plan fails/);
    expect(editor.sent("window/showMessage")).toMatchObject([{ message: expect.stringContaining("does not count") }]);
  });

  test("an empty reason, or a line that does not fail, writes nothing", async () => {
    const editor = await open(repositoryWith(before, after));
    await expect(approve(editor, (await planOf(editor)).rows, " ")).rejects.toThrow("needs a reason");
    await approve(editor, [{ toApprove: ["other"] }], reason);
    expect(existsSync(join(editor.root, CONFIG))).toBe(false);
  });
});

describe("a deletion is in Problems, and Restore undoes it", () => {
  const app = (name) => ({
    [`apps/${name}/kustomization.yaml`]: "resources:\n  - app.yaml\n  - claim.yaml\n",
    [`apps/${name}/app.yaml`]: workload(name),
    [`apps/${name}/claim.yaml`]: inShop(name),
  });
  const listing = (...names) => ({
    "apps/kustomization.yaml": `resources:\n${names.map((name) => `  - ${name}\n`).join("")}`,
  });
  const listed = { ...app("notes"), ...app("wiki"), ...listing("notes", "wiki") };
  const owned = {
    ...app("notes"),
    ...app("wiki"),
    "clusters/prod/notes.yaml": flux("notes", "./apps/notes"),
    "clusters/prod/wiki.yaml": flux("wiki", "./apps/wiki"),
  };
  const whole = { "notes.yaml": `${workload("notes")}---\n${inShop("notes")}`, "wiki.yaml": inShop("wiki") };
  const bound = {
    "notes.yaml": yamlOf(inNamespace("shop", claim("notes", { volumeName: "disk", storageClassName: "" }))),
    "disk.yaml": yamlOf(volume("disk", { persistentVolumeReclaimPolicy: "Delete" })),
  };
  const spaced = {
    "apps/notes.yaml": inShop("notes"),
    "apps/shop.yaml": yamlOf(namespace("shop")),
    "flux.yaml": flux("apps", "./apps"),
  };

  test.each([
    ["an app's file", whole, { "notes.yaml": undefined }, "notes.yaml"],
    ["a document", { "a.yaml": `${inShop("notes")}---\n${inShop("wiki")}` }, { "a.yaml": inShop("wiki") }, "a.yaml"],
    ["a kustomization's line", listed, listing("wiki"), "apps/kustomization.yaml"],
    ["a folder and its line", listed, { ...listing("wiki"), "apps/notes": undefined }, "apps/notes/claim.yaml"],
    [
      "a folder and its owner",
      owned,
      { "apps/notes": undefined, "clusters/prod/notes.yaml": undefined },
      "clusters/prod/notes.yaml",
    ],
    ["a file and its volume's", bound, { "notes.yaml": undefined, "disk.yaml": undefined }, "notes.yaml"],
    [
      "an app with its Namespace",
      { ...spaced, "apps/keep.yaml": yamlOf(namespace("keep")) },
      { "apps/notes.yaml": undefined, "apps/shop.yaml": undefined },
      "apps/notes.yaml",
    ],
    [
      "the only line",
      { ...app("notes"), ...listing("notes"), "flux.yaml": flux("apps", "./apps") },
      { "apps/kustomization.yaml": "resources: []\n" },
      "apps/kustomization.yaml",
    ],
    ["a Namespace", spaced, { "apps/shop.yaml": undefined }, "apps/notes.yaml", "claim-destroyed"],
  ])("%s", async (_, before, after, file, code = "claim-deleted") => {
    const editor = await open(repositoryWith(before, after));
    const problems = problemsOf(editor);
    expect(problems).toMatchObject([{ uri: editor.uri(file), code, message: expect.stringContaining("notes") }]);
    expect(problems[0].data?.pastText).toBe(existsSync(join(editor.root, file)) ? undefined : before[file]);
    expect(claimcheck(editor.root, ["check", "--since", "HEAD"]).status).toBe(code === "claim-deleted" ? 0 : 1);

    const [restore, ...others] = await actionsFor(editor, problems[0]);
    expect(restore.title).toMatch(/^Restore claim "notes"/);
    expect(others.map(({ title }) => title)).toContainEqual(expect.stringMatching(/^Approve/));
    const { documentChanges } = restore.edit;
    const created = documentChanges.flatMap(({ uri }) => uri?.slice(editor.uri("").length + 1) ?? []);
    change(editor.root, Object.fromEntries(created.map((name) => [name, ""])));
    await editor.apply({ documentChanges: documentChanges.filter(({ edits }) => edits) });
    for (const uri of editor.documents.keys()) await editor.save(uri.slice(editor.uri("").length + 1));
    expect(git(editor.root, "status", "--porcelain")).toBe("");
    await editor.until(() => expect(problemsOf(editor)).toEqual([]));
  });

  test("not twice, where a finding tells of it", async () => {
    const editor = await open(repositoryWith(listed, { "apps/notes/kustomization.yaml": "resources: [app.yaml]" }));
    expect(problemsOf(editor).map(({ code }) => code)).not.toContain("claim-deleted");
    expect(problemsOf(editor).map(({ code }) => code)).toContain("claim-dropped");
  });

  test("not while the claim is being typed", async () => {
    const editor = await open(repositoryWith(CLAIMS));
    await editor.type("notes.yaml", CLAIMS["notes.yaml"].replace("notes", "note"));
    await editor.until(async () => expect((await planOf(editor)).summary).toMatch(/^The plan fails/));
    await editor.expectRules("notes.yaml");
    await editor.save("notes.yaml");
    await editor.expectRules("notes.yaml", "claim-deleted");
  });
});
