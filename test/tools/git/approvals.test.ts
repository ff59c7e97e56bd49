import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { helmRelease } from "../../support/chart-repositories";
import { claimcheck, commitAll } from "../../support/command";
import { deployment, inNamespace } from "../../support/objects";
import { change, inShop, planIn, repositoryWith } from "../../support/plans";
import { yamlOf } from "../../support/workspace";
import { kustomization } from "../../unit/plan/support";

const CONFIG = ".claimcheck.yaml";
const configOf = (root) => readFileSync(join(root, CONFIG), "utf8");
const CLAIMS = { "notes.yaml": inShop("notes"), "wiki.yaml": inShop("wiki") };
const NOTES_APPROVED = "approved:\n  - { claim: shop/notes, reason: Retired }\n";

test("--approve writes an entry for each claim and each unread change, and the plan then passes", () => {
  const release = { "blog.yaml": helmRelease("blog", "http://127.0.0.1:1", "blog", "1.0.0") };
  const root = repositoryWith({ ...CLAIMS, ...release }, { "notes.yaml": undefined, "blog.yaml": undefined });
  const reason = "Retired: see #12";
  expect(planIn(root, "--approve", reason)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^The plan passes, with 2 exceptions\.[^]*\(approved: Retired: see #12\)/),
  });
  expect(parse(configOf(root)).approved).toEqual([
    { claim: "shop/notes", reason },
    { unread: "blog.yaml", reason },
  ]);
  expect(planIn(root).status).toBe(0);
});

test("--approve needs a reason", () => {
  const root = repositoryWith(CLAIMS, { "notes.yaml": undefined });
  expect(planIn(root, "--approve", " ")).toMatchObject({ status: 2, stderr: expect.stringContaining("a reason") });
  expect(existsSync(join(root, CONFIG))).toBe(false);
});

test("--approve clears the spent entries, and keeps the rest of the file", () => {
  const kept = "# Ours\ncluster: { nodes: 3 }\n";
  const root = repositoryWith({ ...CLAIMS, [CONFIG]: kept + NOTES_APPROVED }, { "wiki.yaml": undefined });
  expect(planIn(root, "--approve", "Moved").status).toBe(0);
  expect(configOf(root)).toContain(kept);
  expect(parse(configOf(root)).approved).toEqual([{ claim: "shop/wiki", reason: "Moved" }]);
});

test("an entry counts only in the change that adds it, and can be given again", () => {
  const root = repositoryWith(CLAIMS, { [CONFIG]: NOTES_APPROVED });
  commitAll(root);
  change(root, { "notes.yaml": undefined });
  expect(planIn(root).status).toBe(1);
  expect(claimcheck(root, ["plan", "--since", "HEAD~"]).status).toBe(0);
  expect(planIn(root, "--approve", "Retired").status).toBe(0);
});

const mounting = (subPath) => {
  const web = deployment("web", { claims: ["notes"] });
  web.spec.template.spec.containers[0].volumeMounts[0].subPath = subPath;
  return { "web.yaml": yamlOf(inNamespace("shop", web)) };
};

test.each([
  ["disposable: [shop/no*]", { "notes.yaml": undefined }],
  ["exclude: [notes.yaml]", { "notes.yaml": undefined, "web.yaml": undefined }],
  ["rules: { data-left-behind: off }", mounting("new")],
])("%s counts only once it is merged", (setting, edit) => {
  const before = { ...CLAIMS, ...mounting("old") };
  const config = { [CONFIG]: `${setting}\n` };
  expect(planIn(repositoryWith(before, { ...config, ...edit })).status).toBe(1);
  expect(planIn(repositoryWith({ ...before, ...config }, edit)).status).toBe(0);
});

test("--allow and an entry can each name one cluster", () => {
  const cluster = (name) => [`clusters/${name}/apps.yaml`, yamlOf(kustomization("apps", { path: "./apps" }))];
  const root = repositoryWith(
    { ...Object.fromEntries(["dev", "prod"].map(cluster)), "apps/a.yaml": inShop("notes"), "apps/b.yaml": inShop("b") },
    { "apps/a.yaml": undefined },
  );
  const failing = (...flags) =>
    JSON.parse(planIn(root, "--format=json", ...flags.map((flag) => `--allow=${flag}`)).stdout)
      .claims.filter(({ fails }) => fails)
      .map((claim) => claim.cluster);
  expect(failing("shop/notes@dev")).toEqual(["prod"]);
  expect(failing("shop/notes")).toEqual([]);
  expect(planIn(root, "--allow", "notes@test")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--allow notes@test: nothing happens"),
  });
  change(root, { [CONFIG]: "approved: [{ claim: shop/notes, cluster: prod, reason: Retired }]\n" });
  expect(failing()).toEqual(["dev"]);
  expect(planIn(root, "--allow", "notes@dev").status).toBe(0);
});
