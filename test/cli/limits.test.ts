import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { EXCESSIVE, writeFiles } from "../../bench/shapes";
import { BIN, checkJson } from "../support/command";
import { temporaryFolder } from "../support/workspace";

test.each([
  ["includes that double 22 times", "15/kustomization.yaml", /more than the limit of 25000 objects/],
  ["a folder that links to itself", "loop/kustomization.yaml", /includes itself through a link/],
  ["a list of 3,900,000 numbers", "long.yaml", /more than the limit of 500000 keys and values/],
])("%s: refused with one message, and the rest is checked", (shape, file, reason) => {
  const { findings, skipped } = checkJson(writeFiles(temporaryFolder({}), EXCESSIVE[shape]()));
  expect(findings).toMatchObject([{ rule: "rwo-multi-replica", file: "app.yaml" }]);
  expect(skipped).toMatchObject([{ file, reason: expect.stringMatching(reason) }]);
});

test.each(["why", "check", "init"])("%s refuses too much input without waiting for its end", async (command) => {
  const child = spawn(process.execPath, [BIN, command, "-"], { cwd: temporaryFolder() });
  child.stdin.on("error", () => undefined).write("a line of a log\n".repeat(2.1 * 2 ** 20));
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect(stderr).toContain("larger than the limit of 32 MB");
  expect(status).toBe(2);
});
