import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { helmRelease, publish, serveFolder, WITH_CLAIM } from "../../support/chart-repositories";
import { claimcheck, commitAll, git } from "../../support/command";
import { FAULTY } from "../../support/manifests";
import { inShop, repositoryWith } from "../../support/plans";
import { copyOfSources, ROOT } from "../../support/sources";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";
import { kustomization } from "../../unit/plan/support";
import { action, mapValues, pullRequest, runAction } from "./runner";

test("it builds itself, fetches the base's chart, and fails a pull request that loses a claim until that is allowed", async () => {
  const web = await serveFolder(await publish(temporaryFolder(), [["notes", "1.0.0", WITH_CLAIM]]));
  onTestFinished(web.close);
  const root = temporaryFolder({ ...FAULTY, "notes.yaml": helmRelease("notes", web.url, "notes", "1.0.0") });
  commitAll(root);
  git(root, "update-ref", "refs/remotes/origin/main", "HEAD");
  rmSync(join(root, "notes.yaml"));
  commitAll(root);
  const actionPath = copyOfSources();
  symlinkSync(join(ROOT, "node_modules"), join(actionPath, "node_modules"));

  expect(await runAction(root, { actionPath, event: pullRequest("allow:$(other)") })).toMatchObject({
    "Build Claimcheck": { code: 0 },
    "Fetch charts": { code: 0 },
    Check: { code: 1, log: expect.stringMatching(/^::warning file=web\/deployment\.yaml/) },
    Plan: { code: 1, log: expect.stringContaining("--allow $(other): nothing happens") },
    summary: expect.stringContaining("| **destroy** | shop/notes |"),
  });
  expect(
    await runAction(root, { event: pullRequest("allow:shop/notes"), given: { "fail-on": "error" } }),
  ).toMatchObject({
    Check: { code: 0 },
    Plan: { code: 0 },
    summary: expect.stringContaining("destroy (allowed)"),
  });
  const group = { merge_group: { base_sha: git(root, "rev-parse", "HEAD~").trim() } };
  expect((await runAction(root, { event: group, given: { allow: "a\nnotes\n" } })).summary).toContain("(allowed)");
});

test("the plan alone is the gate, and an approval in the change holds in a merge queue", async () => {
  const apps = (size) => ({ "apps/notes.yaml": inShop("notes", size) });
  const flux = { "clusters/prod/apps.yaml": yamlOf(kustomization("apps", { path: "./apps" })) };
  const root = repositoryWith({ ...flux, ...apps("5Gi") }, apps("1Gi"));
  const event = { merge_group: { base_sha: git(root, "rev-parse", "HEAD").trim() } };
  const run = (allow = "") => runAction(root, { event, given: { fetch: "false", check: "false", allow } });
  expect(await run("shop/notes@dev")).toEqual({
    Plan: { code: 1, log: expect.any(String) },
    summary: expect.stringMatching(/^### The plan fails: 1 change would be refused/),
  });
  expect((await run("shop/notes@prod")).Plan.code).toBe(0);
  claimcheck(root, ["plan", "--since", "HEAD", "--approve", "Made again by hand"]);
  commitAll(root);
  expect(await run()).toMatchObject({ Plan: { code: 0 }, summary: expect.stringContaining("Made again by hand") });
});

test("with nothing to compare, it says so", async () => {
  const root = temporaryFolder({ ...FAULTY, "my app/bad.yaml": "apiVersion: v1\nkind: Pod\nx: [" });
  const given = { fetch: "false", paths: "storage\nmy app\n", "fail-on-skipped": "true" };
  expect(await runAction(root, { given })).toEqual({
    Check: { code: 1, log: expect.stringMatching(/^::notice file=my app\/bad\.yaml/) },
    Plan: { code: 0, log: expect.stringContaining("::notice::Nothing was planned") },
    summary: "",
  });
});

test("a plan that could not see the change fails", async () => {
  const root = temporaryFolder(FAULTY);
  commitAll(root);
  const options = { event: pullRequest(), given: { fetch: "false" } };
  expect((await runAction(root, options)).Plan).toEqual({ code: 2, log: expect.stringContaining("origin/main") });
  const env = { GITHUB_EVENT_NAME: "pull_request_target" };
  expect((await runAction(root, { ...options, env })).Plan).toEqual({
    code: 2,
    log: expect.stringContaining("set the input"),
  });
});

test("actionlint accepts the action, its steps and the manual's workflow", () => {
  const [, recipe] = /```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/ci.md"), "utf8"));
  // It looks at an action's inputs and metadata, but at steps only in a workflow.
  const inputs = mapValues(action.inputs, (input) => ({ ...input, type: "string" }));
  const steps = {
    on: { workflow_call: { inputs } },
    jobs: { all: { "runs-on": "ubuntu-latest", steps: action.runs.steps } },
  };
  const root = temporaryFolder({ ".github/workflows/steps.yml": stringify(steps) });
  cpSync(join(ROOT, "action.yml"), join(root, "action.yml"));
  git(root, "init", "--quiet");
  const lint = (use) => {
    writeFiles(root, { ".github/workflows/recipe.yml": recipe.replace(/OWNER\/REPOSITORY@COMMIT.*/, use) });
    const { error, status, stdout } = spawnSync("actionlint", [], { cwd: root, encoding: "utf8" });
    return { error, status, stdout };
  };
  expect(lint("./")).toEqual({ status: 0, stdout: "" });
  expect(lint("./\n        with: { typo: x }").stdout).toContain('input "typo" is not defined');
});

test("actionlint accepts the project's own workflows", () => {
  const workflows = readdirSync(join(ROOT, ".github/workflows")).map((name) => `.github/workflows/${name}`);
  expect(workflows).toHaveLength(2);
  expect(spawnSync("actionlint", workflows, { cwd: ROOT, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
});

test("a chart that cannot be fetched does not fail a change that leaves it alone", async () => {
  const release = { "notes.yaml": helmRelease("notes", "http://127.0.0.1:1", "notes", "1.0.0") };
  const root = repositoryWith(release, { ...release, "wiki.yaml": inShop("wiki", "1Gi") });
  expect(await runAction(root, { given: { since: "HEAD" } })).toMatchObject({
    "Fetch charts": { code: 0, log: expect.stringContaining("::warning::Not everything could be fetched") },
    Check: { code: 0 },
    Plan: { code: 0 },
  });
});

test("a folder that the change deletes is planned, and one that never was is an error", async () => {
  const kept = { "wiki.yaml": inShop("wiki", "1Gi") };
  const root = repositoryWith({ ...kept, "old/notes.yaml": inShop("notes", "1Gi") }, kept);
  rmSync(join(root, "old"), { recursive: true, force: true });
  const plan = async (paths) => (await runAction(root, { given: { paths, since: "HEAD", check: "false" } })).Plan;
  expect(await plan("old")).toEqual({ code: 1, log: expect.stringContaining("1 claim would be destroyed") });
  expect(await plan("odl")).toEqual({ code: 2, log: expect.stringContaining("odl: no such file or directory") });
});
