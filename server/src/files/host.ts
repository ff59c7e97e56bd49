export interface FolderEntry {
  readonly name: string;
  /** False for a link to a folder: links are not walked, so a loop of them does no harm. */
  readonly isFolder: boolean;
}

/** The outside world, as far as the analysis needs it. Paths are absolute, with forward slashes. */
export interface Host {
  /** Nothing if there is no such file. Throws, with the reason as its message, if there is one that cannot be read. */
  readFile(path: string): string | undefined;
  /** Nothing if there is no such folder. Throws if there is one that cannot be read. */
  readFolder(path: string): readonly FolderEntry[] | undefined;
  exists(path: string): boolean;
  /** Where a path leads, once every symbolic link on it is followed. It need not exist. */
  realPath(path: string): string;
}

/** The path leads to where a repository may not send the analysis. */
export class Refused extends Error {}

/** A host whose `texts`, such as unsaved buffers, win over the files beneath. */
export function overlay(base: Host, texts: ReadonlyMap<string, string>): Host {
  return {
    readFile: (path) => texts.get(path) ?? base.readFile(path),
    readFolder: (path) => base.readFolder(path),
    exists: (path) => texts.has(path) || base.exists(path),
    realPath: (path) => base.realPath(path),
  };
}

/** `base`, with some paths as `other` has them. */
export function mounted(base: Host, isMounted: (path: string) => boolean, other: Host): Host {
  const hostOf = (path: string) => (isMounted(path) ? other : base);
  return {
    readFile: (path) => hostOf(path).readFile(path),
    readFolder: (path) => hostOf(path).readFolder(path),
    exists: (path) => hostOf(path).exists(path),
    realPath: (path) => hostOf(path).realPath(path),
  };
}

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
