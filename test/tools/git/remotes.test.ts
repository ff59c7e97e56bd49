import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { downloadFile } from "../../../server/src/host/file-download";
import { downloadRepository } from "../../../server/src/host/git-download";
import { LOGIN, serveFolder } from "../../support/chart-repositories";
import {
  application,
  chartOfClaims,
  chartRelease,
  claims,
  fluxKustomization,
  gitRepository,
  planJson,
} from "../../support/checkouts";
import { BIN, checkJson, commitAll, git, QUICK_START } from "../../support/command";
import { startIndexed } from "../../support/editor";
import { serveRepositories } from "../../support/git-server";
import { CLAIM } from "../../support/manifests";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

const listing = (...resources) => ({ "kustomization.yaml": yamlOf({ resources }) });

const version = (...names) => ({
  "web/claims.yaml": claims(...names),
  "web/kustomization.yaml": "resources: [claims.yaml]",
  "values.yaml": yamlOf({ names }),
  ...chartOfClaims(...names),
});

/** A server with a repository, whose v2.0.0 drops a claim. */
async function upstream(more = {}) {
  const home = temporaryFolder();
  const root = join(home, "base");
  mkdirSync(root);
  const release = (tag, files) => {
    writeFiles(root, files);
    commitAll(root);
    git(root, "tag", tag);
  };
  release("v1.0.0", { ...version("notes", "wiki"), ...more });
  release("v2.0.0", version("wiki"));
  const server = await serveRepositories(home);
  return { ...server, root, release, repository: `${server.url}/acme/base.git` };
}

async function website(files) {
  const web = await serveFolder(temporaryFolder(files));
  onTestFinished(web.close);
  return web;
}

/** A committed repository of manifests, and a user with a cache, git settings and a temporary folder of their own. */
function userWith(files) {
  const root = temporaryFolder(files);
  const own = temporaryFolder({ gitconfig: "" });
  const env = {
    CLAIMCHECK_CACHE: join(own, "cache"),
    GIT_CONFIG_GLOBAL: join(own, "gitconfig"),
    TMPDIR: temporaryFolder(),
  };
  commitAll(root);
  git(root, "remote", "add", "origin", "https://git.example.com/acme/infra.git");
  const remotes = join(env.CLAIMCHECK_CACHE, "remotes");
  return {
    root,
    own,
    env,
    async fetch(...args) {
      const command = spawn(process.execPath, [BIN, "fetch", ...args], {
        cwd: root,
        env: { ...process.env, ...QUICK_START, ...env },
      });
      const [stdout, stderr, [status]] = await Promise.all([
        text(command.stdout),
        text(command.stderr),
        once(command, "close"),
      ]);
      expect(readdirSync(env.TMPDIR)).toEqual([]);
      return { status, stdout, stderr };
    },
    cached: () => (existsSync(remotes) ? readdirSync(remotes).map((name) => join(remotes, name)) : []),
    check: () => checkJson(root, [], { env }),
    plan: () => planJson(root, undefined, { env }),
  };
}

const inApp = (...sources) => ({ "prod.yaml": application({ sources }) });

test.each([
  ["a remote base", (url, tag) => listing(`${url}//web?ref=${tag}`)],
  [
    "a Flux Kustomization",
    (url, tag) => ({ "prod.yaml": yamlOf(gitRepository(url, { tag }), fluxKustomization("shop", "web")) }),
  ],
  ["a HelmRelease", (url, semver) => ({ "prod.yaml": yamlOf(gitRepository(url, { semver }), chartRelease("chart")) })],
  ["an Application", (repoURL, targetRevision) => inApp({ repoURL, targetRevision, path: "web" })],
  [
    "lent values",
    (repoURL, targetRevision) => ({
      ...chartOfClaims(),
      ...inApp(
        { path: "chart", helm: { valueFiles: ["$other/values.yaml"] } },
        { repoURL, targetRevision, ref: "other" },
      ),
    }),
  ],
])("the repository of %s is compared once it is fetched", async (_, filesAt) => {
  const { repository, requests, close } = await upstream();
  const user = userWith(filesAt(repository, "v1.0.0"));
  writeFiles(user.root, filesAt(repository, "v2.0.0"));
  expect(user.plan().notCompared).toMatchObject([
    { fetchable: true, remedy: expect.stringContaining("claimcheck fetch") },
  ]);
  expect(requests).toEqual([]);
  expect(await user.fetch("--since", "HEAD")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Fetched 2 repositories."),
  });
  close();
  expect(user.plan().lines).toEqual([`destroy notes ${Object.keys(filesAt("", "")).at(-1)}`]);
});

test("a new version that is not fetched is not compared, and destroys nothing", async () => {
  const { repository } = await upstream();
  const user = userWith(listing(`${repository}//web?ref=v1.0.0`));
  await user.fetch();
  writeFiles(user.root, listing(`${repository}//web?ref=v2.0.0`));
  expect(user.plan()).toMatchObject({
    lines: ["remote-resource kustomization.yaml"],
    notCompared: [{ fetchable: true }],
  });
});

test("a dry run lists the hosts first; a tag or a commit is then fetched once, and a branch or a range each time", async () => {
  const { repository, requests, root, release, url } = await upstream();
  const commit = git(root, "rev-parse", "v1.0.0").trim();
  const refs = ["v1.0.0", commit, commit.slice(0, 8), "HEAD", "2.x"];
  const user = userWith({
    "prod.yaml": refs
      .map((targetRevision, at) =>
        application({ source: { repoURL: repository, targetRevision, path: "web" } }, `app${at}`),
      )
      .join("---\n"),
  });
  expect((await user.fetch("--dry-run")).stdout.split("\n")[0]).toBe(`Would contact ${new URL(url).host}.`);
  expect(requests).toEqual([]);
  expect(await user.fetch()).toMatchObject({ status: 0, stderr: "" });
  expect(user.check()).toMatchObject({ skipped: [], summary: { objects: 5 + 8 } });

  release("v2.1.0", version("a", "b", "c"));
  const { stdout } = await user.fetch();
  expect(stdout).toContain("at 2.x, which is v2.1.0");
  expect(stdout).toContain("Fetched 2 repositories.");
  expect(user.check().summary.objects).toBe(5 + 12);
});

test("files by URL are fetched, with what they name in turn, and a fault in one sits on the line that names it", async () => {
  const web = await website({ "claim.yaml": CLAIM.replace("1Gi", "1GB"), "values.yaml": "names: [notes]" });
  const { repository } = await upstream({ "outer/kustomization.yaml": `resources: ["${web.url}/v1.2.3/claim.yaml"]` });
  const user = userWith({
    "own/kustomization.yaml": `resources: ["${repository}/outer?ref=v1.0.0"]`,
    ...chartOfClaims(),
    ...inApp({ path: "chart", helm: { valueFiles: [`${web.url}/main/values.yaml`] } }),
  });
  expect((await user.fetch()).stdout).toContain("Fetched 1 repository and 2 files.");
  expect(user.check()).toMatchObject({
    skipped: [],
    findings: [{ file: "own/kustomization.yaml", message: expect.stringContaining("claim.yaml.)"), fixes: [] }],
    summary: { objects: 3 },
  });

  web.answers.set("values.yaml", (response) =>
    response.writeHead(200, { "content-length": 99 }).write("names:", () => response.destroy()),
  );
  expect(await user.fetch()).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("0 of 1 file"),
    stderr: expect.stringContaining("cache stays"),
  });
  expect(user.check().summary.objects).toBe(3);
});

test("git's own credentials serve, and those in a URL are neither printed nor kept", async () => {
  const { url } = await upstream();
  const web = await website({ "claim.yaml?token=hunter2": CLAIM });
  const user = userWith(listing(`${url}/private/base.git//web?ref=v1.0.0`));
  expect((await user.fetch()).status).toBe(2);
  git(
    user.root,
    "config",
    "--file",
    user.env.GIT_CONFIG_GLOBAL,
    "credential.helper",
    `store --file=${user.own}/logins`,
  );
  writeFiles(user.own, { logins: `${url.replace("//", `//${LOGIN}@`)}\n` });
  expect((await user.fetch()).status).toBe(0);

  const withLogin = (one) => one.replace("//", `//${LOGIN}@`);
  const urls = [
    `${url}/private/base.git//web?ref=v2.0.0`,
    `${web.url}/private/claim.yaml?token=hunter2`,
    `${url}/private/none.git`,
  ];
  const other = userWith(listing(...urls.map(withLogin)));
  const runs = [await other.fetch("--dry-run"), await other.fetch(), other.check()];
  expect(runs[1].stdout).toContain("Fetched 1 of 2 repositories and 1 file.");
  expect(JSON.stringify([runs, other.cached().map((path) => path + readFileSync(path, "utf8"))])).not.toMatch(
    /hunter2|reader/,
  );
});

test("a local path, another transport or an option is refused before git sees it", async () => {
  const { repository, root, requests } = await upstream();
  const sources = [
    ...[root, `file://${root}`, "../base", "ext::true", "--version", "ssh://-v/base"].map((repoURL) => ({ repoURL })),
    ...["--all", "main:refs/heads/x"].map((targetRevision) => ({ repoURL: repository, targetRevision })),
  ];
  const user = userWith(inApp(...sources.map((source) => ({ ...source, path: "web" }))));
  const { status, stderr } = await user.fetch();
  expect([status, requests, user.cached()]).toEqual([2, [], []]);
  expect(stderr.match(/only a repository at|not the name of a branch/g)).toHaveLength(sources.length);
});

test("no hook or filter runs, and no link leads out of what was fetched", async () => {
  const { repository, root, release } = await upstream({ ".gitattributes": "* filter=mark" });
  const user = userWith({
    "app/kustomization.yaml": `resources: ["${repository}//web?ref=v3"]`,
    "own.txt": claims("private"),
  });
  symlinkSync(join(user.root, "own.txt"), join(root, "web/outside.yaml"));
  symlinkSync("claims.yaml", join(root, "web/inside.yaml"));
  release("v3", { "web/kustomization.yaml": "resources: [inside.yaml, outside.yaml]" });
  const hook = join(user.own, "hooks/reference-transaction");
  writeFiles(user.own, {
    "hooks/reference-transaction": `#!/bin/sh\ntouch ${user.own}/ran\n`,
    gitconfig: `[core]\nhooksPath = ${user.own}/hooks\n[filter "mark"]\nsmudge = ${hook}\n`,
  });
  chmodSync(hook, 0o755);
  // A short id makes git write refs, which is when the hook would run.
  writeFiles(user.root, {
    "short/kustomization.yaml": `resources: ["${repository}//web?ref=${git(root, "rev-parse", "--short", "v2.0.0").trim()}"]`,
  });
  expect((await user.fetch()).status).toBe(0);
  expect(existsSync(join(user.own, "ran"))).toBe(false);
  const { skipped, summary } = user.check();
  expect(summary.objects).toBe(2);
  expect(skipped).toContainEqual(
    expect.objectContaining({ cause: "outside-repository", file: "app/kustomization.yaml" }),
  );
});

test("a copy that was cut short is not read, and is fetched again", async () => {
  const { repository } = await upstream();
  const user = userWith(listing(`${repository}//web?ref=v1.0.0`));
  await user.fetch();
  const [path] = user.cached();
  truncateSync(path, readFileSync(path).length - 1);
  expect(user.check().skipped).toMatchObject([{ cause: "remote-resource" }]);
  await user.fetch();
  expect(user.check().skipped).toEqual([]);
});

test("a download ends at its limits, and a web page is no manifest", async () => {
  const { repository } = await upstream({ "large.yaml": randomBytes(2 ** 20).toString("hex") });
  const ref = { name: "v1.0.0", isRange: false };
  await expect(downloadRepository(repository, ref, undefined, { bytes: 2 ** 20, timeMs: 60_000 })).rejects.toThrow(
    "limit of 1 MB",
  );
  const web = await website({});
  web.answers.set("refs?service=git-upload-pack", () => undefined).set("slow.yaml", () => undefined);
  web.answers.set("login.yaml", (response) => response.writeHead(200, { "content-type": "text/html" }).end("<html>"));
  web.answers.set("large.yaml", (response) => response.end(Buffer.alloc(33 * 2 ** 20, "a")));
  await expect(downloadRepository(`${web.url}/a.git`, ref, undefined, { bytes: 2 ** 20, timeMs: 300 })).rejects.toThrow(
    "took longer",
  );
  await expect(downloadFile(`${web.url}/slow.yaml`, undefined, 100)).rejects.toThrow("took longer");
  await expect(downloadFile(`${web.url}/login.yaml`, undefined)).rejects.toThrow("web page");
  await expect(downloadFile(`${web.url}/large.yaml`, undefined)).rejects.toThrow("limit of 32 MB");
});

test("the editor fetches a repository where it is trusted, and sees what the command fetches", async () => {
  const { repository, requests } = await upstream({
    "bad/kustomization.yaml": "resources: [a.yaml]",
    "bad/a.yaml": CLAIM.replace("1Gi", "1GB"),
  });
  const user = userWith(listing(`${repository}//bad?ref=v1.0.0`));
  for (const [name, value] of Object.entries(user.env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const restricted = await startIndexed({}, { initializationOptions: { trusted: false } }, user.root);
  expect([(await restricted.request("claimcheck/fetch", {})).refusal, requests]).toEqual(["untrusted", []]);

  const editor = await startIndexed({}, {}, user.root);
  expect(await editor.request("claimcheck/fetch", {})).toEqual({ summary: "Fetched 1 repository.", failures: [] });
  await editor.expectRules("kustomization.yaml", "rejected-field");

  writeFiles(user.root, { "next/kustomization.yaml": `resources: ["${repository}//bad?ref=v2.0.0"]` });
  await editor.open("next/kustomization.yaml");
  await editor.expectRules("next/kustomization.yaml");
  await user.fetch();
  await editor.expectRules("next/kustomization.yaml", "rejected-field");
});

test("a new namespace above a base reaches what that base leaves unread", async () => {
  const { repository } = await upstream({ "outer/kustomization.yaml": 'resources: ["file:///base"]' });
  const inNamespace = (namespace) => ({
    "kustomization.yaml": yamlOf({ namespace, resources: [`${repository}//outer`] }),
  });
  const user = userWith(inNamespace("old"));
  await user.fetch();
  writeFiles(user.root, inNamespace("new"));
  expect(user.plan()).toMatchObject({
    lines: ["remote-resource kustomization.yaml"],
    notCompared: [{ fetchable: false }],
  });
});
