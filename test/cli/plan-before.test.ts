import { copyFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claims, planJson } from "../support/checkouts";
import { claimcheck } from "../support/command";
import { temporaryFolder } from "../support/workspace";

const ARGS = ["new", "--before", "old"];
const RENDERED = { "old/a.yaml": claims("notes", "wiki"), "new/b.yaml": claims("wiki") };

test("two rendered folders are compared with no git, and the old side keeps its own paths", () => {
  const root = temporaryFolder(RENDERED);
  expect(planJson(root, ARGS)).toMatchObject({
    status: 1,
    lines: ["destroy notes old/a.yaml"],
    summary: { unchanged: 1 },
  });
  for (const format of ["text", "markdown"]) {
    const { stdout } = claimcheck(root, ["plan", ...ARGS, "--format", format]);
    expect(stdout).toContain("old/a.yaml:");
    expect(stdout).toContain("claimcheck plan new --before old --approve REASON");
  }
});

test("an approval counts until the old folder has it too", () => {
  const root = temporaryFolder({ ...RENDERED, ".claimcheck.yaml": "disposable: []\n" });
  expect(claimcheck(root, ["plan", ...ARGS, "--approve", "retired"]).status).toBe(0);
  expect(planJson(root, ARGS).claims).toMatchObject([{ excuse: "approved: retired" }]);
  copyFileSync(join(root, ".claimcheck.yaml"), join(root, "old/.claimcheck.yaml"));
  expect(planJson(root, ARGS).status).toBe(1);
});

test.each([{}, { ".git/HEAD": "" }])(
  "with no configuration, an approval is written where the next plan finds it",
  (more) => {
    const root = temporaryFolder({ ...RENDERED, ...more });
    expect(claimcheck(root, ["plan", ...ARGS, "--approve", "retired"]).status).toBe(0);
    expect(planJson(root, ARGS).status).toBe(0);
  },
);

test("a configuration that is named takes the approvals, of what was not compared too", () => {
  const root = temporaryFolder({
    ...RENDERED,
    "old/c.yaml": `${claims("other")}: [`,
    "repo/.claimcheck.yaml": "disposable: []\n",
  });
  const args = [...ARGS, "--config", "repo/.claimcheck.yaml"];
  expect(planJson(root, args).lines).toEqual([
    "destroy notes old/a.yaml",
    "destroy other old/c.yaml",
    "invalid-manifest old/c.yaml",
  ]);
  expect(claimcheck(root, ["plan", ...args, "--approve", "retired"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("wrote repo/"),
  });
});

test("the settings of a configuration outside both folders count, and an ignore rule hides nothing", () => {
  const files = {
    "old/a.yaml": claims("notes", "cache"),
    "new/a.yaml": "",
    "new/.gitignore": "*.yaml",
    "old/.gitignore": "*.yaml",
  };
  const root = temporaryFolder({ ...files, ".claimcheck.yaml": 'disposable: ["*/cache"]' });
  expect(planJson(root, ARGS).lines).toEqual(["destroy notes old/a.yaml"]);
});

test("a link does not lead out of the old folder", () => {
  const root = temporaryFolder({ "old/a.yaml": claims("wiki"), "new/a.yaml": claims("wiki") });
  symlinkSync(join(temporaryFolder({ "a.yaml": claims("private") }), "a.yaml"), join(root, "old/b.yaml"));
  expect(planJson(root, ARGS).lines).toEqual(["outside-repository old/b.yaml"]);
});

test.each([
  [["new"], "one of --since REF and --before DIR"],
  [[...ARGS, "--since", "HEAD"], "one of --since REF and --before DIR"],
  [["--before", "old"], "neither may lie in the other"],
  [["new", "--before", "old/a.yaml"], "compares two folders"],
  [["new", "--before", "none"], "none: no such file"],
])("plan %j is refused", (args, complaint) => {
  const { status, stderr } = claimcheck(temporaryFolder(RENDERED), ["plan", ...args]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(complaint)]);
});
