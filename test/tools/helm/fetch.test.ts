import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { CancellationTokenSource } from "vscode-jsonrpc/node";
import {
  certify,
  helm,
  helmHome,
  helmRelease,
  LOGIN,
  publish,
  serveFolder,
  serveRegistry,
  WITH_CLAIM,
} from "../../support/chart-repositories";
import { BIN, checkJson, commitAll, QUICK_START } from "../../support/command";
import { startIndexed } from "../../support/editor";
import { temporaryFolder, writeFiles } from "../../support/workspace";

const home = mkdtempSync(join(tmpdir(), "claimcheck-charts-"));
let packed, web, registry;

beforeAll(async () => {
  [web, registry] = await Promise.all([serveFolder(join(home, "repository")), serveRegistry(join(home, "registry"))]);
  const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: inner }
spec:
  destination: { namespace: shop }
  source: { repoURL: "${web.url}", chart: app, targetRevision: 1.1.0 }`;
  packed = await publish(home, [
    ["app", "1.0.0", WITH_CLAIM],
    ["app", "1.1.0", WITH_CLAIM],
    ["app", "2.0.0+b1", WITH_CLAIM],
    ["apps", "1.0.0", { "templates/application.yaml": application }],
  ]);
});
beforeEach(() => {
  web.requests.length = 0;
  web.answers.clear();
});
afterAll(() => {
  web?.close();
  registry?.close();
  rmSync(home, { recursive: true, force: true });
});

/** A repository of manifests, and a user with a cache, a helm and a temporary folder of their own. */
function userWith(files) {
  const [root, own, temporary] = [temporaryFolder(files), temporaryFolder(), temporaryFolder()];
  const env = { ...helmHome(own), CLAIMCHECK_CACHE: join(own, "cache"), TMPDIR: temporary };
  const start = (...args) =>
    spawn(process.execPath, [BIN, "fetch", ...args], { cwd: root, env: { ...process.env, ...QUICK_START, ...env } });
  const charts = () => join(env.CLAIMCHECK_CACHE, "charts");
  return {
    root,
    env,
    start,
    async fetch(...args) {
      const command = start(...args);
      const [stdout, stderr, [status]] = await Promise.all([
        text(command.stdout),
        text(command.stderr),
        once(command, "close"),
      ]);
      expect(readdirSync(temporary)).toEqual([]);
      return { status, stdout, stderr };
    },
    cached: () => (existsSync(charts()) ? readdirSync(charts()).map((name) => name.replace(/-\w{16}\.tgz$/, "")) : []),
    check: (...args) => checkJson(root, args, { env }),
  };
}

const wrapper = (repository) => ({
  "shop/Chart.yaml": `apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{ name: app, version: 1.0.0, repository: "${repository}" }]`,
});

test("a release is unread until it is fetched, and only fetch uses the network", async () => {
  const user = userWith({ "a.yaml": helmRelease("a", web.url, "app", "1.0.0", "{ size: 1GB }") });
  expect(user.check().skipped).toMatchObject([{ cause: "chart-not-fetched" }]);
  expect((await user.fetch("--dry-run")).stdout).toContain(`would fetch app 1.0.0 from ${web.url}\n`);
  expect([web.requests, user.cached()]).toEqual([[], []]);

  expect(await user.fetch()).toMatchObject({ status: 0, stderr: "" });
  expect(user.check()).toMatchObject({ skipped: [], findings: [{ rule: "rejected-field", file: "a.yaml" }] });
  expect(await user.fetch()).toEqual({ status: 0, stdout: "Nothing needs fetching.\n", stderr: "" });
  expect(web.requests).toEqual(["/index.yaml", "/app-1.0.0.tgz"]);
});

test("a range is fetched anew each time, and keeps its copy when that fails", async () => {
  const user = userWith({ "a.yaml": helmRelease("a", web.url, "app", ">=1.0.0 <2.0.0") });
  const index = readFileSync(join(packed, "index.yaml"), "utf8");
  web.answers.set("index.yaml", (response) => response.end(index.replace("version: 1.1.0", "version: 0.1.0")));
  expect((await user.fetch()).stdout).toContain("which is 1.0.0");
  web.answers.clear();
  expect((await user.fetch()).stdout).toContain("which is 1.1.0");
  web.answers.set("index.yaml", (response) => response.writeHead(503).end());
  expect(await user.fetch()).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/503.*copy in the cache stays/),
  });
  expect(user.check().skipped).toEqual([]);
});

test("the charts that a chart reveals are fetched too, in the git revision as well", async () => {
  const user = userWith({ "a.yaml": helmRelease("a", web.url, "apps", "1.0.0"), ".gitignore": ".cache" });
  user.env.CLAIMCHECK_CACHE = join(user.root, ".cache");
  commitAll(user.root);
  rmSync(join(user.root, "a.yaml"));
  writeFiles(user.root, wrapper(web.url));
  expect(await user.fetch("--since", "HEAD")).toMatchObject({ status: 0, stderr: "" });
  expect(user.cached()).toEqual(["app-1.0.0", "app-1.1.0", "apps-1.0.0"]);
  expect(web.requests.filter((url) => url === "/index.yaml")).toHaveLength(1);
});

test("a path narrows what is fetched", async () => {
  const user = userWith({
    "a.yaml": helmRelease("a", web.url, "app", "1.0.0"),
    "b.yaml": helmRelease("b", web.url, "app", "1.1.0"),
  });
  await user.fetch("b.yaml");
  expect(user.cached()).toEqual(["app-1.1.0"]);
});

test("the credentials of helm repo add serve a URL and an @name, and none is printed", async () => {
  const url = `${web.url}/private`;
  const user = userWith({
    ...wrapper("@ours"),
    "a.yaml": helmRelease("a", `${url}/`, "app", "1.1.0"),
    "b.yaml": helmRelease("b", url.replace("//", `//${LOGIN}@`), "apps", "1.0.0"),
    "c.yaml": helmRelease("c", url.replace("//", "//reader:hunter3@"), "app", "1.0.0"),
  });
  const before = await user.fetch();
  expect(before.stderr).toMatch(/app 1.0.0 from @ours: .*run helm repo add/);
  expect(before.stderr.match(/401 Unauthorized/g)).toHaveLength(2);
  expect(before.stdout + before.stderr).not.toContain("hunter");

  const [username, password] = LOGIN.split(":");
  await helm(["repo", "add", "ours", url, "--username", username, "--password", password], user.env);
  expect((await user.fetch()).stdout).toContain("Fetched 2 of 3 charts.");
  expect(user.check().skipped).toMatchObject([{ file: "c.yaml" }]);
});

test("a repository with TLS is fetched only once helm trusts it and has its login", async () => {
  const tls = await certify(temporaryFolder());
  const secure = await serveFolder(packed, tls);
  onTestFinished(secure.close);
  const url = `${secure.url}/private`;
  const user = userWith({ "a.yaml": helmRelease("a", url, "app", "1.1.0") });
  expect(await user.fetch()).toMatchObject({ status: 2, stderr: expect.stringContaining("unknown authority") });
  expect(secure.requests).toEqual([]);

  const [username, password] = LOGIN.split(":");
  await helm(
    ["repo", "add", "ours", url, "--ca-file", tls.cert, "--username", username, "--password", password],
    user.env,
  );
  expect(await user.fetch()).toMatchObject({ status: 0, stderr: "" });
  expect([user.cached(), user.check().skipped]).toEqual([["app-1.1.0"], []]);
});

test("a broken or a wrong download stays out of the cache, and the others go on", async () => {
  const versions = ["1.0.0", "1.1.0", "2.0.0+b1", "9.0.0"];
  const releases = versions.map((version, at) => helmRelease(`r${at}`, web.url, "app", version));
  const user = userWith({ "a.yaml": [...releases, helmRelease("b", web.url, "apps", "1.0.0")].join("---\n") });
  const archive = readFileSync(join(packed, "app-1.0.0.tgz"));
  web.answers.set("app-1.0.0.tgz", (response) => response.end(archive.subarray(0, -20)));
  for (const name of ["app-1.1.0.tgz", "apps-1.0.0.tgz"]) web.answers.set(name, (response) => response.end(archive));
  const { status, stderr } = await user.fetch();
  expect([status, user.cached()]).toEqual([2, ["app-2.0.0_b1"]]);
  expect(stderr.replaceAll(` from ${web.url}`, "").trim().split("\n").sort()).toEqual(
    [
      "app 1.0.0: the download cannot be read as a chart: unexpected end of file",
      "app 1.1.0: the download is another chart: app 1.0.0",
      "app 9.0.0: the repository has no such chart or version",
      "apps 1.0.0: the download is another chart: app 1.0.0",
    ].map((line) => `claimcheck: cannot fetch ${line} (named in a.yaml)`),
  );
});

test("what is not an address is reported, and never reaches helm", async () => {
  const cases = [
    [web.url, "--untar", "1.0.0", "not a chart's name"],
    [web.url, "../app", "1.0.0", "not a chart's name"],
    [web.url, "app", "--devel", "only by a version"],
    [web.url, "app", "${VERSION}", "version is left to a placeholder"],
    [web.url, "${CHART}", "1.0.0", "name is left to a placeholder"],
    [`${web.url}/\${TEAM}`, "app", "1.0.0", "repository is left to a placeholder"],
    ["--debug", "app", "1.0.0", "neither a URL nor"],
    ["", "app", "1.0.0", "which repository"],
  ];
  const user = userWith(
    Object.fromEntries(
      cases.map(([url, name, version], at) => [`${at}.yaml`, helmRelease(`r${at}`, url, name, version)]),
    ),
  );
  user.env.CLAIMCHECK_HELM = join(user.root, "no-helm");
  for (const args of [[], ["--dry-run"]]) {
    const { status, stderr } = await user.fetch(...args);
    expect(status).toBe(2);
    for (const [at, [, , , reason]] of cases.entries()) expect(stderr).toMatch(new RegExp(`${reason}.*${at}\\.yaml`));
  }
  writeFiles(user.root, wrapper(web.url));
  expect((await user.fetch("shop")).stderr).toMatch(/^claimcheck: \S+no-helm is not installed: install helm.*\n$/);
});

const fromRegistry = (name, ref) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: ${name}, namespace: shop }
spec: { chartRef: { kind: OCIRepository, name: ${name} } }
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: { name: ${name}, namespace: shop }
spec: { url: "${registry.url}/app", insecure: true, ref: ${JSON.stringify(ref)} }
`;

test("a registry gives tags, ranges and digests, and a digest is held to", async () => {
  const digests = [];
  for (const version of ["1.0.0", "1.1.0", "2.0.0+b1"]) {
    const pushed = await helm(
      ["push", join(packed, `app-${version}.tgz`), registry.url, "--plain-http"],
      helmHome(home),
    );
    digests.push(/sha256:(\w+)/.exec(pushed)[1]);
  }
  const digest = `sha256:${digests[0]}`;
  const pinned = { "d.yaml": fromRegistry("d", { digest }) };
  const user = userWith({
    "a.yaml": fromRegistry("a", { tag: "2.0.0_b1" }),
    "b.yaml": fromRegistry("b", { semver: "1.x" }),
    "c.yaml": fromRegistry("c", {}),
    ...pinned,
  });
  const { stdout, stderr } = await user.fetch();
  expect(stderr).toBe("");
  expect(Object.fromEntries(Array.from(stdout.matchAll(/app (\S+) .* which is (.*)/g), (one) => one.slice(1)))).toEqual(
    {
      "2.0.0_b1": "2.0.0+b1",
      "1.x": "1.1.0",
      latest: "2.0.0+b1",
      [digest]: "1.0.0",
    },
  );
  expect(user.check().summary.builds).toEqual({ read: 4, partial: 0, unread: 0 });
  expect((await user.fetch("--dry-run")).stdout.match(/(?<=would refresh app )\S+/g)).toEqual(["1.x", "latest"]);

  const blob = (hex) => join(home, "registry/docker/registry/v2/blobs/sha256", hex.slice(0, 2), hex, "data");
  writeFileSync(blob(digests[0]), readFileSync(blob(digests[1])));
  const other = userWith(pinned);
  expect(await other.fetch()).toMatchObject({ status: 2, stderr: expect.stringMatching(/mismatch/) });
  expect(other.cached()).toEqual([]);
});

test("an interrupt ends helm, and leaves no file", async () => {
  const user = userWith(wrapper(web.url));
  const asked = new Promise((resolve) => web.answers.set("app-1.0.0.tgz", resolve));
  const command = user.start();
  const hungUp = once(await asked, "close");
  command.kill("SIGINT");
  await Promise.all([once(command, "exit"), hungUp]);
  expect([readdirSync(user.env.TMPDIR), user.cached()]).toEqual([[], []]);
});

function editorOf({ root, env }, initializationOptions = {}) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  return startIndexed({}, { initializationOptions }, root);
}

test("the editor fetches only where it is trusted, can cancel, and sees what the command fetches", async () => {
  const user = userWith({ "a.yaml": helmRelease("a", web.url, "app", "1.0.0", "{ size: 1GB }") });
  const restricted = await editorOf(user, { trusted: false });
  expect(await restricted.request("claimcheck/fetch", {})).toMatchObject({ refusal: "untrusted" });
  expect(web.requests).toEqual([]);

  const [editor, cancellation] = [await editorOf(user), new CancellationTokenSource()];
  const asked = new Promise((resolve) => web.answers.set("app-1.0.0.tgz", resolve));
  const fetching = editor.connection.sendRequest("claimcheck/fetch", {}, cancellation.token);
  const hungUp = once(await asked, "close");
  cancellation.cancel();
  await Promise.all([fetching, hungUp]);
  await editor.expectRules("a.yaml", "chart-not-fetched");

  web.answers.clear();
  await once(user.start(), "exit");
  await editor.expectRules("a.yaml", "rejected-field");
  expect(readdirSync(user.env.TMPDIR)).toEqual([]);
});

test("the editor says why a release's own fetch failed, until one succeeds", async () => {
  const user = userWith({
    "a.yaml": helmRelease("a", web.url, "app", "1.0.0", "{ size: 1GB }"),
    "b.yaml": helmRelease("b", web.url, "absent", "1.0.0"),
  });
  const editor = await editorOf(user);
  const noticeOf = async (name) => (await editor.expectRules(name, "chart-not-fetched"))[0].message;
  expect(await noticeOf("a.yaml")).toMatch(/has not been fetched$/);
  web.answers.set("app-1.0.0.tgz", (response) => response.writeHead(503).end());
  await editor.request("claimcheck/fetch", {});
  expect(await noticeOf("a.yaml")).toMatch(/The last fetch failed: .*503/);
  expect(await noticeOf("b.yaml")).toMatch(/The last fetch failed: .*no such chart/);

  web.answers.clear();
  await editor.request("claimcheck/fetch", {});
  await editor.expectRules("a.yaml", "rejected-field");
});
