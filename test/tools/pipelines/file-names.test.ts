import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkJson, claimcheck, commitAll } from "../../support/command";
import * as k from "../../support/objects";
import { temporaryFolder, writeFiles, yamlOf } from "../../support/workspace";

const NAMES = [
  "::error::a.yaml",
  " ::error::b.yaml",
  "c\n::error::c.yaml",
  "d ##[error]d/##vso[task.x]d.yaml",
  'é "e"\t\\.yaml',
];

const filesWith = (size) =>
  Object.fromEntries(
    NAMES.map((file, n) => [
      file,
      yamlOf(k.deployment(`app-${n}`, { replicas: 2, ...k.RECREATE, claims: [`d${n}`] }), k.claim(`d${n}`, { size })),
    ]),
  );

/** The lines that GitHub's or Azure's runner would obey, other than our own annotations. */
const commandsIn = (log) =>
  log
    .split(/[\r\n]/)
    .filter((line) => /^\s*::|##(vso)?\[/.test(line) && !/^::\w+ file=[^:]*title=claimcheck \(/.test(line));

test("no output lets a file's name command a CI runner", () => {
  const root = temporaryFolder(filesWith("2Gi"));
  commitAll(root);
  writeFiles(root, { ...filesWith("1Gi"), "::error::broken.yaml": "apiVersion: v1\nkind: Pod\nx: [" });
  const input = 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) app-0-5d8f7c9b6d-x2x4z';
  const commands = [
    ...["text", "json", "sarif", "github", "gitlab"].map((format) => `check --format ${format}`),
    ...["text", "json", "markdown"].map((format) => `plan --since HEAD --format ${format}`),
    ...["mermaid", "json"].map((format) => `graph --format ${format}`),
    ...["text", "json"].map((format) => `why - --format ${format}`),
    "fix --apply single-replica --dry-run",
    "check ::error::absent.yaml",
  ];
  for (const command of commands) {
    const { stdout, stderr } = claimcheck(root, command.split(" "), { input });
    expect(stdout + stderr, command).toMatch(/error\W+(3A%3A|58;#58;)?(a|absent)\.yaml|error#93;d/);
    expect(commandsIn(stdout + stderr), command).toEqual([]);
  }
  expect(checkJson(root).findings.map(({ file }) => file)).toEqual(NAMES.toSorted());
});

test("git applies a patch to files of any name", () => {
  const files = filesWith("1Gi");
  const root = temporaryFolder(files);
  const { stdout: input } = claimcheck(root, ["fix", "--apply", "single-replica", "--dry-run"]);
  execFileSync("git", ["apply"], { cwd: root, input });
  for (const name of NAMES)
    expect(readFileSync(join(root, name), "utf8")).toBe(files[name].replace("replicas: 2", "replicas: 1"));
});
