import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { onExit } from "signal-exit";
import { reasonOf } from "../files/host";
import { chartFilesOf, type ChartFiles, type Helm, type HelmJob, type HelmResult } from "../builds/helm/helm";
import { PastLimit, runProgram, type Printed } from "./program";
import { Renderings } from "./renderings";

const TIME_LIMIT_MS = 30_000;
const MOST_IN_MEMORY = 256 * 1024 * 1024;

/** After so long without a job, helm is asked for its version again. */
const PAUSE_MS = 2000;

interface Run {
  readonly done: Promise<void>;
  readonly controller: AbortController;
  waiting: number;
}

/** Runs helm on temporary copies of charts, a few at a time, and never twice for one job. */
export class HelmProcess implements Helm {
  private readonly outputs = new LRUCache<string, { readonly output: string }>({
    max: 1000,
    maxSize: MOST_IN_MEMORY,
    sizeCalculation: ({ output }) => 1 + output.length,
  });
  private readonly failures = new Map<string, HelmResult>();
  /** Nothing until helm has said which it is. */
  private renderings: Renderings | undefined;
  private identified: Promise<void> | undefined;
  private lastEnd = 0;
  private readonly limit = pLimit(Math.min(8, Math.max(2, availableParallelism())));
  private readonly runs = new Map<string, Run>();
  /** The copies in use, by their digests. The releases of one chart share one. */
  private readonly copies = new Map<string, { readonly folder: string; users: number }>();
  private stopWatchingExit: (() => void) | undefined;

  /** `command` is an absolute path, or a name to look for on PATH. Output is kept between runs in `cache`. */
  constructor(
    private readonly command: string,
    private readonly cache: string | undefined,
    private readonly timeLimitMs = TIME_LIMIT_MS,
  ) {}

  resultOf(job: HelmJob): HelmResult | undefined {
    const known = this.outputs.get(job.key) ?? this.failures.get(job.key);
    const output = known ? undefined : this.renderings?.get(job.key);
    return output === undefined ? known : { output };
  }

  forgetFailures(): string[] {
    const keys = [...this.failures.keys()];
    this.failures.clear();
    return keys;
  }

  async run(job: HelmJob, signal?: AbortSignal): Promise<void> {
    const known = this.runs.get(job.key);
    const run = known && !known.controller.signal.aborted ? known : this.start(job);
    run.waiting++;
    signal?.addEventListener("abort", () => --run.waiting === 0 && run.controller.abort(), { once: true });
    await run.done;
  }

  private start(job: HelmJob): Run {
    if (this.runs.size === 0 && performance.now() - this.lastEnd > PAUSE_MS) this.identified = undefined;
    const controller = new AbortController();
    const finish = async () => {
      const result = await this.render(job, controller.signal).catch((error: unknown) => this.failureOf(error));
      if ("output" in result) this.outputs.set(job.key, result);
      else if (!controller.signal.aborted) this.failures.set(job.key, result);
      if (this.runs.get(job.key)?.controller === controller) this.runs.delete(job.key);
      this.lastEnd = performance.now();
    };
    const run = { controller, waiting: 0, done: finish() };
    this.runs.set(job.key, run);
    return run;
  }

  private async render(job: HelmJob, signal: AbortSignal): Promise<HelmResult> {
    await (this.identified ??= this.identify());
    const { renderings } = this;
    const kept = renderings?.get(job.key);
    if (kept !== undefined) return { output: kept };
    const apis = job.apiVersions.map((api) => `--api-versions=${api}`);
    const args = [
      "template",
      `--namespace=${job.namespace}`,
      ...apis,
      ...(job.isUpgrade ? ["--is-upgrade"] : []),
      "--skip-tests",
      "--values=-",
      "--",
      job.name,
      "./chart",
    ];
    const { succeeded, stdout, stderr } = await this.withCopy(job.chart, (folder) =>
      this.limit(() => this.helm(args, folder, job.values, signal)),
    );
    if (!succeeded) return { cause: "chart-failed", reason: complaintIn(stderr) };
    renderings?.set(job.key, stdout);
    return { output: stdout };
  }

  /** A version manager's shim stays the same file when helm is switched, so only helm can say which it is. */
  private async identify(): Promise<void> {
    if (this.cache === undefined) return;
    const version = await this.withCopy(chartFilesOf(new Map()), (folder) => this.helm(["version"], folder));
    const program = `${this.command} ${version.stdout}`;
    if (program === this.renderings?.program) return;
    if (this.renderings) this.outputs.clear();
    this.renderings = version.succeeded ? new Renderings(this.cache, program) : undefined;
  }

  private async withCopy<T>({ digest, texts }: ChartFiles, use: (folder: string) => Promise<T>): Promise<T> {
    this.stopWatchingExit ??= onExit(() => this.abandon(), { alwaysLast: true });
    const copy = this.copies.get(digest) ?? { folder: mkdtempSync(join(tmpdir(), "claimcheck-helm-")), users: 0 };
    this.copies.set(digest, copy);
    try {
      for (const [path, text] of copy.users++ === 0 ? texts : []) {
        mkdirSync(dirname(join(copy.folder, "chart", path)), { recursive: true });
        writeFileSync(join(copy.folder, "chart", path), text);
      }
      return await use(copy.folder);
    } finally {
      if (--copy.users === 0) this.remove(digest);
    }
  }

  private helm(args: readonly string[], cwd: string, input?: string, signal?: AbortSignal): Promise<Printed> {
    return runProgram(this.command, args, {
      cwd,
      env: environmentIn(cwd),
      input,
      signal,
      timeLimitMs: this.timeLimitMs,
    });
  }

  private failureOf(error: unknown): HelmResult {
    if (error instanceof PastLimit) return { cause: "chart-failed", reason: `helm ${error.message}` };
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    return { cause: "helm-unavailable", reason: isMissing ? `${this.command} is not installed` : reasonOf(error) };
  }

  private abandon(): void {
    for (const digest of this.copies.keys()) this.remove(digest);
  }

  private remove(digest: string): void {
    const copy = this.copies.get(digest);
    if (copy) rmSync(copy.folder, { recursive: true, force: true, maxRetries: 3 });
    this.copies.delete(digest);
    if (this.copies.size > 0) return;
    this.stopWatchingExit?.();
    this.stopWatchingExit = undefined;
  }
}

function complaintIn(stderr: string): string {
  const [, own = stderr] = /^Error: ([^]*?)(?:\n\nUse --debug[^]*)?$(?![^])/m.exec(stderr) ?? [];
  return own.trim().replace(/\s+/g, " ") || "helm failed, and did not say why";
}

/** Leaves helm no cluster, plugin, repository or credential of the user's. A run is too short to need much garbage collection. */
function environmentIn(folder: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(HELM_|KUBE)/i.test(name));
  const emptied = ["KUBECONFIG", "HELM_PLUGINS", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "HELM_CACHE_HOME"];
  return {
    GOGC: "800",
    GOMEMLIMIT: "400MiB",
    ...Object.fromEntries([...inherited, ...emptied.map((name) => [name, join(folder, name)] as const)]),
  };
}
