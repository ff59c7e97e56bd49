import { closeSync, constants, existsSync, fstatSync, openSync, readdirSync, readSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path/posix";
import { getSystemErrorMap } from "node:util";
import { reasonOf, type Host } from "../files/host";
import { isOnDisk } from "../files/paths";
import { fromNative, toNative } from "./paths";
import { checkSize, decodeFile } from "./text";

export const disk: Host = {
  readFile: (path) => unlessMissing(path, readText),

  readFolder: (path) =>
    unlessMissing(path, (native) =>
      readdirSync(native, { withFileTypes: true }).map((entry) => ({
        name: entry.name,
        isFolder: entry.isDirectory(),
      })),
    ),

  exists: (path) => isOnDisk(path) && existsSync(toNative(path)),

  realPath,
};

function realPath(path: string): string {
  try {
    return fromNative(realpathSync.native(toNative(path)));
  } catch (error) {
    // A path that cannot be followed to its end cannot be opened either, unless the end is too long to spell.
    if ((error as NodeJS.ErrnoException).code === "ENAMETOOLONG" && disk.exists(path))
      throw new Error(systemReason(error), { cause: error });
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

function readText(native: string): string | undefined {
  // Opening a pipe would otherwise wait forever.
  const file = openSync(native, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    if (stats.isDirectory()) return undefined;
    if (!stats.isFile()) throw new Error("not a regular file");
    checkSize(stats.size);
    const bytes = Buffer.allocUnsafe(stats.size);
    return decodeFile(native, bytes.subarray(0, readSync(file, bytes)));
  } finally {
    closeSync(file);
  }
}

function unlessMissing<T>(path: string, read: (native: string) => T): T | undefined {
  try {
    return isOnDisk(path) ? read(toNative(path)) : undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR" || code === "EISDIR") return undefined;
    throw new Error(systemReason(error), { cause: error });
  }
}

/** `permission denied`, without the call and the path that Node adds. */
export function systemReason(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? reasonOf(error);
}
