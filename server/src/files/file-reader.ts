import type { ManifestFile } from "./manifest-file";

/** The files of one revision, unsaved edits included. */
export interface FileReader {
  /** The same object for as long as the text stays the same; nothing if the file is missing or unreadable. */
  file(path: string): ManifestFile | undefined;
  /** Why the file is not read, if it lies beyond the repository's boundary. */
  refusal(path: string): string | undefined;
  /** The names in a folder, sorted; nothing if it is not a folder. */
  list(folder: string): readonly string[] | undefined;
  /** Those of them that are folders, and not links to one. */
  subfolders(folder: string): readonly string[];
}

/** How a folder's listing, as opposed to a file's text, appears among reads. */
export const listingOf = (folder: string): string => `${folder}/`;
