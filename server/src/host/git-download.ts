import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import { LIMITS } from "../source/limits";
import type { GitRef } from "../files/other-checkouts";
import { isLookedFor } from "../config/discovery";
import { isPacked } from "../builds/helm/chart";
import { isRefName } from "../builds/remote";
import { CannotFetch } from "../builds/helm/address";
import { git, LINK, SUBMODULE } from "./git";
import { splitBatch } from "./git-commit";
import { fromNative } from "./paths";
import { PastLimit, runProgram } from "./program";
import type { Download } from "./remote-cache";
import { treeFilesIn } from "./sealed-tree";
import { highestTag, isCommitId, isExactVersion } from "./tag-ranges";

export interface DownloadLimits {
  readonly bytes: number;
  readonly timeMs: number;
}

const GIT_LIMITS: DownloadLimits = { bytes: 512 * 2 ** 20, timeMs: 300_000 };
/** For a file that is neither a manifest nor a packed chart. */
const MOST_OTHER_BYTES = 2 ** 20;

/** Nothing is checked out, so no filter runs. One pack is quick to measure. */
const SETTINGS = [`core.hooksPath=${devNull}`, "fetch.unpackLimit=1", "gc.auto=0", "maintenance.auto=false"];
/** Git sets these for a hook, where they would lead it to the user's own repository. */
const OF_A_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|SHALLOW_FILE|\w*OBJECT_DIRECTOR\w+)$/;

/** Gets one commit with the user's git and credentials. `url` and `ref` must have passed `refusalOfRemote`. */
export async function downloadRepository(
  url: string,
  ref: GitRef,
  signal: AbortSignal | undefined,
  limits = GIT_LIMITS,
): Promise<Download & { readonly version: string }> {
  const folder = mkdtempSync(join(tmpdir(), "claimcheck-fetch-"));
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const stopWatchingExit = onExit(remove, { alwaysLast: true });
  const tooLarge = new CannotFetch(`it is larger than the limit of ${limits.bytes / 2 ** 20} MB`);
  const ending = new AbortController();
  const abort = () => ending.abort();
  signal?.addEventListener("abort", abort);
  const meter = setInterval(
    () => sizeOf(join(folder, "objects", "pack")) > limits.bytes && ending.abort(tooLarge),
    200,
  );
  const inherited = Object.entries(process.env).filter(([name]) => !OF_A_REPOSITORY.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: "0", LC_ALL: "C" };
  const run = async (...args: string[]) => {
    const options = { cwd: folder, env, timeLimitMs: limits.timeMs, signal: ending.signal };
    const all = [...SETTINGS.flatMap((one) => ["-c", one]), "--git-dir=.", ...args];
    const { succeeded, stdout, stderr } = await runProgram("git", all, options).catch((error: unknown) => {
      throw ending.signal.reason === tooLarge ? tooLarge : failureOf(error);
    });
    if (!succeeded) throw new GitRefused(complaintIn(stderr));
    return stdout;
  };
  try {
    signal?.throwIfAborted();
    await run("init", "--quiet", "--bare", "--template=");
    const { commit, version, isFixed } = await fetchCommit(url, ref, run);
    const files = treeFilesIn(await run("ls-tree", "-r", "-l", "-z", commit));
    const wanted = files.filter(
      ({ mode, name, size }) =>
        mode !== SUBMODULE && size <= (isLookedFor(name) || isPacked(name) ? LIMITS.fileBytes : MOST_OTHER_BYTES),
    );
    if (wanted.reduce((sum, { size }) => sum + size, 0) > limits.bytes) throw tooLarge;
    const ids = wanted.map(({ id }) => `${id}\n`).join("");
    const blobs = splitBatch(await git(fromNative(folder), ["--git-dir=.", "cat-file", "--batch"], ids));
    return {
      isFixed,
      version,
      files: files.map((file) => {
        const bytes = blobs.get(file.id);
        return {
          ...file,
          bytes:
            file.mode === LINK || isPacked(file.name) || !bytes?.includes(0) || isLookedFor(file.name)
              ? bytes
              : undefined,
        };
      }),
    };
  } finally {
    clearInterval(meter);
    signal?.removeEventListener("abort", abort);
    stopWatchingExit();
    remove();
  }
}

/** Git ran to its end, and failed. */
class GitRefused extends CannotFetch {}

async function fetchCommit(url: string, { name, isRange }: GitRef, run: (...args: string[]) => Promise<string>) {
  const fetch = (options: readonly string[], ...refs: string[]) =>
    run("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...options, "--", url, ...refs);
  const commitOf = async (id: string) => (await run("rev-parse", "--verify", `${id}^{commit}`)).trim();
  const listing = await run("ls-remote", "--", url, isRange ? "refs/tags/*" : name);
  const refs = Array.from(listing.matchAll(/\t(\S+)$/gm), ([, ref = ""]) => ref).filter(isRefName);
  const tag = isRange
    ? highestTag(
        refs.map((ref) => ref.replace("refs/tags/", "")),
        name,
      )
    : name;
  const ref = tag && [tag, `refs/tags/${tag}`, `refs/heads/${tag}`].find((one) => refs.includes(one));
  if (ref) {
    await fetch(["--depth=1"], ref);
    const commit = await commitOf("FETCH_HEAD");
    const isTag = ref.startsWith("refs/tags/");
    return { commit, version: isTag ? tag : commit.slice(0, 12), isFixed: isTag && (!isRange || isExactVersion(name)) };
  }
  const absent = new CannotFetch(`the repository has no such ${isRange ? "version" : "branch, tag or commit"}`);
  if (isRange || !isCommitId(name)) throw absent;
  // No server gives a commit by a short id, and some give none by its id at all.
  await fetch(["--depth=1"], name).catch((error: unknown) => {
    if (!(error instanceof GitRefused)) throw error;
    return fetch([], "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*");
  });
  const commit = await commitOf(name).catch((error: unknown) => {
    throw error instanceof GitRefused ? absent : error;
  });
  return { commit, version: name, isFixed: true };
}

function sizeOf(folder: string): number {
  try {
    return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  } catch {
    // Git is making or renaming one.
    return 0;
  }
}

function failureOf(error: unknown): unknown {
  if (error instanceof PastLimit) return new CannotFetch(`git ${error.message}`);
  return (error as NodeJS.ErrnoException).code === "ENOENT" ? new CannotFetch("git is not installed") : error;
}

/** Ssh gives its reason first, and git then only says that it could not read. */
function complaintIn(stderr: string): string {
  const [line = "git failed, and did not say why"] = stderr
    .split(/\r?\n/)
    .filter((one) => /^(?!warning|hint)\S/i.test(one));
  return line.replace(/^(fatal|error|remote): /, "").trim();
}
