import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimcheck, commitAll, git } from "../../support/command";
import { claim } from "../../support/objects";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

const sized = (size, name = "data") => yamlOf(claim(name, { size }));

function plan(root, ref = "HEAD") {
  const { stdout, stderr, status } = claimcheck(root, ["plan", "--since", ref, "--format", "json"]);
  if (!stdout) return { status, stderr };
  const { claims, notCompared, summary } = JSON.parse(stdout);
  return {
    status,
    claims: claims.map(({ action, name }) => `${action} ${name}`),
    notCompared,
    unchanged: summary.unchanged,
  };
}

const same = (unchanged) => ({ status: 0, claims: [], notCompared: [], unchanged });

test("symbolic links to files and folders are followed in the commit, as on disk", () => {
  const root = temporaryFolder({
    "shared/claim.txt": sized("2Gi"),
    "base/kustomization.yaml": "resources: [claim.yaml]",
    "prod/kustomization.yaml": "resources: [linked]",
  });
  symlinkSync("../shared/claim.txt", join(root, "base/claim.yaml"));
  symlinkSync("../base", join(root, "prod/linked"));
  commitAll(root);
  expect(plan(root)).toEqual(same(2));
  writeFiles(root, { "shared/claim.txt": sized("1Gi") });
  expect(plan(root).claims).toEqual(["refuse data", "refuse data"]);
});

test("a submodule is read at the commit that was recorded, or said to be unavailable", () => {
  const [inner, root] = [
    temporaryFolder({ "claim.yaml": sized("2Gi") }),
    temporaryFolder({ "own.yaml": sized("1Gi", "own") }),
  ];
  commitAll(inner);
  commitAll(root);
  git(root, "-c", "protocol.file.allow=always", "submodule", "add", "--quiet", inner, "shared");
  commitAll(root);
  expect(plan(root)).toEqual(same(2));
  writeFiles(root, { "shared/claim.yaml": sized("1Gi") });
  commitAll(join(root, "shared"));
  expect(plan(root).claims).toEqual(["refuse data"]);

  git(root, "update-index", "--cacheinfo", `160000,${"1".repeat(40)},shared`);
  git(root, "commit", "--quiet", "--message", "a commit that this clone lacks");
  git(root, "add", "shared");
  expect(plan(root)).toMatchObject({
    status: 1,
    notCompared: [{ file: "shared", reason: expect.stringContaining("submodule's commit") }],
  });
});

test("what a sparse checkout leaves out is not deleted, and a change there is not passed over", () => {
  const root = temporaryFolder({ "a/claim.yaml": sized("1Gi", "a"), "b/claim.yaml": sized("2Gi", "b") });
  commitAll(root);
  rmSync(join(root, "b/claim.yaml"));
  writeFiles(root, { "b/other.yaml": sized("2Gi", "other") });
  commitAll(root);
  git(root, "sparse-checkout", "set", "a");
  expect(plan(root)).toEqual(same(1));
  expect(plan(root, "HEAD~")).toMatchObject({
    status: 1,
    claims: [],
    notCompared: [{ file: "b", reason: expect.stringContaining("sparse") }],
  });
});

test("line endings that git converts are no change, even in a part that cannot be read", () => {
  const root = temporaryFolder({
    "claim.yaml": sized("1Gi"),
    "broken.yaml": "apiVersion: v1\nkind: Pod\nmetadata: [\n",
  });
  commitAll(root);
  git(root, "config", "core.autocrlf", "true");
  for (const name of ["claim.yaml", "broken.yaml"]) rmSync(join(root, name));
  git(root, "checkout", "--quiet", ".");
  expect(git(root, "ls-files", "--eol")).toContain("w/crlf");
  expect(plan(root)).toEqual(same(1));
});

test("a file that git ignores is in both revisions, as a checkout would leave it", () => {
  const root = temporaryFolder({ ".gitignore": "local/", "kustomization.yaml": "resources: [local/claim.yaml]" });
  mkdirSync(join(root, "local"));
  writeFiles(root, { "local/claim.yaml": sized("1Gi") });
  commitAll(root);
  expect(plan(root)).toEqual(same(1));
});

test("a repository with no commit says so", () => {
  const root = temporaryFolder({ "claim.yaml": sized("1Gi") });
  git(root, "init", "--quiet");
  expect(plan(root)).toEqual({ status: 2, stderr: "claimcheck: --since HEAD: the repository has no commit yet\n" });
});

test("with three dots, a branch that is behind does not undo its base's later work", () => {
  const root = temporaryFolder({ "a.yaml": sized("1Gi", "a") });
  commitAll(root);
  git(root, "branch", "topic");
  writeFiles(root, { "b.yaml": sized("1Gi", "b") });
  commitAll(root);
  git(root, "tag", "base");
  git(root, "switch", "--quiet", "topic");
  expect(plan(root, "base").claims).toEqual(["destroy b"]);
  expect(plan(root, "base...")).toEqual(same(1));
  expect(claimcheck(root, ["check", "--since", "base..."]).status).toBe(0);
});
