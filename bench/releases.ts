import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { disk } from "../server/src/host/disk";
import { Service } from "../server/src/service/service";
import { BIN, measure } from "./command";

const commit = (cwd) => {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args], { cwd });
  for (const args of [
    ["init", "--quiet"],
    ["add", "--all"],
    ["commit", "--quiet", "--message", "state"],
  ])
    git(...args);
};

/** A copy of a folder, as a git repository. */
export function repositoryFrom(folder, copy) {
  cpSync(folder, copy, { recursive: true });
  execFileSync("chmod", ["-R", "u+w", copy]);
  commit(copy);
  return copy;
}

/** What rendering adds to a check of `folder`, with `chart` standing in for its namesake, against a loop of `helm template`. */
export function measureReleases(scratch, folder, chart, rounds) {
  const root = repositoryFrom(folder, join(scratch, "releases"));
  const [config, cache] = [join(scratch, "charts.yaml"), process.env.CLAIMCHECK_CACHE];
  writeFileSync(config, JSON.stringify({ charts: [{ name: basename(chart), path: resolve(chart) }] }));

  const waiting = { resultOf: () => undefined, run: () => new Promise(() => undefined) };
  const { pending } = new Service(disk, { roots: [root], home: root, configPath: config, helm: waiting }).finish()
    .revision.buildSet;
  const jobs = pending.flatMap(({ output }) => output.pending);
  mkdirSync(join(scratch, "values"));
  const commands = jobs.map(({ name, namespace, values }, index) => {
    writeFileSync(join(scratch, "values", `${index}.yaml`), values);
    return [
      "template",
      name,
      resolve(chart),
      "--namespace",
      namespace,
      "--values",
      join(scratch, "values", `${index}.yaml`),
    ];
  });
  const loop = ["--eval", `for (const args of ${JSON.stringify(commands)}) child_process.execFileSync("helm", args)`];
  const rendering = [BIN, "check", root, "--config", config];
  const cold = Object.assign([...rendering], { before: () => rmSync(cache, { recursive: true, force: true }) });
  const plan = [BIN, "plan", root, "--config", config, "--since", "HEAD"];
  const [helm, without, first, second, planned] = measure(rounds, loop, [BIN, "check", root], cold, rendering, plan);
  return { releases: jobs.length, helm, without, first, second, planned };
}
