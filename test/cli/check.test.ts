import { readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../server/src/source/limits";
import { checkJson, claimcheck, placesOf } from "../support/command";
import { CLAIM, FAULTY, WEB } from "../support/manifests";
import * as k from "../support/objects";
import { temporaryFolder, writeFiles, yamlOf } from "../support/workspace";

test("JSON has the documented form", () => {
  const range = (line, from, to) => ({ start: { line, column: from }, end: { line, column: to } });
  const { findings, ...rest } = checkJson(temporaryFolder(FAULTY));
  expect(rest).toEqual({
    status: 1,
    skipped: [],
    summary: { files: 2, objects: 2, builds: { read: 0, partial: 0, unread: 0 } },
  });
  expect(findings).toEqual([
    {
      rule: "rwo-multi-replica",
      severity: "warning",
      message: expect.stringMatching(
        /^Pods of Deployment "web" will stay in .* It runs 2 pods, but claim "data" is ReadWriteOnce/,
      ),
      file: "web/deployment.yaml",
      range: range(6, 3, 14),
      related: expect.arrayContaining([
        { file: "storage/claim.yaml", range: range(6, 3, 15), message: expect.any(String) },
      ]),
      fixes: ["colocate", "convert-to-statefulset", "single-replica"].map((id) => ({ id, title: expect.any(String) })),
    },
  ]);
});

test("text shows the source, and says what was skipped", () => {
  const { stdout } = claimcheck(temporaryFolder({ ...FAULTY, "bad.yaml": "apiVersion: v1\nkind: Pod\nspec: [\n" }), [
    "check",
  ]);
  expect(stdout).toContain("web/deployment.yaml:6:3: warning[rwo-multi-replica]");
  expect(stdout).toContain("6 |   replicas: 2\n  |   ^^^^^^^^^^^\n");
  expect(stdout).toMatch(/^skipped bad\.yaml:3: /m);
  expect(stdout).toMatch(/: 1 warning\. 1 part could not be analysed/);
});

test.each([
  [{ CI: undefined }, false],
  [{ CI: "true" }, false],
  [{ FORCE_COLOR: "1" }, true],
  [{ FORCE_COLOR: "0", CI: "true" }, false],
  [{ FORCE_COLOR: "false" }, false],
  [{ FORCE_COLOR: "1", NO_COLOR: "1" }, false],
])("with %j, colour in a pipe is %s, and a manifest cannot add any", (env, isColoured) => {
  const root = temporaryFolder({ ...FAULTY, "web/deployment.yaml": WEB.replace("name: web", 'name: "\\e[31mweb"') });
  const { stdout } = claimcheck(root, ["check"], { env });
  expect(stdout).toContain("rwo-multi-replica");
  expect(stdout.includes("\u001b")).toBe(isColoured);
});

test.each([
  ["error", 0],
  ["warning", 1],
  ["info", 1],
])("--fail-on %s exits %i on a warning", (level, status) => {
  expect(claimcheck(temporaryFolder(FAULTY), ["check", "--fail-on", level]).status).toBe(status);
});

test("finding no manifests is said plainly", () => {
  const root = temporaryFolder({ "compose.yaml": "services: {}\n" });
  expect(claimcheck(root, ["check"])).toEqual({ status: 0, stdout: "Found no Kubernetes manifests.\n", stderr: "" });
});

describe("paths", () => {
  test("an overlay is followed to a base outside the path", () => {
    const root = temporaryFolder({
      "base/kustomization.yaml": "resources: [app.yaml]",
      "base/app.yaml": `${WEB}---\n${CLAIM}`,
      "prod/kustomization.yaml": "resources: [../base]",
    });
    expect(placesOf(checkJson(root, ["prod"]))).toEqual(["rwo-multi-replica base/app.yaml"]);
    expect(placesOf(checkJson(root, ["prod/kustomization.yaml"]))).toEqual(["rwo-multi-replica base/app.yaml"]);
  });

  test("a named file may have any name, and one that is excluded is listed", () => {
    const files = { "my äpp.txt": `${WEB}---\n${CLAIM}`, "old.yaml": WEB, ".claimcheck.yaml": "exclude: [old.yaml]" };
    const result = checkJson(temporaryFolder(files), ["my äpp.txt", "old.yaml"]);
    expect(placesOf(result)).toEqual(["rwo-multi-replica my äpp.txt"]);
    expect(result.skipped).toEqual([{ file: "old.yaml", cause: "excluded", reason: "excluded by the configuration" }]);
  });

  test("standard input is one build, apart from the current folder", () => {
    const root = temporaryFolder(FAULTY);
    expect(placesOf(checkJson(root, ["-"], { input: `${WEB}---\n${CLAIM}` }))).toEqual(["rwo-multi-replica <stdin>"]);
    expect(placesOf(checkJson(root, ["-"], { input: WEB }))).toEqual(["claim-not-found <stdin>"]);
  });
});

test.each([
  ["UTF-8", Buffer.from(`\uFEFF${WEB}`)],
  ["UTF-16LE", Buffer.from(`\uFEFF${WEB}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\uFEFF${WEB}`, "utf16le").swap16()],
])("%s with a byte-order mark gives the same result", (_, bytes) => {
  expect(checkJson(temporaryFolder({ ...FAULTY, "web/deployment.yaml": bytes }))).toEqual(
    checkJson(temporaryFolder(FAULTY)),
  );
});

test("odd files are listed or passed over, and the rest is checked", () => {
  const root = temporaryFolder({ ...FAULTY, "binary.yaml": Buffer.from([0x89, 0, 1]), "huge.yaml": "" });
  truncateSync(join(root, "huge.yaml"), LIMITS.fileBytes + 1);
  writeFiles(root, { ".gitignore": "a\0", "flux.yaml": yamlOf(k.flux("web", { path: "./web" })) });
  for (const name of ["loop", "other-loop"]) symlinkSync(".", join(root, "web", name));
  symlinkSync("self.yaml", join(root, "self.yaml"));
  symlinkSync("gone", join(root, "dangling.yaml"));
  const result = checkJson(root);
  expect(placesOf(result)).toEqual(["rwo-multi-replica web/deployment.yaml"]);
  expect(Object.fromEntries(result.skipped.map(({ file, reason }) => [file, reason]))).toEqual({
    ".gitignore": expect.stringContaining("binary"),
    "binary.yaml": expect.stringContaining("binary"),
    "huge.yaml": "larger than the limit of 32 MB",
    "self.yaml": expect.stringContaining("symbolic links"),
  });
});

test.each([
  [["check", "nowhere"], /nowhere: no such file/],
  [["check", "--frmat", "json"], /unknown option '--frmat'/],
  [["check", "--format", "xml"], /'xml' is invalid/],
  [["check", "--config", "none.yaml"], /none\.yaml: no such file/],
  [["check", "--config", "bad.conf"], /bad\.conf:2: rules\.rwo: unknown rule/],
  [["check", "--config", "negated.conf"], /negated\.conf:1: exclude\.0: a pattern cannot be negated/],
  [["check", "--write-baseline", "bad.conf/x"], /bad\.conf\/x: not a directory/],
  [["check", "--since", "HEAD"], /not in a git repository/],
  [["check", "--baseline", "bad.conf"], /bad\.conf: not a baseline/],
  [["fix", "--apply", "restore-value"], /needs --since/],
  [["fix", "--apply", "magic"], /'magic' is invalid/],
  [["fix", "-", "--apply", "colocate"], /cannot read standard input/],
  [["explain", "rwo-multi-replicas"], /Did you mean rwo-multi-replica\?/],
  [["chekc"], /unknown command/],
])("%j gets one line and exit 2", (args, complaint) => {
  const { status, stdout, stderr } = claimcheck(
    temporaryFolder({ ...FAULTY, "bad.conf": "rules:\n  rwo: off\n", "negated.conf": 'exclude: ["!a"]' }),
    args,
  );
  expect({ status, stdout, lines: stderr.trimEnd().split("\n") }).toEqual({
    status: 2,
    stdout: "",
    lines: [expect.stringMatching(complaint)],
  });
});

test("explain prints a rule's page, or lists the rules", () => {
  expect(claimcheck(".", ["explain", "drain-blocked"]).stdout).toBe(
    readFileSync("docs/rules/drain-blocked.md", "utf8"),
  );
  expect(claimcheck(".", ["explain"]).stdout).toMatch(/^ {2}drain-blocked +warning/m);
});

test.each([
  ["ci/.claimcheck.yml", "claimcheck:\n  script: [claimcheck check]\n"],
  ["claimcheck.yaml", "cluster: prod\n"],
])("%s is no configuration if it has no setting", (name, text) => {
  expect(claimcheck(temporaryFolder({ ...FAULTY, [name]: text }), ["check"]).stderr).toBe("");
});

test.each([
  ["rules:\r  rwo-multi-replica: off\r", "a bare carriage return"],
  ["rules:\n\u00a0 rwo-multi-replica: off\n", "a no-break space"],
])("a configuration %j names %s as the cause", (text, cause) => {
  const root = temporaryFolder({ ...FAULTY, ".claimcheck.yaml": text });
  expect(claimcheck(root, ["check"])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});

test("a configuration under another name is pointed out, unless --config names it", () => {
  const root = temporaryFolder({ ...FAULTY, ".claimcheck.yml": "rules:\n  rwo-multi-replica: off\n" });
  expect(claimcheck(root, ["check"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(".claimcheck.yml: this file is not read"),
  });
  expect(claimcheck(root, ["check", "--config", ".claimcheck.yml"])).toMatchObject({ status: 0, stderr: "" });
});
