import { isWithin } from "../files/paths";
import type { Helm, HelmJob } from "../builds/helm/helm";
import type { BuildSet } from "../builds/build-set";
import { HCL_PARSER, loadHclParser } from "../builds/terraform/syntax";

/** Has helm do, in the background, the jobs that builds are waiting for. */
export class Renders {
  private readonly running = new Map<string, { readonly controller: AbortController; readonly done: Promise<void> }>();
  private isStopped = false;
  private finished = new Set<string>();
  /** Jobs whose failure helm has forgotten, though a build may still show it. */
  private readonly failed = new Set<string>();

  /** `onFinished` calls for `takeFinished`. */
  constructor(
    private readonly helm: Helm,
    private readonly onFinished: () => void,
  ) {}

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  get count(): number {
    return this.running.size;
  }

  /** Starts these jobs, and stops any other. */
  follow(wanted: readonly HelmJob[], needsParser = false): void {
    const jobs = new Map(wanted.map((job) => [job.key, (signal: AbortSignal) => this.helm.run(job, signal)]));
    if (needsParser) jobs.set(HCL_PARSER, loadHclParser);
    for (const [key, { controller }] of this.running) {
      if (!jobs.has(key) && this.running.delete(key)) controller.abort();
    }
    for (const [key, run] of jobs) {
      if (this.isStopped || this.running.has(key) || this.finished.has(key)) continue;
      const controller = new AbortController();
      const done = run(controller.signal).then(() => {
        if (controller.signal.aborted) return;
        this.running.delete(key);
        this.finished.add(key);
        this.onFinished();
      });
      this.running.set(key, { controller, done });
    }
  }

  /** A build that is made again from now on asks helm again. */
  forgetFailures(): void {
    for (const key of this.helm.forgetFailures?.() ?? []) this.failed.add(key);
  }

  /** Has every build that helm failed on made again. */
  retry(): void {
    this.forgetFailures();
    for (const key of this.failed) this.finished.add(key);
    this.failed.clear();
  }

  /** Ends every job, and starts none from now on. */
  async stop(): Promise<void> {
    const stopping = this.idle("all");
    this.follow([]);
    this.isStopped = true;
    await stopping;
  }

  /** The keys of the jobs whose results have changed since the last call. */
  takeFinished(): ReadonlySet<string> {
    const { finished } = this;
    if (finished.size > 0) this.finished = new Set();
    return finished;
  }

  /** Resolves when one of the running jobs ends, or all of them. */
  async idle(until: "any" | "all"): Promise<void> {
    const runs = Array.from(this.running.values(), ({ done }) => done);
    if (runs.length > 0) await (until === "any" ? Promise.race(runs) : Promise.all(runs));
  }
}

/** Whether a build that this file or folder has a hand in is waiting for helm. */
export const isAwaited = ({ pending, awaitsParser }: BuildSet, path: string): boolean =>
  awaitsParser === true || pending.some(({ files }) => [...files.keys()].some((file) => isWithin(file, path)));
