// The command, installed outside the checkout as users get it.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { commitAll } from "../support/command";
import { copyOfSources, ROOT } from "../support/sources";
import { temporaryFolder, writeFiles } from "../support/workspace";

const npm = (cwd, ...args) => execFileSync("npm", [...args, "--loglevel=error"], { cwd, encoding: "utf8" });

function tarball() {
  const folder = temporaryFolder();
  // Other tests are running the present build, so it must not be written again.
  const copy = copyOfSources();
  cpSync(join(ROOT, "dist"), join(copy, "dist"), { recursive: true });
  npm(copy, "pkg", "delete", "scripts.prepare");
  const [{ filename }] = JSON.parse(npm(copy, "pack", "--json", "--pack-destination", folder));
  return join(folder, filename);
}

function gitUrl() {
  const copy = copyOfSources();
  commitAll(copy);
  return `git+${pathToFileURL(copy).href}`;
}

// The test of pre-commit installs from git too.
const SOURCES = process.env.ALL_PAIRS ? [tarball, gitUrl] : [tarball];

test.each(SOURCES)("installed from a $name, the command finds and fixes the main case", (source) => {
  const project = temporaryFolder();
  npm(project, "install", "--global", `--prefix=${project}`, "--no-audit", "--no-fund", "--prefer-offline", source());
  cpSync(join(ROOT, "examples/web"), join(project, "web"), { recursive: true });
  const run = (...args) => spawnSync(join(project, "bin/claimcheck"), args, { cwd: project, encoding: "utf8" });

  expect(run("check", "web")).toMatchObject({ status: 1, stdout: expect.stringContaining("rwo-multi-replica") });
  expect(run("fix", "web", "--apply", "colocate").status).toBe(0);
  expect(run("check", "web").status).toBe(0);
  // Terraform's parser is WebAssembly, and is loaded on demand.
  writeFiles(project, {
    "infra/main.tf": 'resource "helm_release" "db" {\n  name  = "db"\n  chart = "oci://127.0.0.1/db"\n}\n',
  });
  expect(JSON.parse(run("check", "infra", "--format", "json").stdout).skipped).toMatchObject([
    { file: "infra/main.tf" },
  ]);
  // The language server links to these pages.
  expect(existsSync(join(project, "lib/node_modules/claimcheck/docs/rules/rwo-multi-replica.md"))).toBe(true);
});
