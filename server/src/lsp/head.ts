import { watch, type FSWatcher } from "node:fs";
import { join } from "node:path/posix";
import { reasonOf, type Host } from "../files/host";
import { isWithin, repositoryOf } from "../files/paths";
import { disk } from "../host/disk";
import { changedSince, gitFolderOf, resolveCommit } from "../host/git";
import { readCommits } from "../host/git-commit";
import { toNative } from "../host/paths";

/** The files of HEAD and the workspace folders that have no HEAD, or the reason why there is nothing to compare with. */
export type Head =
  | { readonly files: Host; readonly uncommitted: readonly string[] }
  | { readonly files?: undefined; readonly uncommitted?: undefined; readonly reason: string };

/** Git touches its folder several times in one commit or checkout. */
const SETTLE_MS = 150;

/** Follows git HEAD through commits and checkouts. */
export class HeadWatcher {
  private roots: readonly string[] = [];
  private readonly watchers = new Map<string, FSWatcher>();
  private known: string | undefined;
  private timer: NodeJS.Timeout | undefined;
  private queue = Promise.resolve();

  /** `onFiles` gets the files of the working tree that differ from HEAD. */
  constructor(
    private readonly onChange: (head: Head) => void,
    private readonly onFiles: (changed: readonly string[]) => void,
  ) {}

  follow(roots: readonly string[]): void {
    this.roots = roots;
    this.refresh();
  }

  refreshSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refresh(), SETTLE_MS).unref();
  }

  /** What git ignores belongs to HEAD as well, so the same commit has other files once that changes. */
  reread(): Promise<void> {
    this.queue = this.queue.then(() => void (this.known = undefined));
    this.refresh();
    return this.queue;
  }

  private refresh(): void {
    this.queue = this.queue.then(() => this.read()).catch((error: unknown) => this.report(reasonOf(error)));
  }

  private async read(): Promise<void> {
    const repositories = [...new Set(this.roots.flatMap((root) => repositoryOf(root, disk) ?? []))];
    if (repositories.length === 0) throw new Error("this is not a git repository");
    for (const folder of repositories) {
      const gitFolder = await gitFolderOf(folder);
      // A new tag leaves no other trace, and a source may be pinned to it.
      for (const one of [gitFolder, join(gitFolder, "refs/tags")]) if (disk.exists(one)) this.watch(one);
    }
    const heads = await Promise.allSettled(repositories.map((folder) => resolveCommit(folder, "HEAD")));
    const commits = heads.flatMap((head) => (head.status === "fulfilled" ? [head.value] : []));
    if (commits.length === 0) throw new Error("the repository has no commit yet");
    this.onFiles(await changedSince(commits));
    const uncommitted = this.roots.filter((root) => !commits.some(({ folder }) => isWithin(root, folder)));
    const identity = JSON.stringify([commits, uncommitted]);
    if (identity === this.known) return;
    const files = await readCommits(commits);
    this.known = identity;
    this.onChange({ files, uncommitted });
  }

  private report(reason: string): void {
    if (reason !== this.known) this.onChange({ reason });
    this.known = reason;
  }

  /** Editors leave the git folder out of their own watching. */
  private watch(gitFolder: string): void {
    if (this.watchers.has(gitFolder)) return;
    const watcher = watch(toNative(gitFolder), { persistent: false }, () => this.refreshSoon());
    this.watchers.set(
      gitFolder,
      watcher.on("error", () => this.watchers.delete(gitFolder)),
    );
  }
}
