// One step of action.yml. Inputs and labels become arguments here, and no shell reads them.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../dist/claimcheck.js", import.meta.url));
const LABEL = "allow:";

const step = process.argv[2];
const inputs = JSON.parse(process.env.INPUTS);
const event = JSON.parse(readFileSync(process.env.GITHUB_EVENT_PATH, "utf8"));

const linesOf = (text) => text.split("\n").flatMap((line) => line.trim() || []);

function stop(status, annotation) {
  // Standard output may be on its way to the job's summary.
  console.error(annotation);
  process.exit(status);
}

for (const name of ["fetch", "check", "fail-on-skipped"]) {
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
    ...(inputs["fail-on-skipped"].toLowerCase() === "true" ? ["--fail-on-skipped"] : []),
  ],
  plan: ["--format=markdown", ...comparison, ...[...linesOf(inputs.allow), ...labels].map((one) => `--allow=${one}`)],
};

function run(own) {
  const args = [COMMAND, step, ...own, "--", ...linesOf(inputs.paths)];
  return spawnSync(process.execPath, args, { stdio: "inherit" }).status ?? 2;
}

// With --since, fetch gets only what the plan needs, and check needs every chart.
const fetchesAll = step === "fetch" && since && inputs.check.toLowerCase() === "true";
process.exitCode = Math.max(fetchesAll ? run([]) : 0, run(flags[step]));
