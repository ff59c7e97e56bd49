import { basename, dirname } from "node:path/posix";
import type { Host } from "./host";

/** A host over files that are not on disk, such as those of a git revision. Each is decoded when it is read. */
export function memoryHost(files: ReadonlyMap<string, () => string>): Host {
  const folders = new Map<string, Set<string>>();
  const enter = (path: string) => {
    const parent = dirname(path);
    if (parent === path) return;
    if (!folders.has(parent)) enter(parent);
    folders.set(parent, (folders.get(parent) ?? new Set<string>()).add(path));
  };
  for (const path of files.keys()) enter(path);
  return {
    readFile: (path) => files.get(path)?.(),
    readFolder(path) {
      const children = folders.get(path);
      return children && Array.from(children, (child) => ({ name: basename(child), isFolder: folders.has(child) }));
    },
    exists: (path) => files.has(path) || folders.has(path),
    realPath: (path) => path,
  };
}
