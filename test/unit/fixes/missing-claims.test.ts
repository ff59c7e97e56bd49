import { describe, expect, test } from "vitest";
import { analyse } from "../../support/analysis";
import * as k from "../../support/objects";
import { yamlOf } from "../../support/workspace";

const web = (name = "web", spec = {}) => yamlOf(k.deployment(name, { ...k.RECREATE, claims: ["data"], ...spec }));
const CLAIM = yamlOf(k.claim("data", { mode: "ReadWriteMany" }));
const listing = (...files) => `namespace: shop\nresources:\n${files.map((file) => `  - ${file}\n`).join("")}`;

async function fixed(files, id, options = {}) {
  const analysis = analyse(files, options);
  const finding = analysis.findings.find(({ rule }) => rule === "claim-not-found");
  const [fix, ...others] = (await analysis.fixes(finding)).filter((one) => one.id === id);
  expect(others).toEqual([]);
  return { message: finding.message, title: fix.title, caution: fix.caution, after: analysis.after(fix) };
}

describe("a file that its kustomization does not list", () => {
  const SHOP = {
    "shop/kustomization.yaml": listing("data.yaml", "web.yaml"),
    "shop/data.yaml": CLAIM,
    "shop/web.yaml": web(),
  };

  test("is told so, and is listed by the fix", async () => {
    const { message, title, after } = await fixed({ ...SHOP, "shop/new.yaml": web("new") }, "list-file");
    expect(message).toBe(
      'Deployment "new" will not be deployed with claim "data", since shop/kustomization.yaml does not list new.yaml. If it is wanted, list it under resources.',
    );
    expect(title).toBe('List new.yaml in shop/kustomization.yaml (deploys Deployment "new")');
    expect(after["shop/kustomization.yaml"]).toBe(listing("data.yaml", "web.yaml", "new.yaml"));
    expect(analyse(after).verdicts).toEqual([]);
  });

  test.each([
    [
      "a folder of listed files",
      "shop/app/new.yaml",
      listing("./app/data.yaml", "./app/new.yaml"),
      { "shop/kustomization.yaml": listing("./app/data.yaml"), "shop/app/data.yaml": CLAIM },
    ],
    [
      "an overlay",
      "shop/new.yaml",
      listing("../base", "new.yaml"),
      {
        "shop/kustomization.yaml": listing("../base"),
        "base/kustomization.yaml": "resources: [data.yaml]",
        "base/data.yaml": CLAIM,
      },
    ],
    [
      "a base of two overlays",
      "shop/new.yaml",
      listing("data.yaml", "web.yaml", "new.yaml"),
      {
        ...SHOP,
        "dev/kustomization.yaml": "resources: [../shop]",
        "prod/kustomization.yaml": "namePrefix: p-\nresources: [../shop]",
      },
    ],
  ])("is listed in %s", async (_, name, expected, files) => {
    const { after } = await fixed({ ...files, [name]: web("new") }, "list-file");
    expect(after["shop/kustomization.yaml"]).toBe(expected);
  });

  test("is listed with all that it holds, faults included", async () => {
    const text = `${web("new", { strategy: { type: "Recreate", rollingUpdate: { maxSurge: 1 } } })}---\n${yamlOf(k.claim("cache"))}`;
    const { title, caution, after } = await fixed({ ...SHOP, "shop/new.yaml": text }, "list-file");
    expect(caution).toMatch(/^This deploys Deployment "new"\. It leaves a new error: /);
    expect(title).toBe('List new.yaml in shop/kustomization.yaml (deploys Deployment "new")');
    expect(analyse(after).verdicts).toEqual(["error rejected-field"]);
  });

  test("may be the claim's", async () => {
    const { message, after } = await fixed({ ...SHOP, "shop/kustomization.yaml": listing("web.yaml") }, "list-file");
    expect(message).toMatch(/^The pods of Deployment "web" will stay Pending .* does not list data\.yaml\./);
    expect(analyse(after).verdicts).toEqual([]);
  });

  test("is no fault where it repeats an object of the build", () => {
    expect(analyse({ ...SHOP, "shop/copy.yaml": web() }).verdicts).toEqual([]);
  });

  const WITH_JOB = { ...SHOP, "shop/wipe.yaml": web("wipe") };
  const WITHOUT_CLAIM = { ...SHOP, "shop/kustomization.yaml": listing("web.yaml") };
  test.each([
    ["git has it", WITH_JOB, { committed: WITH_JOB }],
    [
      "a comment names it",
      { ...WITH_JOB, "shop/kustomization.yaml": `${SHOP["shop/kustomization.yaml"]}# - wipe.yaml\n` },
    ],
    [
      "the pods would go to another claim",
      { ...SHOP, "shop/kustomization.yaml": `namePrefix: p-\n${listing("web.yaml")}` },
    ],
    ["another file has the claim too", { ...WITHOUT_CLAIM, "shop/a-restore.yaml": CLAIM }],
  ])("is not listed where %s", async (_, files, options = {}) => {
    const analysis = analyse(files, options);
    const finding = analysis.findings.find(({ message }) => message.includes("does not list"));
    expect([finding.rule, await analysis.fixes(finding)]).toEqual(["claim-not-found", []]);
  });

  test("is another app's where it lies in a folder of its own", async () => {
    const analysis = analyse({ ...SHOP, "shop/samples/new.yaml": web("new") });
    expect(analysis.findings).toMatchObject([{ message: expect.stringContaining("defined only elsewhere") }]);
    expect(await analysis.fixes()).toEqual([]);
  });
});

describe("a committed claim that is still mounted is restored", () => {
  const FLUX =
    "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: shop}\nspec: {path: ./shop, prune: true}\n";
  const PROTECTED = `# Uploads\n${CLAIM.replace("metadata:", "metadata:\n  annotations:\n    kustomize.toolkit.fluxcd.io/prune: disabled")}`;
  const kept = { "flux.yaml": FLUX, "shop/web.yaml": web() };

  test.each([
    ["with its file", { ...kept, "shop/data.yaml": PROTECTED }, kept],
    ["into a file that stays", { ...kept, "shop/web.yaml": `${web()}---\n${PROTECTED}` }, kept],
    [
      "with its line in a kustomization",
      { ...kept, "shop/data.yaml": PROTECTED, "shop/kustomization.yaml": listing("data.yaml", "web.yaml") },
      { ...kept, "shop/kustomization.yaml": listing("web.yaml") },
    ],
    ["with the fault that it had", { ...kept, "shop/data.yaml": PROTECTED.replace("1Gi", "1GB") }, kept],
  ])("%s", async (_, committed, files) => {
    const { message, title, after } = await fixed(files, "restore-claim", { committed });
    expect(message).toContain("put it back");
    expect(title).toMatch(/^Restore claim "data" from git, in shop\//);
    expect(after).toEqual(committed);
  });

  test("with the name of each workload that comes back in its file", async () => {
    const committed = { ...kept, "shop/data.yaml": `${PROTECTED}---\n${web("seed")}` };
    const { title, caution } = await fixed(kept, "restore-claim", { committed });
    expect([title, caution]).toEqual([
      expect.stringMatching(/\(deploys Deployment "seed"\)$/),
      'This deploys Deployment "seed".',
    ]);
  });

  test("once, where its deletion is a finding too", async () => {
    const analysis = analyse(kept, { committed: { ...kept, "shop/data.yaml": CLAIM } });
    const fixes = await Promise.all(analysis.findings.map((finding) => analysis.fixes(finding)));
    expect(fixes.flat().map(({ id }) => id)).toEqual(["restore-claim"]);
  });

  test("but not one that was never committed", async () => {
    const analysis = analyse(kept, { committed: kept });
    expect((await analysis.fixes()).map(({ id }) => id)).toEqual(["create-claim"]);
  });
});
