import { basename, dirname, join, resolve } from "node:path/posix";
import type { FolderEntry, Host } from "../files/host";
import { ancestorsOf, isWithin } from "../files/paths";

export type TreeEntry =
  | { readonly type: "file"; readonly read: () => string }
  | { readonly type: "link"; readonly target: string }
  /** A folder that the commit has, but this clone cannot show. */
  | { readonly type: "unavailable"; readonly reason: string };

/** The files of a commit, at the paths where they are checked out. */
export interface Tree {
  readonly repository: string;
  readonly entries: ReadonlyMap<string, TreeEntry>;
  /** The files and folders that git ignores. A checkout leaves them as they are. */
  readonly ignored: ReadonlySet<string>;
}

const MOST_LINKS = 40;

/** The disk as it would be with the tree checked out. */
export function checkedOut({ repository, entries, ignored }: Tree, disk: Host): Host {
  const folders = new Map<string, Set<string>>();
  for (const path of [...entries.keys(), ...ignored]) {
    for (let child = path; child !== "/" && !folders.get(dirname(child))?.has(child); child = dirname(child)) {
      folders.set(dirname(child), (folders.get(dirname(child)) ?? new Set<string>()).add(child));
    }
  }
  const hasLinks = [...entries.values()].some(({ type }) => type === "link");

  const follow = (path: string, links = MOST_LINKS): string => {
    const link = hasLinks ? ancestorsOf(path).findLast((step) => entries.get(step)?.type === "link") : undefined;
    const entry = entries.get(link ?? "");
    if (link === undefined || entry?.type !== "link") return path;
    if (links === 0) throw new Error("too many levels of symbolic links");
    return follow(join(resolve(dirname(link), entry.target), path.slice(link.length)), links - 1);
  };
  const isOutside = (path: string) => !isWithin(path, repository);
  const isLeftAlone = (path: string) => isOutside(path) || ancestorsOf(path).some((step) => ignored.has(step));
  const isFolder = (path: string) =>
    entries.has(path)
      ? entries.get(path)?.type === "unavailable"
      : folders.has(path) || disk.readFolder(path) !== undefined;

  return {
    readFile(written) {
      const path = follow(written);
      const entry = entries.get(path);
      if (entry) return entry.type === "file" ? entry.read() : undefined;
      return isLeftAlone(path) ? disk.readFile(path) : undefined;
    },

    readFolder(written) {
      const path = follow(written);
      const entry = entries.get(path);
      if (entry?.type === "unavailable") throw new Error(entry.reason);
      const own = Array.from(folders.get(path) ?? [], (child): FolderEntry => ({
        name: basename(child),
        isFolder: isFolder(child),
      }));
      const others = isLeftAlone(path) ? disk.readFolder(path) : undefined;
      const all = [...own, ...(others ?? []).filter(({ name }) => !own.some((one) => one.name === name))];
      return entry || (!others && own.length === 0) ? undefined : all;
    },

    exists(written) {
      const path = follow(written);
      return entries.has(path) || folders.has(path) || (isLeftAlone(path) && disk.exists(path));
    },

    realPath(written) {
      const path = follow(written);
      return !entries.has(path) && isLeftAlone(path) ? disk.realPath(path) : path;
    },
  };
}
