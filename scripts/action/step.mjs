// One step of action.yml. Inputs and labels become arguments here, and no shell reads them.
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { keepComment } from "./comment.mjs";
import { shortened } from "./shortened.mjs";

const COMMAND = fileURLToPath(new URL("../../dist/claimcheck.js", import.meta.url));
const LABEL = "allow:";
const SUMMARY_BYTES = 1024 * 1024;
const NO_PLAN = "### The plan could not be made\n\nThe job's log says why.\n";

// The token is for the comment alone: git, helm and their plugins do not get it.
const { COMMENT_TOKEN: token, ...env } = process.env;
const step = process.argv[2];
const inputs = JSON.parse(process.env.INPUTS);
const event = JSON.parse(readFileSync(process.env.GITHUB_EVENT_PATH, "utf8"));

const linesOf = (text) => text.split("\n").flatMap((line) => line.trim() || []);
const isOn = (name) => inputs[name].toLowerCase() === "true";

function stop(status, annotation) {
  console.log(annotation);
  process.exit(status);
}

for (const name of ["fetch", "check", "comment", "fail-on-skipped"]) {
  if (!["true", "false"].includes(inputs[name].toLowerCase())) stop(2, `::error::${name} must be true or false`);
}

const { pull_request: request, merge_group: group } = event;
const since = inputs.since || (request ? `origin/${request.base.ref}...` : group?.base_sha);
if (step === "plan" && !since) stop(0, "::notice::Nothing was planned: outside a pull request, set the input since.");
// There, the checkout is the base unless the workflow says otherwise, and a plan would find no change.
if (step === "plan" && !inputs.since && process.env.GITHUB_EVENT_NAME === "pull_request_target")
  stop(2, "::error::On pull_request_target, check out the change and set the input since.");

const comparison = since ? [`--since=${since}`] : [];
const labels = (request?.labels ?? []).flatMap(({ name }) => (name.startsWith(LABEL) ? name.slice(LABEL.length) : []));
const flags = {
  fetch: comparison,
  check: [
    "--format=github",
    `--fail-on=${inputs["fail-on"]}`,
    ...(isOn("fail-on-skipped") ? ["--fail-on-skipped"] : []),
  ],
  plan: ["--format=markdown", ...comparison, ...[...linesOf(inputs.allow), ...labels].map((one) => `--allow=${one}`)],
};

function run(own, output = "inherit") {
  const args = [COMMAND, step, ...own, "--", ...linesOf(inputs.paths)];
  const options = { env, stdio: ["inherit", output, "inherit"], encoding: "utf8", maxBuffer: Infinity };
  const { status, stdout } = spawnSync(process.execPath, args, options);
  process.exitCode = Math.max(process.exitCode ?? 0, status ?? 2);
  return stdout;
}

if (step === "plan") {
  // Without a plan there is still a comment, so that an earlier "passes" does not stand.
  const plan = run(flags.plan, "pipe") || NO_PLAN;
  console.log(plan);
  appendFileSync(env.GITHUB_STEP_SUMMARY, shortened(plan, SUMMARY_BYTES));
  if (request && isOn("comment")) await keepComment(plan, request, linesOf(inputs.paths), token);
} else if (step === "fetch") {
  // With --since, fetch gets only what the plan needs, and check needs every chart.
  if (since && isOn("check")) run([]);
  run(flags.fetch);
  if (process.exitCode !== 0)
    stop(0, "::warning::Not everything could be fetched. The plan fails if it lacks any of it.");
} else run(flags.check);
