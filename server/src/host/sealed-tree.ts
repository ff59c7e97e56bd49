import { join } from "node:path/posix";
import { Refused, type Host } from "../files/host";
import { LINK, SUBMODULE } from "./git";
import { checkedOut, type TreeEntry } from "./git-tree";
import { decodeFile } from "./text";

/** A file, a link or a submodule of a commit. */
export interface TreeFile {
  readonly mode: string;
  readonly id: string;
  /** From the top of the repository. */
  readonly name: string;
}

/** For what `git ls-tree -r -z` prints. The size is there with `-l`. */
export const treeFilesIn = (listing: string): (TreeFile & { readonly size: number })[] =>
  Array.from(listing.matchAll(/(\d+) \w+ (\w+) *(\d*)-?\t([^\0]*)\0/g), ([, mode = "", id = "", size, name = ""]) => ({
    mode,
    id,
    name,
    size: Number(size),
  }));

const SUBMODULES = "/submodule/";

function refuse(path: string): never {
  // A plan tells two versions of an unread part by its reason.
  if (path.startsWith(SUBMODULES))
    throw new Refused(`it is in a submodule at ${path.split("/")[2] ?? ""}, which is not read`);
  throw new Refused("it leads outside its repository, and is not read");
}

const BEYOND: Host = { readFile: refuse, readFolder: refuse, exists: () => false, realPath: (path) => path };

/** The files of a commit at `root`. Nothing is written to a disk, and no link leads to one. */
export function sealedTree<T extends TreeFile>(root: string, files: readonly T[], bytesOf: (file: T) => Buffer): Host {
  const entryOf = (file: T): TreeEntry => {
    if (file.mode === SUBMODULE) return { type: "link", target: SUBMODULES + file.id.slice(0, 12) };
    if (file.mode === LINK) return { type: "link", target: String(bytesOf(file)) };
    return { type: "file", read: () => decodeFile(file.name, bytesOf(file)) };
  };
  const entries = new Map(files.map((file) => [join(root, join("/", file.name)), entryOf(file)]));
  return checkedOut({ repository: root, entries, ignored: new Set() }, BEYOND);
}
