import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, checkJson, placesOf } from "../../support/command";
import { FAULTY } from "../../support/manifests";
import { temporaryFolder } from "../../support/workspace";

test("a pipe is read like standard input", () => {
  const script = '"$0" "$1" check --fail-on error <(cat web/*; echo ---; cat storage/*)';
  const output = execFileSync("bash", ["-c", script, process.execPath, BIN], {
    cwd: temporaryFolder(FAULTY),
    encoding: "utf8",
  });
  expect(output).toContain("<stdin>:6:3: warning[rwo-multi-replica]");
});

test("a named pipe in a folder is listed and not waited for", () => {
  const root = temporaryFolder(FAULTY);
  execFileSync("mkfifo", [join(root, "pipe.yaml")]);
  const result = checkJson(root);
  expect(placesOf(result)).toEqual(["rwo-multi-replica web/deployment.yaml"]);
  expect(result.skipped).toEqual([{ file: "pipe.yaml", reason: "not a regular file" }]);
});
