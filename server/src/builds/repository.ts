import { dirname, join, normalize, relative } from "node:path/posix";
import { fileOf } from "../source/origin";
import type { Value } from "../source/value";
import { isFetchedPath, isInOtherCheckout, type GitRef } from "../files/other-checkouts";
import { isWithin } from "../files/paths";
import type { SkipCause } from "../files/skipped";
import { refOf } from "./checkout";
import { useOfRemote, type CheckoutUse } from "./checkout-uses";
import { kustomizationAmong } from "./kustomize/locate";
import type { Reader } from "./reader";
import type { Context } from "./recipe";
import { describeRemote } from "./remote";

// Whether a source that an object names is this repository, and where a path in it lies.

/** Narrower than `isUnknown`: a folder may well be called `MY_APP`. */
export const isTemplated = ({ text }: Value): boolean => text === undefined || /[$<{]/.test(text);

/** A fork or a mirror has another host or owner, but as a rule the same name. */
export const nameOf = (url: string): string | undefined => /([^/:]+?)(?:\.git)?\/*$/.exec(url)?.[1]?.toLowerCase();

/** Goes by git's remotes, the source that Flux was bootstrapped from, and the one that delivered the object itself. */
export function isThisRepository(url: Value | undefined, { reader, catalog, home }: Context): boolean | undefined {
  if (!url?.text || isTemplated(url)) return undefined;
  const bootstrap = catalog.find(home, "GitRepository", "flux-system", undefined)?.get("spec", "url")?.string;
  const known = [...reader.layout.remotesOf(home.folder), bootstrap ?? [], home.repository ?? []].flat();
  return known.length === 0 ? undefined : known.map(nameOf).includes(nameOf(url.text));
}

/** A source of files, as an object names it. */
export interface NamedSource {
  readonly isOurs: boolean | undefined;
  /** Nothing for an artifact or a bucket, and for a source that is out of sight. */
  readonly git?: { readonly url: Value | undefined; readonly ref: GitRef; readonly at: Value } | undefined;
}

export interface Located {
  /** The folder that the repository's paths start from. */
  readonly root: string;
  /** Where it is read. */
  readonly path: string;
  /** Where it lies in the workspace. A folder of another repository lies where it is named. */
  readonly folder: string;
}

/** Where a path of a source was found, or else why not. `root` is known for any source that is at hand. */
export type Opened =
  | { readonly located: Located; readonly root: string; readonly obstacle?: undefined }
  | {
      readonly located?: undefined;
      readonly root?: string | undefined;
      readonly obstacle: { readonly cause: SkipCause; readonly reason: string };
    };

/** For the folder or the chart that an owner builds. `namedAt` serves where it names none. */
export function openFolder(source: NamedSource, path: Value | undefined, namedAt: Value, context: Context): Opened {
  if (path && isTemplated(path))
    return { obstacle: { cause: "not-evaluated", reason: "has a path that is not known" } };
  return open(source, path?.text ?? "", path ?? namedAt, context, true);
}

/** For a path from which an owner only takes files. */
export const openPath = (source: NamedSource, path: string, namedAt: Value, context: Context): Opened =>
  open(source, path, namedAt, context, false);

function open({ isOurs, git }: NamedSource, path: string, namedAt: Value, context: Context, isBuilt: boolean): Opened {
  const { reader, home } = context;
  const file = fileOf(namedAt.origin);
  const from = isInOtherCheckout(file) ? home.folder : dirname(file);
  const top = reader.layout.boundaryOf(from);
  const missing = (root: string, where: string): Opened => ({
    root,
    obstacle: { cause: "missing-file", reason: `builds "${path}", which is not in ${where}` },
  });
  const other = (reason: string): Opened => {
    const url = git?.url && !isTemplated(git.url) ? git.url.text : undefined;
    if (git && url) {
      const request = { type: "repository", url, ref: git.ref } as const;
      const { root, state } = note(useOfRemote(request, git.at, reader), git, context);
      const found = state === "fetched" ? findIn([root], path, reader) : undefined;
      if (found) return { root, located: { ...found, folder: home.folder } };
      if (state === "fetched") return missing(root, describeRemote(request));
    }
    return { obstacle: { cause: "other-repository", reason } };
  };
  if (isOurs === false) return other(`builds "${path}" of another repository`);

  // A checkout may hold the repository's root in a folder above the object.
  const steps = isWithin(from, top) && from !== top ? relative(top, from).split("/") : [];
  const rootsIn = (root: string) => [root, ...steps.map((_, index) => join(root, ...steps.slice(0, index + 1)))];
  const here = findIn(rootsIn(top), path, reader);
  const isFollowed = !context.readsPins || (isBuilt && here !== undefined && holdsOwner(here.path, file, context));
  const pin = git && !isFollowed && refOf(git.ref.name) !== "HEAD" ? reader.pin(top, git.ref) : undefined;
  const root = pin?.root ?? top;
  const found = pin?.root === undefined ? here : findIn(rootsIn(root), path, reader);
  if (!isOurs && !found) return other(`builds "${path}", which is not in this repository`);
  // Every repository has a root.
  if (!isOurs && isBuilt && found?.path === found?.root)
    return other("builds the root of a source that may be another repository");
  if (git && pin) note({ ...pin, at: git.at }, git, context);
  if (!found) return missing(root, `this repository${git && root !== top ? ` at ${git.ref.name}` : ""}`);
  return { root: found.root, located: { ...found, folder: join(top, relative(root, found.path)) } };
}

function findIn(roots: readonly string[], path: string, reader: Reader): Omit<Located, "folder"> | undefined {
  const within = normalize(`./${path}`).replace(/\/$/, "");
  if (within === ".." || within.startsWith("../")) return undefined;
  return roots
    .map((root) => ({ root, path: join(root, within) }))
    .find((found) => reader.list(found.path) ?? reader.file(found.path));
}

/** An owner that delivers itself says in the working tree which revision is deployed, and in that revision names an older one. */
function holdsOwner(folder: string, file: string, { reader, home }: Context): boolean {
  const names = reader.list(folder) ?? [];
  const listsItsFiles = kustomizationAmong(names) !== undefined || names.includes("Chart.yaml");
  return isWithin(file, folder) && (home.build !== undefined || !listsItsFiles);
}

function note<T extends CheckoutUse>(use: T, git: NonNullable<NamedSource["git"]>, { checkoutUses }: Context): T {
  const named = { ...use, repository: nameOf(git.url?.text ?? ""), ref: refOf(git.ref.name) };
  const isSame = ({ root, repository, ref }: CheckoutUse) =>
    root === use.root && repository === named.repository && ref === named.ref;
  if (!checkoutUses.some(isSame)) checkoutUses.push(named);
  return use;
}

/** Tells a build from the others of its owner, and stays the same from one revision of its source to the next. */
export const placeInSource = ({ root, path, folder }: Located, url: string | undefined): string =>
  isFetchedPath(path) ? [folder, nameOf(url ?? ""), relative(root, path)].join(":") : folder;
