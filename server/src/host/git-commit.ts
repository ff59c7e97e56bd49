import { readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path/posix";
import { mounted, type Host } from "../files/host";
import { ancestorsOf, isWithin } from "../files/paths";
import { isLookedFor } from "../config/discovery";
import { disk } from "./disk";
import { changedSince, git, gitList, gitSync, LACKS_FILES, LINK, SUBMODULE, type Commit } from "./git";
import { checkedOut, type TreeEntry } from "./git-tree";
import { toNative } from "./paths";
import { decodeFile } from "./text";
/** The disk as it would be with these commits checked out. */
export async function readCommits(commits: readonly Commit[]): Promise<Host> {
  let files = disk;
  // The outermost first, since a repository that lies in another is no part of that one's commit.
  for (const commit of commits.toSorted((a, b) => a.folder.length - b.folder.length)) {
    const tree = { repository: commit.folder, entries: new Map<string, TreeEntry>(), ignored: new Set<string>() };
    await readCommit(commit, tree.entries, tree.ignored);
    const own = checkedOut(tree, disk);
    files = files === disk ? own : mounted(files, (path) => isWithin(path, commit.folder), own);
  }
  return files;
}

async function readCommit(
  { folder, commit }: Commit,
  entries: Map<string, TreeEntry>,
  ignored: Set<string>,
): Promise<void> {
  const [tree, index, untouched, untracked] = await Promise.all([
    gitList(folder, ["ls-tree", "-r", "-z", commit]),
    gitList(folder, ["ls-files", "-z", "-t", "--stage"]),
    gitList(folder, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]),
    gitList(folder, ["ls-files", "-z", "--others", "--exclude-standard"]),
  ]);
  // Git lists a worktree or a clone inside this one as a folder. It is no part of any change.
  for (const name of [...untouched, ...untracked.filter((one) => one.endsWith("/"))])
    ignored.add(join(folder, name.replace(/\/$/, "")));
  const all = tree.map((line) => {
    const [, mode = "", id = "", name = ""] = /^(\d+) \w+ (\w+)\t([^]*)$/.exec(line) ?? [];
    return { mode, id, path: join(folder, name) };
  });
  const present = withinCheckout(folder, all, index, entries);

  const charts = new Set(
    present.filter(({ path }) => basename(path) === "Chart.yaml").map(({ path }) => dirname(path)),
  );
  const isInChart = (path: string) => charts.size > 0 && ancestorsOf(path).some((step) => charts.has(step));
  const likely = present.filter(
    ({ mode, path }) => mode === LINK || (mode !== SUBMODULE && (isLookedFor(path) || isInChart(path))),
  );
  const blobs = splitBatch(await git(folder, ["cat-file", "--batch"], likely.map(({ id }) => `${id}\n`).join("")));
  // Few other files are ever asked for.
  const bytesOf = (id: string) => blobs.get(id) ?? gitSync(folder, ["cat-file", "blob", id]);
  const filtered = await filteredAmong({ folder, commit }, likely);
  for (const { mode, id, path } of present) {
    if (mode === LINK) entries.set(path, { type: "link", target: String(bytesOf(id)) });
    else if (mode === SUBMODULE)
      await readSubmodule(
        { folder: path, commit: id },
        recordedIn(index, path.slice(folder.length + 1)),
        entries,
        ignored,
      );
    else entries.set(path, { type: "file", read: filtered.get(path) ?? (() => decodeFile(path, bytesOf(id))) });
  }
}

const recordedIn = (index: readonly string[], name: string) =>
  index.find((line) => line.endsWith(` 0\t${name}`))?.split(" ")[2];

/** `recorded` is the commit that the present has for it, which is not always the one that is checked out. */
async function readSubmodule(
  old: Commit,
  recorded: string | undefined,
  entries: Map<string, TreeEntry>,
  ignored: Set<string>,
): Promise<void> {
  const { folder, commit } = old;
  const unavailable = (reason: string) => void entries.set(folder, { type: "unavailable", reason });
  const lacking = "the submodule's commit is not in this clone";
  if (!disk.exists(join(folder, ".git"))) {
    if (recorded !== commit) unavailable(lacking);
    return;
  }
  if (recorded !== undefined && (await isStale(folder, recorded, commit))) {
    if (recorded === commit) ignored.add(folder);
    else unavailable("the submodule has changed, and its new commit is not checked out");
  } else await readCommit(old, entries, ignored).catch(() => unavailable(lacking));
}

/** Whether nobody ran `git submodule update`. A checkout that is ahead of its record is someone's work. */
async function isStale(folder: string, recorded: string, old: string): Promise<boolean> {
  const head = String(await git(folder, ["rev-parse", "HEAD"])).trim();
  if (head === recorded) return false;
  const isAhead = await git(folder, ["merge-base", "--is-ancestor", recorded, head]).then(
    () => true,
    () => false,
  );
  return head === old || !isAhead;
}

/** A reader for each file that git stores in another form than it checks out, as git-crypt and LFS have it do. */
async function filteredAmong({ folder, commit }: Commit, files: readonly Listed[]): Promise<Map<string, () => string>> {
  const names = files.map(({ path }) => `${relative(folder, path)}\0`).join("");
  // Each answer is a path, the attribute and its value.
  const answers = await gitList(folder, ["check-attr", "-z", "--stdin", "filter", "ident"], names);
  const isSet = (at: number) => at % 3 === 0 && !["unspecified", "unset"].includes(answers[at + 2] ?? "");
  const paths = new Set(answers.filter((_, at) => isSet(at)).map((name) => join(folder, name)));
  const changed = new Set(paths.size > 0 ? await changedSince([{ folder, commit }]) : []);
  return new Map(
    files
      .filter(({ path }) => paths.has(path))
      .map(({ id, path }) => {
        // The disk may change before it is asked for.
        const same = changed.has(path) ? undefined : readFileSync(toNative(path));
        return [path, () => decodeFile(path, same ?? smudged(folder, path, id))];
      }),
  );
}

function smudged(folder: string, path: string, id: string): Buffer {
  const bytes = gitSync(folder, ["cat-file", "--filters", `--path=${relative(folder, path)}`, id]);
  if (/^version https:\/\/git-lfs/.test(bytes.toString("latin1", 0, 40))) throw new Error("it is stored in Git LFS");
  return bytes;
}

interface Listed {
  readonly id: string;
  readonly path: string;
}

/** Leaves out what a sparse checkout does, which would seem deleted. Where that has changed, its folder is unavailable. */
function withinCheckout<T extends Listed>(
  folder: string,
  all: readonly T[],
  index: readonly string[],
  entries: Map<string, TreeEntry>,
): readonly T[] {
  const sparse = index.flatMap((line) => {
    const [, id = "", name] = /^S \d+ (\w+) \d\t([^]*)$/.exec(line) ?? [];
    return name === undefined || disk.exists(join(folder, name)) ? [] : { id, path: join(folder, name) };
  });
  if (sparse.length === 0) return all;
  const [hidden, committed] = [sparse, all].map((files) => new Map(files.map(({ path, id }) => [path, id])));
  const hiddenFolders = new Set(
    sparse.flatMap(({ path }) => ancestorsOf(dirname(path))).filter((one) => !disk.exists(one)),
  );
  const topOf = (path: string) => ancestorsOf(path).findLast((step) => hiddenFolders.has(step) || hidden?.has(step));
  for (const { path } of [...all, ...sparse]) {
    const top = topOf(path);
    if (top === undefined || !isLookedFor(path) || hidden?.get(path) === committed?.get(path)) continue;
    entries.set(top, { type: "unavailable", reason: "it has changed, but lies outside the sparse checkout" });
  }
  return all.filter(({ path }) => topOf(path) === undefined);
}

/** Each object is a line `<id> blob <size>`, its bytes and a newline. */
export function splitBatch(output: Buffer): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  for (let offset = 0; offset < output.length;) {
    const start = output.indexOf("\n", offset) + 1;
    const [id = "", , size] = output.toString("utf8", offset, start - 1).split(" ");
    if (size === undefined) throw new Error(LACKS_FILES);
    blobs.set(id, output.subarray(start, start + Number(size)));
    offset = start + Number(size) + 1;
  }
  return blobs;
}
