import type { GitRef, Pin } from "../files/other-checkouts";
import { gitSync } from "./git";
import { highestTag, isCommitId, isExactVersion } from "./tag-ranges";

/** A commit, or why there is none to read. */
export type Resolved = { readonly commit: string } | { readonly state: Exclude<Pin["state"], "pinned"> };

const branchIn = (ref: string) => /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref)?.[1];

/** The refs of a clone at one moment. A name from a manifest is only looked up among them, and reaches git only as a commit's id. */
export class GitRefs {
  private readonly objects = new Map<string, string>();
  private readonly defaults = new Set<string | undefined>();
  #followed: ReadonlySet<string | undefined> | undefined;
  #released: readonly string[] | undefined;

  /** `since` is the revision that the working tree is compared with. */
  constructor(
    private readonly folder: string,
    private readonly since: string | undefined,
  ) {
    for (const line of this.lines("for-each-ref", "--format=%(refname) %(objectname) %(symref)")) {
      const [name = "", id = "", target] = line.split(" ");
      this.objects.set(name, id);
      if (target && name === "refs/remotes/origin/HEAD") this.defaults.add(branchIn(target));
    }
  }

  resolve({ name, isRange }: GitRef): Resolved {
    if (isRange) return this.resolveRange(name);
    const branch = name.replace(/^refs\/heads\//, "");
    const tag = this.objects.get(name.startsWith("refs/") && branch === name ? name : `refs/tags/${name}`);
    if (tag !== undefined) return this.commitOf(tag);
    if (this.defaults.has(branch)) return { state: "default" };
    if (this.followed.has(branch)) return { state: "followed" };
    // The cluster gets what was pushed.
    const pushed = [...this.objects.keys()].filter(
      (ref) => ref.startsWith("refs/remotes/") && branchIn(ref) === branch,
    );
    const tips = [`refs/remotes/origin/${branch}`, ...pushed, `refs/heads/${branch}`];
    const [id = isCommitId(name) ? name : undefined] = tips.flatMap((ref) => this.objects.get(ref) ?? []);
    return id === undefined ? { state: "lacking" } : this.commitOf(id);
  }

  /** A range that takes the latest release will take the next one with no change to a manifest, so the edit itself is gated. */
  private resolveRange(range: string): Resolved {
    const tags = [...this.objects.keys()].flatMap((ref) => /^refs\/tags\/(.+)$/.exec(ref)?.[1] ?? []);
    const tag = highestTag(tags, range);
    if (tag === undefined) return { state: "lacking" };
    const released = (this.#released ??= this.lines(
      "for-each-ref",
      "--merged=HEAD",
      "--format=%(refname:strip=2)",
      "refs/tags",
    ));
    // A shallow clone does not show which tags lie behind HEAD.
    const latest = highestTag(released, "*") ?? highestTag(tags, "*") ?? tag;
    const isOpen = !isExactVersion(range) && highestTag([latest], range) !== undefined;
    return isOpen ? { state: "default" } : this.commitOf(this.objects.get(`refs/tags/${tag}`) ?? "");
  }

  /** The branch that is checked out, and the one that the change is to be merged into. */
  private get followed(): ReadonlySet<string | undefined> {
    const named = (ref: string) =>
      this.lines("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", ref).flatMap(
        (full) => branchIn(full) ?? [],
      );
    const targets = (ref: string) => {
      const branches = named(ref);
      // CI often gives only a commit. Any branch that has it may then be the target.
      return branches.length > 0
        ? branches
        : this.lines("for-each-ref", `--contains=${ref}`, "--format=%(refname)").map(branchIn);
    };
    return (this.#followed ??= new Set([
      ...named("HEAD"),
      ...(this.since === undefined ? [] : targets(this.since.replace(/\.{3}.*/, ""))),
    ]));
  }

  private commitOf(id: string): Resolved {
    const [commit] = this.lines("rev-parse", "--verify", "--quiet", `${id}^{commit}`);
    return commit === undefined ? { state: "lacking" } : { commit };
  }

  /** None where git fails, is not installed, or finds no repository. */
  private lines(...args: string[]): string[] {
    try {
      return String(gitSync(this.folder, args)).split("\n").filter(Boolean);
    } catch {
      return [];
    }
  }
}
