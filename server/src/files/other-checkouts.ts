import type { Host } from "./host";

// A build may read files that are not the working tree's: a commit of this repository, or something that was fetched. Each has a
// folder that is on no disk, and is the same in every revision. So it is read like any other, but nobody can open or edit it.

const TOP = "/.claimcheck-checkouts";
const PINNED = `${TOP}/pinned/`;
const FETCHED = `${TOP}/fetched/`;

export const pinnedFolder = (commit: string): string => PINNED + commit;

export const fetchedFolder = (name: string): string => FETCHED + name;

export const isPinnedPath = (path: string): boolean => path.startsWith(PINNED);

export const isFetchedPath = (path: string): boolean => path.startsWith(FETCHED);

export const isInOtherCheckout = (path: string): boolean => isPinnedPath(path) || isFetchedPath(path);

/** The top folder of the one that holds a path. */
export const otherCheckoutOf = (path: string): string | undefined =>
  isInOtherCheckout(path) ? path.split("/", 4).join("/") : undefined;

/** The same for one file in two commits, or in two versions of what was fetched. */
export const withoutCheckout = (path: string): string => path.slice(otherCheckoutOf(path)?.length ?? 0);

export interface GitRef {
  /** A branch, a tag, a commit, a range of versions or `HEAD`. */
  readonly name: string;
  readonly isRange: boolean;
}

/** What a ref of this repository stands for. */
export type Pin =
  | { readonly state: "pinned"; readonly root: string }
  /** `default` and `followed` get what is merged here: the default branch or a range that takes the next tag, and another branch. */
  | { readonly state: "default" | "followed" | "lacking"; readonly root?: undefined };

export interface OtherCheckouts {
  pin(repository: string, ref: GitRef): Pin;
  /** The files of one, at their paths below `root`. A link that leads out of it throws `Refused`. */
  filesAt(root: string): Host | undefined;
}
