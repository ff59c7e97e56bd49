import { rmSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { claimcheck, commitAll } from "../../support/command";
import { deployment, inNamespace } from "../../support/objects";
import { inShop } from "../../support/plans";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";
import { kustomization } from "../../unit/plan/support";
import { helmRelease } from "../helm/releases";

function changed(name = "notes") {
  const root = temporaryFolder({
    "notes.yaml": inShop(name),
    "wiki.yaml": inShop("wiki"),
    "mail.yaml": inShop("mail"),
  });
  commitAll(root);
  rmSync(join(root, "notes.yaml"));
  writeFiles(root, { "wiki.yaml": inShop("wiki", "2Gi") });
  return (...args) => claimcheck(root, ["plan", "--since", "HEAD", ...args]);
}

test("the dangerous claims come first, and --allow approves one", () => {
  const plan = changed();
  const { status, stdout } = plan();
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /^The plan fails: 1 claim would be destroyed\.\n\n- destroy shop\/notes +1Gi +notes.yaml:4 \(before the change\)[^]*Safe route[^]*~ grow +shop\/wiki +2Gi/,
  );
  expect(stdout).toContain("Plan: 1 to destroy, 1 to grow; 1 unchanged.");
  expect(["notes", "shop/notes", "blog/notes"].map((name) => plan("--allow", name).status)).toEqual([0, 0, 1]);
  expect(plan("--allow", "notez").stderr).toContain("--allow notez: nothing happens");
});

test("in Markdown, a name stays text", () => {
  const { stdout } = changed("a|b@c](d)*e")("--format", "markdown");
  expect(stdout).toContain("| **destroy** | shop/a\\|b@&#8203;c\\]\\(d\\)\\*e | 1Gi |");
});

test("it needs a revision", () => {
  expect(claimcheck(temporaryFolder(), ["plan"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--since"),
  });
});

test("the advice names every claim that needs approval, as YAML would take it", () => {
  const root = temporaryFolder({ "a.yaml": inShop("mail"), "b.yaml": inShop("wiki"), "c.yaml": inShop("${APP}") });
  commitAll(root);
  for (const file of ["a.yaml", "b.yaml", "c.yaml"]) rmSync(join(root, file));
  const { stdout } = claimcheck(root, ["plan", "--since", "HEAD", "--allow", "mail"]);
  expect(stdout.match(/(?<=To approve: add \{ claim: )[^,]+/g)).toEqual(['"shop/${APP}"', "shop/wiki"]);
});

test.each(["text", "markdown"])("in %s, unusable data is summed up, and shows its approval", (format) => {
  const files = (subPath) => {
    const web = deployment("web", { claims: ["data"] });
    web.spec.template.spec.containers[0].volumeMounts[0].subPath = subPath;
    return { "data.yaml": inShop("data"), "web.yaml": yamlOf(inNamespace("shop", web)) };
  };
  const root = temporaryFolder(files("old"));
  commitAll(root);
  writeFiles(root, files("new"));
  const plan = (...args) => claimcheck(root, ["plan", "--since", "HEAD", "--format", format, ...args]);
  const [failed, approved] = [plan(), plan("--allow", "data")];
  expect([failed.status, approved.status]).toEqual([1, 0]);
  expect(failed.stdout).toContain("The plan fails: 1 app would start without usable data.");
  expect(failed.stdout).toContain("claim: shop/data, reason:");
  expect(failed.stdout).not.toContain("(allowed)");
  expect(approved.stdout).toMatch(/The plan passes, with 1 exception[^]*unusable.*\(allowed\)/);
  expect(approved.stdout).not.toContain("To approve");
});

describe("a path stands for all that it deploys", () => {
  const remote = { chart: { spec: { chart: "wiki", sourceRef: { kind: "HelmRepository", name: "charts" } } } };
  const release = (values) => yamlOf(helmRelease({ ...remote, values }));
  const deploys = (name, path) => yamlOf(kustomization(name, { path }));
  let root;
  beforeEach(() => {
    root = temporaryFolder({
      "clusters/prod/apps.yaml": deploys("apps", "./apps/prod"),
      "clusters/test/apps.yaml": deploys("apps", "./apps/test"),
      "apps/prod/kustomization.yaml": "resources: [../base]\n",
      "apps/base/kustomization.yaml": "resources: [wiki.yaml, notes.yaml]\n",
      "apps/base/wiki.yaml": release({}),
      "apps/base/notes.yaml": deploys("notes", "./notes"),
      "apps/test/mail.yaml": inShop("mail"),
      "notes/claim.yaml": inShop("notes"),
    });
    commitAll(root);
    writeFiles(root, {
      "notes/claim.yaml": inShop("memos"),
      "apps/test/mail.yaml": inShop("post"),
      "apps/base/wiki.yaml": release({ persistence: false }),
    });
  });

  test.each(["clusters/prod", "clusters/prod/apps.yaml", "apps/prod"])("plan %s", (path) => {
    const { status, stdout } = claimcheck(root, ["plan", path, "--since", "HEAD", "--format", "json"]);
    const { claims, notCompared } = JSON.parse(stdout);
    expect(status).toBe(1);
    expect(claims.map(({ action, name }) => `${action} ${name}`)).toEqual(["destroy notes", "create memos"]);
    expect(notCompared).toMatchObject([{ file: "apps/base/wiki.yaml" }]);
  });

  test.each(["clusters/prod", "apps/prod"])("check and fetch %s", (path) => {
    expect(claimcheck(root, ["check", path]).stdout).toContain("1 release was not read");
    expect(claimcheck(root, ["fetch", "--dry-run", path]).stderr).toContain("cannot fetch wiki");
  });
});
