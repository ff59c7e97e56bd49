import { execFile, execFileSync } from "node:child_process";
import { join } from "node:path/posix";
import { promisify } from "node:util";
import { disk } from "./disk";
import { fromNative, toNative } from "./paths";

/** Neither a partial clone nor LFS may fetch what it lacks, and the command must not wait for a lock or a password. */
const OPTIONS = {
  encoding: "buffer",
  maxBuffer: Infinity,
  env: {
    ...process.env,
    GIT_NO_LAZY_FETCH: "1",
    GIT_LFS_SKIP_SMUDGE: "1",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_TERMINAL_PROMPT: "0",
    LC_ALL: "C",
  },
} as const;

export const LACKS_FILES = "this clone does not have all the files of that revision";

export async function git(folder: string, args: readonly string[], input = ""): Promise<Buffer> {
  const running = promisify(execFile)("git", args, { ...OPTIONS, cwd: toNative(folder) });
  running.child.stdin?.on("error", () => undefined).end(input);
  try {
    return (await running).stdout;
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: Buffer };
    throw new Error(code === "ENOENT" ? "git is not installed" : complaintIn(String(stderr ?? "")), { cause: error });
  }
}

export const gitSync = (folder: string, args: readonly string[], input = ""): Buffer =>
  execFileSync("git", args, { ...OPTIONS, cwd: toNative(folder), stdio: "pipe", input: Buffer.from(input) });

/** For a command that was given `-z`. */
export async function gitList(folder: string, args: readonly string[], input?: string): Promise<string[]> {
  return String(await git(folder, args, input))
    .split("\0")
    .slice(0, -1);
}

function complaintIn(stderr: string): string {
  if (stderr.includes("promisor remote")) return LACKS_FILES;
  const [, complaint = stderr.split("\n")[0]] = /^fatal: (.*)/m.exec(stderr) ?? [];
  return complaint || "no such revision in this clone";
}

/** A commit of the repository in `folder`. */
export interface Commit {
  readonly folder: string;
  readonly commit: string;
}

/** `REF...` is the merge base of REF and HEAD. */
export async function resolveCommit(folder: string, ref: string): Promise<Commit> {
  const verify = async (name: string) =>
    String(await git(folder, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`])).trim();
  const [, name = ref, other] = /^(.+?)\.{3}(.*)$/.exec(ref) ?? [];
  const commit = await verify(name).catch(async (error: unknown) => {
    throw String(await git(folder, ["rev-list", "--all", "--max-count=1"])) === ""
      ? new Error("the repository has no commit yet")
      : error;
  });
  if (other === undefined) return { folder, commit };
  const base = await git(folder, ["merge-base", commit, await verify(other || "HEAD")]).catch(() => {
    throw new Error("this clone has no merge base for it. If the clone is shallow, fetch more of its history");
  });
  return { folder, commit: String(base).trim() };
}

/** The folder in which a commit or a checkout leaves its traces. */
export async function gitFolderOf(folder: string): Promise<string> {
  return fromNative(String(await git(folder, ["rev-parse", "--absolute-git-dir"])).trim());
}

/** The files that the next commit deletes. A rename counts, since it leaves the old name behind. */
export async function stagedDeletions(folder: string): Promise<string[]> {
  const names = await gitList(folder, ["diff", "--cached", "--name-only", "--no-renames", "--diff-filter=D", "-z"]);
  return names.map((name) => join(folder, name));
}

export const SUBMODULE = "160000";
export const LINK = "120000";

/** The files of the working tree that differ from these commits, those that git does not track yet included. */
export async function changedSince(commits: readonly Commit[]): Promise<string[]> {
  const lists = commits.map(async ({ folder, commit }) => {
    const [diff, untracked] = await Promise.all([
      gitList(folder, ["diff", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "-z", commit, "--"]),
      gitList(folder, ["ls-files", "-z", "--others", "--exclude-standard"]),
    ]);
    // Each change is `:MODE MODE ID ID STATUS`, and then its path.
    const changes = diff.flatMap((name, at) =>
      at % 2 === 1 ? { path: join(folder, name), fields: diff[at - 1]?.split(" ") ?? [] } : [],
    );
    const submodules = changes
      .filter(({ path, fields }) => fields[0] === `:${SUBMODULE}` && disk.exists(join(path, ".git")))
      // A commit that the clone lacks is reported when it is read.
      .map(({ path, fields }) => changedSince([{ folder: path, commit: fields[2] ?? "" }]).catch(() => []));
    return [
      ...changes.map(({ path }) => path),
      ...untracked.map((name) => join(folder, name)),
      ...(await Promise.all(submodules)).flat(),
    ];
  });
  return (await Promise.all(lists)).flat();
}
