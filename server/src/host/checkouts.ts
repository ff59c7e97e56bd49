import { dirname, join } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../source/collections";
import type { Host } from "../files/host";
import { isPinnedPath, pinnedFolder, type GitRef, type OtherCheckouts, type Pin } from "../files/other-checkouts";
import { isLookedFor } from "../config/discovery";
import { disk } from "./disk";
import { gitSync, SUBMODULE } from "./git";
import { splitBatch } from "./git-commit";
import { GitRefs } from "./git-refs";
import { keptRemote, type KeptRemote } from "./remote-cache";
import { sealedTree, treeFilesIn } from "./sealed-tree";

interface Options {
  readonly cache: string;
  /** A repository's own settings can make git run programs. */
  readonly mayRunGit: boolean;
  /** The revision that the working tree is compared with. */
  readonly since?: string | undefined;
}

/** Commits of the clone, and what is in the cache. Each is read when a build first asks for it, and nothing uses the network. */
export class Checkouts implements OtherCheckouts {
  private readonly refs = new Map<string, GitRefs>();
  private readonly pins = new Map<string, { repository: string; ref: GitRef; pin: Pin }>();
  private readonly commits = new Map<string, Host | undefined>();
  private readonly remotes = new Map<string, KeptRemote | undefined>();
  /** By their ids, since most files are the same in every commit. */
  private readonly blobs = new Map<string, Buffer>();

  constructor(private readonly options: Options) {}

  get cache(): string {
    return this.options.cache;
  }

  pin(repository: string, ref: GitRef): Pin {
    const key = JSON.stringify([repository, ref]);
    const known = this.pins.get(key) ?? { repository, ref, pin: this.resolve(repository, ref) };
    this.pins.set(key, known);
    return known.pin;
  }

  filesAt(root: string): Host | undefined {
    return isPinnedPath(root) ? this.commits.get(root) : this.remoteAt(root)?.files;
  }

  remoteAt(root: string): KeptRemote | undefined {
    if (!this.remotes.has(root)) this.remotes.set(root, keptRemote(this.options.cache, root));
    return this.remotes.get(root);
  }

  /** Says whether a build has asked for any of these. */
  forgetRemotes(roots: readonly string[]): boolean {
    return roots.filter((root) => this.remotes.delete(root)).length > 0;
  }

  /** Asks git again, and says whether a ref that a build has asked for now means something else. */
  refreshPins(): boolean {
    const known = [...this.pins.values()];
    this.pins.clear();
    this.refs.clear();
    for (const [root, files] of this.commits) if (!files) this.commits.delete(root);
    return known.filter(({ repository, ref, pin }) => !isDeepStrictEqual(pin, this.pin(repository, ref))).length > 0;
  }

  private resolve(repository: string, ref: GitRef): Pin {
    if (!this.options.mayRunGit || !disk.exists(join(repository, ".git"))) return { state: "lacking" };
    const refs = this.refs.get(repository) ?? new GitRefs(repository, this.options.since);
    this.refs.set(repository, refs);
    const resolved = refs.resolve(ref);
    if ("state" in resolved) return resolved;
    const root = pinnedFolder(resolved.commit);
    if (!this.commits.has(root)) this.commits.set(root, this.readCommit(repository, resolved.commit));
    return this.commits.get(root) ? { state: "pinned", root } : { state: "lacking" };
  }

  /** Nothing where a partial clone lacks some of it, since those files would seem deleted. */
  private readCommit(repository: string, commit: string): Host | undefined {
    try {
      const objects = String(
        gitSync(repository, ["rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", commit]),
      );
      if (/^\?/m.test(objects)) return undefined;
      const files = treeFilesIn(String(gitSync(repository, ["ls-tree", "-r", "-z", commit])));
      const likely = groupBy(
        files.filter(({ mode, name }) => mode !== SUBMODULE && isLookedFor(name)),
        ({ name }) => dirname(name),
      );
      return sealedTree(pinnedFolder(commit), files, (file) => {
        // One run of git serves a folder.
        const wanted = this.blobs.has(file.id) ? [] : [file, ...(likely.get(dirname(file.name)) ?? [])];
        const batch =
          wanted.length > 0
            ? gitSync(repository, ["cat-file", "--batch"], wanted.map(({ id }) => `${id}\n`).join(""))
            : undefined;
        for (const [id, bytes] of batch ? splitBatch(batch) : []) this.blobs.set(id, bytes);
        return this.blobs.get(file.id) ?? Buffer.alloc(0);
      });
    } catch {
      return undefined;
    }
  }
}
