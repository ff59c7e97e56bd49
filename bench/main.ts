// npm run bench [-- FOLDER...]: each FOLDER is a real repository to measure as well.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { BIN, measure, percentile } from "./command";
import { startEditing } from "./editing";
import { SHAPES, writeWorkload } from "./workload";

const ROUNDS = 5;
const row = (name, figures) => console.log(`${name.padEnd(50)}${figures}`);
const ratio = (a, b) => `${(a / b).toFixed(2)} x`;
const cost = ({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;

const workload = (scratch, apps, shape) => writeWorkload(join(scratch, `${shape} ${apps}`), apps, shape);

function againstBaseline(name, folder) {
  const check = [BIN, "check", folder];
  const [baseline, text, json] = measure(ROUNDS, ["bench/parse-all.mjs", folder], check, [
    ...check,
    "--format",
    "json",
  ]);
  row(`${name}: baseline`, cost(baseline));
  row(`${name}: check`, `${cost(text)}, ${ratio(text.seconds, baseline.seconds)}`);
  row(`${name}: check --format json`, `${cost(json)}, ${ratio(json.seconds, baseline.seconds)}`);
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

async function main(scratch) {
  row("machine", `${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
  againstBaseline("10,001 files", workload(scratch, 2000, "distinct"));
  for (const folder of process.argv.slice(2)) againstBaseline(basename(folder), folder);
  for (const shape of ["distinct", "a kustomization each"]) await editing(scratch, shape);
  for (const shape of SHAPES) scaling(scratch, shape);
}

const scratch = mkdtempSync(join(tmpdir(), "claimcheck-bench-"));
void main(scratch).finally(() => rmSync(scratch, { recursive: true }));
