import { dirname } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import type { Unreadable } from "../source/parse";
import { SourceText } from "../source/text";
import { listingOf, type FileReader } from "./file-reader";
import { reasonOf, Refused, type Host } from "./host";
import { LayeredMap } from "./layered-map";
import { ManifestFile } from "./manifest-file";
import { ancestorsOf, compareText, isKustomizationPath } from "./paths";

interface Entry {
  readonly file?: ManifestFile;
  /** Why a file that exists could not be read. */
  readonly failure?: string;
  readonly isRefused?: boolean;
  /** Stands in for a half-typed kustomization, whose bases and patches would otherwise be judged bare. */
  readonly lastGood?: ManifestFile;
  /** It was read in an editor, so an older text may stand in for what does not parse. */
  readonly wasEdited?: boolean;
}

interface Listing {
  readonly names?: readonly string[];
  readonly subfolders: readonly string[];
}

/** The files and folders of one revision that have been read, each of them once. */
export class FileStore implements FileReader {
  /** Another revision's files, which are shared wherever the text is the same. */
  similar: FileStore | undefined;
  private readonly entries: LayeredMap<string, Entry>;
  private readonly listings: LayeredMap<string, Listing>;
  /** Every folder above an entry or a listing. */
  private readonly folders: Set<string>;
  /** The files read here that are not known to parse. */
  private readonly suspects = new Set<string>();

  /** A store with a `parent` is a fork, which sees the parent's files for as long as that stands still. */
  constructor(
    private readonly host: Host,
    private readonly parent?: FileStore,
  ) {
    this.entries = new LayeredMap(parent?.entries);
    this.listings = new LayeredMap(parent?.listings);
    this.folders = parent?.folders ?? new Set();
  }

  file(path: string): ManifestFile | undefined {
    const { file, lastGood } = this.entry(path);
    return lastGood ?? file;
  }

  /** The file as it is now, even if half typed. */
  current(path: string): ManifestFile | undefined {
    return this.entry(path).file;
  }

  failure(path: string): string | undefined {
    return this.entry(path).failure;
  }

  refusal(path: string): string | undefined {
    const { failure, isRefused } = this.entry(path);
    return isRefused ? failure : undefined;
  }

  unreadable(path: string): readonly Unreadable[] {
    const { file, lastGood } = this.entry(path);
    return (lastGood ? file?.documents.flatMap(({ error }) => error ?? []).slice(0, 1) : file?.unreadable) ?? [];
  }

  /** The errors of the wanted files. It is asked at each edit, so a file that parses is not looked at again until it changes. */
  unreadableAmong(isWanted: (path: string) => boolean): Unreadable[] {
    return [...this.suspects].filter(isWanted).flatMap((path) => {
      const errors = this.unreadable(path);
      if (errors.length === 0) this.suspects.delete(path);
      return errors;
    });
  }

  list(folder: string): readonly string[] | undefined {
    return this.listing(folder).names;
  }

  subfolders(folder: string): readonly string[] {
    return this.listing(folder).subfolders;
  }

  /** Whether the file has been asked for. */
  has(path: string): boolean {
    return this.entries.get(path) !== undefined;
  }

  /** Whether the file has been asked for, and was there. */
  holds(path: string): boolean {
    const { file, failure } = this.entries.get(path) ?? {};
    return file !== undefined || failure !== undefined;
  }

  /** The files in and below these folders that have been asked for. */
  pathsIn(folders: readonly string[]): string[] {
    return this.below(this.entries, folders);
  }

  /**
   * Reads again what is known of these files and folders, and gives the reads that now come out differently. Only a file that
   * `isBeingEdited` keeps what it last said while it does not parse. Any other is read as if for the first time.
   */
  refresh(paths: readonly string[], isBeingEdited: (path: string) => boolean): Set<string> {
    const changed = new Set<string>();
    const folders = new Set(this.below(this.listings, paths));
    for (const path of paths) {
      const before = this.entries.get(path);
      const wasThere = this.holds(path);
      const after = before && this.read(path, before, isBeingEdited(path));
      if (after) this.entries.set(path, after);
      if (before?.file !== after?.file || before?.failure !== after?.failure) changed.add(path);
      if (!wasThere || !this.holds(path)) for (const folder of ancestorsOf(path)) folders.add(folder);
    }
    for (const folder of folders) {
      const before = this.listings.get(folder);
      this.listings.set(folder, undefined);
      if (before && !isDeepStrictEqual(before, this.listing(folder))) changed.add(listingOf(folder));
    }
    return changed;
  }

  /** Whether a read of a file or a listing gives the same here as in `other`. */
  agreesWith(other: FileStore, read: string): boolean {
    if (!read.endsWith("/")) return this.file(read) === other.file(read) && this.refusal(read) === other.refusal(read);
    return isDeepStrictEqual(this.listing(read.slice(0, -1)), other.listing(read.slice(0, -1)));
  }

  private below(known: LayeredMap<string, unknown>, folders: readonly string[]): string[] {
    const wanted = new Set(folders.filter((folder) => this.folders.has(folder)));
    if (wanted.size === 0) return [];
    const paths = Array.from(known, ([path]) => path);
    return paths.filter((path) => ancestorsOf(dirname(path)).some((folder) => wanted.has(folder)));
  }

  private remember<T>(known: LayeredMap<string, T>, path: string, value: T): T {
    known.set(path, value);
    for (let folder = dirname(path); !this.folders.has(folder); folder = dirname(folder)) this.folders.add(folder);
    return value;
  }

  private entry(path: string): Entry {
    return this.entries.get(path) ?? this.remember(this.entries, path, this.read(path));
  }

  private listing(folder: string): Listing {
    if (this.entries.get(folder)?.file) return NO_FOLDER;
    return this.listings.get(folder) ?? this.remember(this.listings, folder, this.readFolder(folder));
  }

  private readFolder(folder: string): Listing {
    try {
      const entries = this.host.readFolder(folder)?.toSorted((a, b) => compareText(a.name, b.name));
      const subfolders = entries?.flatMap(({ name, isFolder }) => (isFolder ? name : []));
      return entries && subfolders ? { names: entries.map(({ name }) => name), subfolders } : NO_FOLDER;
    } catch {
      return NO_FOLDER;
    }
  }

  private read(path: string, before?: Entry, isBeingEdited = false): Entry {
    let text: string | undefined;
    try {
      text = this.host.readFile(path);
    } catch (error) {
      return { failure: reasonOf(error), isRefused: error instanceof Refused };
    }
    if (text === undefined) return {};
    this.suspects.add(path);
    const remembersInVain = ({ file, lastGood, wasEdited }: Entry) =>
      !isBeingEdited && wasEdited === true && (lastGood !== undefined || file?.unreadable.length !== 0);
    if (text === before?.file?.source.text && !remembersInVain(before)) return before;
    const shared = this.similar?.entries.get(path);
    if (shared?.file && isSameText(shared.file.source.text, text)) return shared;
    if (!isBeingEdited) return { file: new ManifestFile(new SourceText(path, text)) };
    const file = new ManifestFile(new SourceText(path, text), before?.file, this.parent !== undefined);
    const lastGood = before?.lastGood ?? before?.file;
    const isHalfTyped = lastGood && isKustomizationPath(path) && file.documents.some(({ error }) => error);
    return isHalfTyped ? { file, lastGood, wasEdited: true } : { file, wasEdited: true };
  }
}

const NO_FOLDER: Listing = { subfolders: [] };

/** Git may change line endings as it checks a file out. */
function isSameText(checkedOut: string, text: string): boolean {
  return checkedOut === text || (checkedOut.length > text.length && checkedOut.replaceAll("\r\n", "\n") === text);
}
