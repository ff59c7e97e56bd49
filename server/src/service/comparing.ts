import type { Delta, Revision } from "../index/revision";
import { Change } from "../changes/change";
import type { Rule } from "../rules/rule";
import { judgeChange, type ChangeVerdict } from "../findings/occurrences";

/** Keeps the change from a git revision to the present, and what the rules say of it, until either side changes. */
export class Comparing {
  #result: { readonly change: Change; readonly verdict: ChangeVerdict } | undefined;
  /** The plain files that may differ. Nothing until all have been compared once. */
  #files: Set<string> | undefined;

  constructor(
    readonly past: Revision,
    private readonly present: Revision,
    private readonly rules: readonly Rule[],
    private readonly changedFiles: () => readonly string[],
  ) {}

  get change(): Change {
    return this.result.change;
  }

  get verdict(): ChangeVerdict {
    return this.result.verdict;
  }

  invalidate({ files }: Pick<Delta, "files">): void {
    this.#result = undefined;
    for (const path of files) this.#files?.add(path);
  }

  /** The change to a fork of the present. */
  changeTo(fork: Revision, { files }: Delta): Change {
    return new Change(this.past, fork, this.change.changedFiles, [...this.change.files, ...files]);
  }

  private get result() {
    if (!this.#result) {
      const change = new Change(this.past, this.present, this.changedFiles(), this.#files);
      this.#files = new Set(change.files);
      this.#result = { change, verdict: judgeChange(change, this.rules) };
    }
    return this.#result;
  }
}
