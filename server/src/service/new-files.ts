import { relative } from "node:path/posix";
import { distinctBy } from "../source/collections";
import type { Host } from "../files/host";
import { isWithin } from "../files/paths";

/** A host whose folders list the files that a fix has yet to write, since a build may take all that a folder holds. */
export function withNewFiles(base: Host, paths: ReadonlySet<string>): Host {
  const entriesIn = (folder: string) =>
    [...paths].flatMap((path) => {
      const [name = "", ...below] = relative(folder, path).split("/");
      return path !== folder && isWithin(path, folder) ? { name, isFolder: below.length > 0 } : [];
    });
  return {
    readFile: (path) => base.readFile(path),
    readFolder(folder) {
      const written = base.readFolder(folder);
      const added = entriesIn(folder);
      return added.length === 0 ? written : distinctBy([...(written ?? []), ...added], ({ name }) => name);
    },
    exists: (path) => base.exists(path) || entriesIn(path).length > 0,
    realPath: (path) => base.realPath(path),
  };
}
