import { addTo, groupBy } from "../source/collections";
import { isSameWriting, Value } from "../source/value";
import { listingOf, type FileReader } from "../files/file-reader";
import type { ManifestFile } from "../files/manifest-file";
import type { GitRef, Pin } from "../files/other-checkouts";
import type { Config } from "../config/config";
import type { Layout } from "../config/layout";
import type { Helm, HelmJob, HelmResult } from "./helm/helm";

/** All that builds can read. */
export interface World {
  readonly files: FileReader;
  readonly layout: Layout;
  readonly configs: readonly Config[];
  readonly helm: Helm;
  /** The folders of the workspace's own charts. */
  readonly charts: readonly string[];
}

/** How the list of the workspace's charts appears among reads. */
export const CHART_LIST = "charts";

/** A result, with all that it was computed from. */
interface Evaluation {
  readonly key: string;
  readonly inputs: unknown;
  readonly reads: ReadonlySet<string>;
  readonly parts: readonly Evaluation[];
  readonly result: unknown;
}

const MOST_SCANS = 8;

/** The results that a revision keeps for as long as nothing that they read changes. */
export class Memo {
  #byKey: Map<string, Evaluation[]> | undefined;
  #scans = 0;

  constructor(private readonly evaluations: Evaluation[] = []) {}

  find(key: string, inputs: unknown): Evaluation | undefined {
    // An edit makes a new memo and asks it for only a few results, which costs less than indexing them all.
    if (++this.#scans > MOST_SCANS) this.#byKey ??= groupBy(this.evaluations, (one) => one.key);
    const candidates = this.#byKey ? this.#byKey.get(key) : this.evaluations;
    return candidates?.find((evaluation) => evaluation.key === key && isSameInput(evaluation.inputs, inputs));
  }

  add(evaluation: Evaluation): void {
    this.evaluations.push(evaluation);
    if (this.#byKey) addTo(this.#byKey, evaluation.key, evaluation);
  }

  reads(): Set<string> {
    return new Set(this.evaluations.flatMap(({ reads }) => [...reads]));
  }

  /** The keys of the results that these changes outdate, and a memo of the rest. This one, if there are none. */
  split(changed: ReadonlySet<string>): { stale: ReadonlySet<string>; rest: Memo } {
    const stale = new Set(this.evaluations.filter(({ reads }) => overlap(reads, changed)));
    const rest = stale.size === 0 ? this : new Memo(this.evaluations.filter((one) => !stale.has(one)));
    return { stale: new Set(Array.from(stale, ({ key }) => key)), rest };
  }

  copy(): Memo {
    return new Memo([...this.evaluations]);
  }
}

/** The one way in which a build reads anything. Each read is recorded, a miss included. */
export class Reader implements FileReader {
  /** With those of the results that it asked for. */
  readonly reads = new Set<string>();
  private readonly parts: Evaluation[] = [];

  constructor(
    private readonly world: World,
    private readonly memo: Memo,
  ) {}

  /** A change of configuration starts a new revision, so this needs no record. */
  get layout(): Layout {
    return this.world.layout;
  }

  get configs(): readonly Config[] {
    return this.world.configs;
  }

  file(path: string): ManifestFile | undefined {
    this.reads.add(path);
    return this.world.files.file(path);
  }

  refusal(path: string): string | undefined {
    this.reads.add(path);
    return this.world.files.refusal(path);
  }

  list(folder: string): readonly string[] | undefined {
    this.reads.add(listingOf(folder));
    return this.world.files.list(folder);
  }

  subfolders(folder: string): readonly string[] {
    this.reads.add(listingOf(folder));
    return this.world.files.subfolders(folder);
  }

  /** A ref that comes to mean something else starts a new revision too. */
  pin(repository: string, ref: GitRef): Pin {
    return this.layout.options.checkouts?.pin(repository, ref) ?? { state: "lacking" };
  }

  charts(): readonly string[] {
    this.reads.add(CHART_LIST);
    return this.world.charts;
  }

  /** Nothing until helm has run. */
  helm(job: HelmJob): HelmResult | undefined {
    this.reads.add(job.key);
    return this.world.helm.resultOf(job);
  }

  /** `compute` may depend only on `inputs` and on what it reads. One key always goes with one type. */
  remember<T>(key: string, inputs: unknown, compute: (reader: Reader) => T, mayKeep = () => true): T {
    let evaluation = this.memo.find(key, inputs);
    if (evaluation) this.parts.push(evaluation);
    else {
      const reader = new Reader(this.world, this.memo);
      try {
        evaluation = { key, inputs, result: compute(reader), reads: reader.reads, parts: reader.parts };
      } catch (error) {
        for (const read of reader.reads) this.reads.add(read);
        throw error;
      }
      if (mayKeep()) {
        this.memo.add(evaluation);
        this.parts.push(evaluation);
      }
    }
    for (const read of evaluation.reads) this.reads.add(read);
    return evaluation.result as T;
  }

  /** Only the results that were asked for through this reader. */
  used(): Memo {
    const used = new Set(this.parts);
    for (const { parts } of used) for (const part of parts) used.add(part);
    return new Memo([...used]);
  }
}

export function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  const [few, many] = a.size < b.size ? [a, b] : [b, a];
  for (const item of few) if (many.has(item)) return true;
  return false;
}

/** Inputs are plain data with values in it. */
export function isSameInput(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (a instanceof Value || b instanceof Value) return a instanceof Value && b instanceof Value && isSameWriting(a, b);
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  const ours = Object.entries(a);
  const theirs = new Map(Object.entries(b));
  return ours.length === theirs.size && ours.every(([key, part]) => isSameInput(part, theirs.get(key)));
}
