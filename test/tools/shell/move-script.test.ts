import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { parseQuantity } from "../../../server/src/kubernetes/quantity";
import SIZES from "../../../server/src/procedures/move/shell/sizes.sh";
import { shellWord } from "../../../server/src/procedures/move/quoting";
import type { MoveRequest } from "../../../server/src/procedures/move/request";
import { moveScript } from "../../../server/src/procedures/move/script";
import { toClass, toName, toNamespace, toNode, toSize } from "../../support/moves";

const ALL = [toNamespace, toName, toNode, toClass, toSize];

const AWKWARD_NAMES = ["$(touch made)", "`touch made`", "a'; touch made; '", "a\ntouch made", "--all", "da\0ta", "A"];

/** Runs the script in an empty folder, with a kubectl that only leaves a trace and fails. */
function run(request: MoveRequest, ...options: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "claimcheck-move-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "move.sh"), moveScript(request));
  writeFileSync(join(folder, "kubectl"), "#!/bin/sh\ntouch called\nexit 1\n", { mode: 0o755 });
  const env = { PATH: `${folder}:${process.env.PATH}` };
  const result = spawnSync("bash", ["move.sh", ...options], { cwd: folder, env, encoding: "utf8" });
  return { ...result, made: readdirSync(folder).filter((file) => file !== "move.sh" && file !== "kubectl") };
}

test.for(ALL)("for $target prints its usage without calling kubectl", (request) => {
  expect(run(request, "--help")).toMatchObject({ status: 0, stdout: expect.stringContaining("--yes"), made: [] });
});

test.for([
  [["--force"], "Unknown option: --force"],
  [["--cancel"], "Unknown option: --cancel"],
  [["--namespace"], "--namespace needs a value"],
  [["--context", ""], "--context needs a value"],
  [["--timeout", "soon"], "--timeout takes a number"],
] as const)("refuses %j", ([options, message]) => {
  expect(run(toNode, ...options)).toMatchObject({ status: 1, stderr: expect.stringContaining(message), made: [] });
});

test("stops when there is no context", () => {
  expect(run(toNode, "--yes")).toMatchObject({ status: 1, stderr: "Stopped. Choose a cluster with --context.\n" });
});

test.for(AWKWARD_NAMES)("takes %j as a name, and refuses it", (name) => {
  const requests: MoveRequest[] = [
    { ...toNamespace, claim: name },
    { ...toNamespace, namespace: name },
    { ...toNamespace, target: { namespace: name } },
    { ...toNamespace, target: { node: name } },
    { ...toNamespace, target: { className: name } },
    { ...toName, arrivals: [{ name: "data", newName: name, patch: { name } }] },
    { ...toSize, template: { name, set: "db" } },
    { ...toSize, template: { name: "data", set: name } },
    { ...toNamespace, companions: [{ name, isNumbered: true, reason: "" }] },
  ];
  for (const request of requests) {
    expect(run(request, "--yes")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/Not a valid/),
      made: [],
    });
  }
});

test("gets any printable word back from bash unchanged", () => {
  const words = fc.sample(fc.string({ unit: fc.constantFrom(..."ab:~=/ '\"\\$`!*?#&;|<>(){}[]é") }), {
    seed: 1,
    numRuns: 1000,
  });
  const input = words.map((word) => `word=${shellWord(word)}; printf '%s\\n' "$word"\n`).join("");
  expect(spawnSync("bash", { input, encoding: "utf8" }).stdout).toBe(words.map((word) => `${word}\n`).join(""));
});

test.for(ALL)("for $target uses no force, no jq and nothing newer than bash 3.2", (request) => {
  expect(moveScript(request)).not.toMatch(/--force|--grace-period|\bjq\b/);
  expect(moveScript(request)).not.toMatch(/mapfile|readarray|(declare|local) -[Ang]|\$\{\w+(,|\^|@)|&>>|\|&|;;?&/);
});

test.for(ALL)("for $target passes shellcheck", (request) => {
  const args = ["--severity", "warning", "--format", "gcc", "-"];
  expect(spawnSync("shellcheck", args, { input: moveScript(request), encoding: "utf8" })).toMatchObject({
    status: 0,
    stdout: "",
  });
});

test("reads each size that a cluster writes", () => {
  const sizes = ["512", "1500m", "3k", "2M", "7G", "1T", "5Ki", "1536Mi", "20Gi", "2Ti", "1Pi", "2e9"];
  const input = `set -eu\n${SIZES}\n${sizes.map((size) => `bytes_of ${size}`).join("\n")}`;
  const printed = spawnSync("bash", { input, encoding: "utf8" }).stdout;
  expect(printed.trim().split("\n").map(Number)).toEqual(sizes.map((size) => Math.floor(parseQuantity(size))));
});
