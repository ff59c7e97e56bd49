// The action's own steps, run by bash as GitHub's runner would run them.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { parse } from "yaml";
import { helmHome } from "../../support/chart-repositories";
import { ROOT } from "../../support/sources";
import { temporaryFolder } from "../../support/workspace";

export const TOKEN = "token-of-the-job";
export const action = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));
export const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([key, one]) => [key, map(one)]));

/** Gives each step's exit code and log by its name, and the job's summary. With no `actionPath`, nothing is built. */
export async function runAction(cwd, { given = {}, event = {}, actionPath, env, matrix = null } = {}) {
  // There is a comment only where the test has a server to take it.
  const comment = String(Boolean(env?.GITHUB_API_URL));
  const inputs = { ...mapValues(action.inputs, (input) => input.default), comment, ...given };
  const runner = temporaryFolder({ "event.json": JSON.stringify(event), "summary.md": "" });
  const expressions = {
    "${{ toJSON(inputs) }}": JSON.stringify(inputs),
    "${{ github.token }}": TOKEN,
    "${{ toJSON(matrix) }}": JSON.stringify(matrix),
    "${{ inputs.fetch == 'true' }}": inputs.fetch === "true",
    "${{ !cancelled() && steps.build.outcome == 'success' }}": true,
    "${{ !cancelled() && steps.build.outcome == 'success' && inputs.check == 'true' }}": inputs.check === "true",
  };
  const evaluate = (expression) => expressions[expression] ?? expect.unreachable(expression);
  const results = {};
  for (const step of action.runs.steps) {
    if (step.id === "build" ? !actionPath : !evaluate(step.if)) continue;
    const environment = {
      ...process.env,
      ...helmHome(runner),
      CLAIMCHECK_CACHE: join(runner, "cache"),
      GITHUB_ACTION_PATH: actionPath ?? ROOT,
      GITHUB_EVENT_PATH: join(runner, "event.json"),
      GITHUB_STEP_SUMMARY: join(runner, "summary.md"),
      ...env,
      ...mapValues(step.env ?? {}, evaluate),
    };
    const args = ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run];
    const ended = await promisify(execFile)(step.shell, args, { cwd, env: environment }).catch((error) => error);
    results[step.name] = { code: ended.code ?? 0, log: ended.stdout + ended.stderr };
  }
  return { ...results, summary: readFileSync(join(runner, "summary.md"), "utf8") };
}

export const pullRequest = (...labels) => ({
  pull_request: { number: 7, head: { sha: "c0ffee" }, base: { ref: "main" }, labels: labels.map((name) => ({ name })) },
});
