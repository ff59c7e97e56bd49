// Nothing in a checkout may hide a change that git knows of, or invent one.
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll, git } from "../../support/command";
import { change, inShop, outcomeIn, repositoryWith } from "../../support/plans";
import { yamlOf } from "../../support/workspace";
import { kustomization } from "../../unit/plan/support";

const DESTROYED = [1, "destroy notes"];

test("a file that git stores through a filter is no change", () => {
  const root = repositoryWith({ "notes.yaml": inShop("notes") });
  git(root, "config", "filter.zip.clean", "gzip -n");
  git(root, "config", "filter.zip.smudge", "gunzip");
  change(root, {
    ".gitattributes": "secret.yaml filter=zip\n",
    "secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: key}\nstringData: {a: b}\n",
  });
  commitAll(root);
  expect(git(root, "show", "HEAD:secret.yaml")).not.toContain("Secret");
  expect(outcomeIn(root)).toEqual([0]);
});

test("the copy in a nested worktree does not stand in for a deleted claim", () => {
  const root = repositoryWith({
    "apps/kustomization.yaml": "resources: [notes.yaml, wiki.yaml]\n",
    "apps/notes.yaml": inShop("notes"),
    "apps/wiki.yaml": inShop("wiki"),
  });
  git(root, "worktree", "add", "--quiet", ".worktrees/other", "-b", "other");
  change(root, { "apps/notes.yaml": undefined, "apps/kustomization.yaml": "resources: [wiki.yaml]\n" });
  expect(outcomeIn(root)).toEqual(DESTROYED);
});

test("a submodule that was not updated does not pass for unchanged", () => {
  const apps = repositoryWith({ "notes.yaml": inShop("notes"), "wiki.yaml": inShop("wiki") });
  const root = repositoryWith({ "flux.yaml": yamlOf(kustomization("apps", { path: "./apps" })) });
  git(root, "-c", "protocol.file.allow=always", "submodule", "add", "--quiet", apps, "apps");
  commitAll(root);
  change(root, { "apps/notes.yaml": undefined });
  commitAll(join(root, "apps"));
  commitAll(root);
  git(join(root, "apps"), "checkout", "--quiet", "HEAD~");
  expect(outcomeIn(root, "--since", "HEAD~")[0]).toBe(1);
});

test("a tracked file counts although .gitignore matches it", () => {
  const root = repositoryWith(
    { "apps/data/notes.yaml": inShop("notes"), "apps/wiki.yaml": inShop("wiki") },
    { ".gitignore": "data/\n" },
  );
  commitAll(root);
  change(root, { "apps/data": undefined });
  expect(outcomeIn(root)).toEqual(DESTROYED);
});

test("so does one in a folder named vendor", () => {
  const files = { "vendor/notes.yaml": inShop("notes"), "wiki.yaml": inShop("wiki") };
  expect(outcomeIn(repositoryWith(files, { vendor: undefined }))).toEqual(DESTROYED);
});
