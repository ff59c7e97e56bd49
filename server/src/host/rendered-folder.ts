import { basename, dirname, join, relative } from "node:path/posix";
import { SourceText } from "../source/text";
import type { Host } from "../files/host";
import { isWithin } from "../files/paths";
import { editForApprovals } from "../config/approvals";
import { CONFIG_NAME } from "../config/config";
import { disk } from "./disk";

/** What a generator printed, before and after a change. Neither lies in the other. */
export interface RenderedFolders {
  readonly before: string;
  readonly after: string;
}

/** Where the old side has a path of the new one. */
export const pathBefore = ({ before, after }: RenderedFolders, path: string): string =>
  isWithin(path, after) ? join(before, relative(after, path)) : path;

/**
 * The disk as it would be with the old folder in the place of the new. `configOf` gives the configuration in force. Where that lies
 * outside both, its old version is the one at the top of the old folder. Without one, only its approvals are taken to be new.
 */
export function withOldFolder(folders: RenderedFolders, configOf: () => string): Host {
  const { before, after } = folders;
  const oldConfig = join(before, CONFIG_NAME);
  const outerConfig = () => [configOf()].find((path) => path !== "/" && !isWithin(path, after));
  const isLent = (path: string) => outerConfig() !== undefined && path === join(after, CONFIG_NAME);
  const realBefore = disk.realPath(before);
  return {
    readFile(path) {
      if (path !== outerConfig()) return isLent(path) ? undefined : disk.readFile(pathBefore(folders, path));
      return disk.readFile(oldConfig) ?? editForApprovals(new SourceText(path, disk.readFile(path) ?? ""), []).newText;
    },
    readFolder: (path) => disk.readFolder(pathBefore(folders, path))?.filter(({ name }) => !isLent(join(path, name))),
    exists: (path) => !isLent(path) && disk.exists(pathBefore(folders, path)),
    realPath(path) {
      const real = disk.realPath(
        path === outerConfig() && disk.exists(oldConfig) ? oldConfig : pathBefore(folders, path),
      );
      return isWithin(real, realBefore) ? join(after, relative(realBefore, real)) : real;
    },
  };
}

/** The files that may differ, at their paths in the new folder. */
export function changedBetween(folders: RenderedFolders): string[] {
  const paths = [folders.before, folders.after].flatMap((top) =>
    filesIn(top).map((path) => join(folders.after, relative(top, path))),
  );
  return [...new Set(paths)].filter((path) => !isSame(path, pathBefore(folders, path)));
}

function isSame(...paths: [string, string]): boolean {
  try {
    // Where a link leads is for the boundary to judge.
    const isLink = (path: string) => disk.realPath(path) !== join(disk.realPath(dirname(path)), basename(path));
    return !paths.some(isLink) && disk.readFile(paths[0]) === disk.readFile(paths[1]);
  } catch {
    return false;
  }
}

function filesIn(folder: string): string[] {
  try {
    const entries = disk.readFolder(folder)?.filter(({ name }) => name !== ".git") ?? [];
    return entries.flatMap(({ name, isFolder }) => (isFolder ? filesIn(join(folder, name)) : join(folder, name)));
  } catch {
    // The analysis reports a folder that cannot be read.
    return [];
  }
}
