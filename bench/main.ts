// npm run bench -- [FOLDER...] [--releases FOLDER --chart CHART] [--only PART]
// Each FOLDER is a real repository to measure as well. The parts are check, plan, reach, releases, editing, scaling, growth and limits.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { BIN, measure, percentile } from "./command";
import { startEditing } from "./editing";
import { measureReach } from "./reach";
import { measureReleases, repositoryFrom } from "./releases";
import { EXCESSIVE, GROWING, writeFiles } from "./shapes";
import { SHAPES, writeWorkload } from "./workload";

const ROUNDS = 5;
const row = (name, figures) => console.log(`${name.padEnd(50)}${figures}`);
const ratio = (a, b) => `${(a / b).toFixed(2)} x`;
const cost = ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;

const workload = (scratch, apps, shape) => writeWorkload(join(scratch, `${shape} ${apps}`), apps, shape);

function againstBaseline(name, folder) {
  const check = [BIN, "check", folder];
  const [baseline, text, json, inventory] = measure(
    ROUNDS,
    ["bench/parse-all.mjs", folder],
    check,
    [...check, "--format", "json"],
    [BIN, "inventory", folder],
  );
  row(`${name}: baseline`, cost(baseline));
  row(`${name}: check`, `${cost(text)}, ${ratio(text.seconds, baseline.seconds)}`);
  row(`${name}: check --format json`, `${cost(json)}, ${ratio(json.seconds, baseline.seconds)}`);
  row(`${name}: inventory`, `${cost(inventory)}, ${ratio(inventory.seconds, text.seconds)} a check`);
}

function scaling(scratch, shape) {
  const sizes = [200, 2000];
  const folders = sizes.map((apps) => workload(scratch, apps, shape));
  const [small, large] = measure(3, ...folders.map((folder) => [BIN, "check", folder]));
  if (!large.stdout.includes(": 200 warnings.")) throw new Error(`${shape}: the 200 faults were not found`);
  row(
    `10 x the apps, ${shape}`,
    `${cost(large)}; time ${ratio(large.seconds, small.seconds)}, memory ${ratio(large.megabytes, small.megabytes)}`,
  );
}

function growth(scratch, name, { files, args = ["check"], says }) {
  const sizes = [200, 2000];
  const runs = measure(
    3,
    ...sizes.map((count) => [BIN, ...args, writeFiles(join(scratch, `${name} ${count}`), files(count))]),
  );
  const [small, large] = runs;
  if (!runs.every(({ stdout, stderr }, index) => (stdout + stderr).includes(says(sizes[index]))))
    throw new Error(`${name}: the run did not say "${says("N")}"`);
  row(`10 x the ${name}`, `${cost(large)}; time ${ratio(large.seconds, small.seconds)}`);
}

function limit(scratch, name, files) {
  const [run] = measure(3, ["--max-old-space-size=512", BIN, "check", writeFiles(join(scratch, name), files())]);
  if (!/^skipped [^]*: 1 warning/m.test(run.stdout)) throw new Error(`${name}: not refused, or the rest not checked`);
  row(`refusing ${name}`, cost(run));
}

async function editing(scratch, shape) {
  const servers = [];
  for (const apps of [20, 2000]) servers.push(await startEditing(workload(scratch, apps, shape)));
  const times = [[], []];
  for (let round = 0; round < 10; round++) {
    for (const [index, server] of servers.entries()) times[index].push(...(await server.edit(50)));
  }
  const [few, many] = times.map((list) => percentile(list, 0.95));
  row(
    `edit to diagnostics, p95, ${shape}`,
    `${many.toFixed(1)} ms; ${few.toFixed(1)} ms among 20 apps, ${ratio(many, few)}`,
  );
  const heaps = [await servers[1].heapMegabytes()];
  while (heaps.length < 3) heaps.push(await servers[1].edit(5000).then(servers[1].heapMegabytes));
  row("heap, then after each 5,000 edits", heaps.map((heap) => `${heap.toFixed(1)} MB`).join(", "));
  for (const server of servers) server.stop();
}

function planning(scratch) {
  const root = repositoryFrom(workload(scratch, 2000, "distinct"), join(scratch, "planned"));
  const claim = readdirSync(root, { recursive: true }).find((path) => /(claim|pvc)[^/]*\.yaml$/.test(path));
  rmSync(join(root, claim));
  const [check, plan] = measure(ROUNDS, [BIN, "check", root], [BIN, "plan", root, "--since", "HEAD"]);
  if (!plan.stdout.includes("1 to destroy")) throw new Error("the deleted claim was not found");
  row("10,001 files: plan", `${cost(plan)}, ${ratio(plan.seconds, check.seconds)} a check`);
}

function reach(scratch) {
  const { check, ofTag, ofSize } = measureReach(scratch, 300, 3);
  row("300 releases, empty cache: check", cost(check));
  row("plan of one new image tag", `${cost(ofTag)}, ${ratio(ofTag.seconds, check.seconds)} a check`);
  row("plan of one larger claim", `${cost(ofSize)}, ${ratio(ofSize.seconds, check.seconds)} a check`);
}

function releases(scratch, folder, chart) {
  const { releases: count, helm, without, first, second, planned } = measureReleases(scratch, folder, chart, 3);
  const added = (run) => `${cost(run)}, adds ${ratio(run.seconds - without.seconds, helm.seconds)} the loop`;
  row(`${count} releases: a loop of helm template`, cost(helm));
  row("check, with no chart", cost(without));
  row("check, first run", added(first));
  row("check, second run", added(second));
  row("plan, second run", `${cost(planned)}, ${ratio(planned.seconds, second.seconds)} a check`);
}

async function main(scratch) {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { releases: text, chart: text, only: text },
  });
  process.env.CLAIMCHECK_CACHE = join(scratch, "cache");
  const parts = {
    check() {
      againstBaseline("10,001 files", workload(scratch, 2000, "distinct"));
      for (const folder of positionals) againstBaseline(basename(folder), folder);
    },
    plan: () => planning(scratch),
    reach: () => reach(scratch),
    releases: () => values.releases && releases(scratch, values.releases, values.chart),
    async editing() {
      for (const shape of ["distinct", "a kustomization each"]) await editing(scratch, shape);
    },
    scaling: () => SHAPES.forEach((shape) => scaling(scratch, shape)),
    growth: () => Object.entries(GROWING).forEach(([name, shape]) => growth(scratch, name, shape)),
    limits: () => Object.entries(EXCESSIVE).forEach(([name, files]) => limit(scratch, name, files)),
  };
  row("machine", `${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
  for (const [name, run] of Object.entries(parts)) if ((values.only ?? name) === name) await run();
}

const scratch = mkdtempSync(join(tmpdir(), "claimcheck-bench-"));
void main(scratch).finally(() => rmSync(scratch, { recursive: true }));
