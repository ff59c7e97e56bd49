import type { FileReader } from "../file-reader";
import type { ManifestFile } from "../manifest-file";

/** What some work read, and what it got. */
export interface Reads {
  readonly files: Map<string, ManifestFile | undefined>;
  readonly folders: Map<string, readonly string[] | undefined>;
}

export const noReads = (): Reads => ({ files: new Map(), folders: new Map() });

export function recordingReader(reader: FileReader, { files, folders }: Reads): FileReader {
  return {
    file: (path) => (files.has(path) ? files : files.set(path, reader.file(path))).get(path),
    list: (path) => (folders.has(path) ? folders : folders.set(path, reader.list(path))).get(path),
  };
}

/** Reads everything again, which also tells `reader` what the reused work depends on. */
export function stillHold({ files, folders }: Reads, reader: FileReader): boolean {
  for (const [path, file] of files) if (reader.file(path) !== file) return false;
  for (const [path, names] of folders) {
    const current = reader.list(path);
    if (current !== names && current?.join("/") !== names?.join("/")) return false;
  }
  return true;
}
