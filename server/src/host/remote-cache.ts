import { mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { basename, join } from "node:path/posix";
import type { Host } from "../files/host";
import { CannotFetch } from "../builds/helm/address";
import { systemReason } from "./disk";
import { toNative } from "./paths";
import { sealedTree, type TreeFile } from "./sealed-tree";
import { writeWhole } from "./whole-files";

// A repository or a file is kept as one file: a line of JSON, and then the bytes of each of its files. So it comes and goes
// whole, and none of its names or links is ever made on a disk.

export interface Download {
  /** Whether its address will always mean the same. */
  readonly isFixed: boolean;
  /** A file that is binary or too large has no bytes. */
  readonly files: readonly (TreeFile & { readonly bytes: Buffer | undefined })[];
}

interface Header {
  readonly isFixed: boolean;
  readonly length: number;
  readonly files: readonly (TreeFile & { readonly start: number; readonly end: number | null })[];
}

export const remotesFolderIn = (cache: string): string => join(cache, "remotes");

const fileOf = (cache: string, root: string) => toNative(join(remotesFolderIn(cache), basename(root)));

export function keepRemote(cache: string, root: string, { isFixed, files }: Download): void {
  let length = 0;
  const placed = files.map(({ mode, id, name, bytes }) => ({
    mode,
    id,
    name,
    start: length,
    end: bytes ? (length += bytes.length) : null,
  }));
  const header: Header = { isFixed, length, files: placed };
  const content = Buffer.concat([
    Buffer.from(`${JSON.stringify(header)}\n`),
    ...files.flatMap(({ bytes }) => bytes ?? []),
  ]);
  const file = fileOf(cache, root);
  try {
    // It may be a private repository.
    mkdirSync(dirname(file), { recursive: true });
    writeWhole([{ file, content, mode: 0o600 }]);
  } catch (error) {
    throw new CannotFetch(`cannot write to ${dirname(file)}: ${systemReason(error)}`);
  }
}

export interface KeptRemote {
  readonly isFixed: boolean;
  readonly files: Host;
}

/** A file that a restored CI cache has left short counts as absent, and so is fetched again. */
export function keptRemote(cache: string, root: string): KeptRemote | undefined {
  try {
    const content = readFileSync(fileOf(cache, root));
    const body = content.subarray(content.indexOf("\n") + 1);
    const { isFixed, length, files } = JSON.parse(content.toString("utf8", 0, content.length - body.length)) as Header;
    if (length !== body.length) return undefined;
    return {
      isFixed,
      files: sealedTree(root, files, ({ start, end }) => {
        if (end === null) throw new Error("it is binary or too large, and was not fetched");
        return body.subarray(start, end);
      }),
    };
  } catch {
    return undefined;
  }
}
