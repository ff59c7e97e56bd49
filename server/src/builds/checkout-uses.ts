import { relative } from "node:path/posix";
import { fileOf, type Origin } from "../source/origin";
import type { Value } from "../source/value";
import type { FileReader } from "../files/file-reader";
import { otherCheckoutOf, type Pin } from "../files/other-checkouts";
import { skippedAt, type SkipCause, type Skipped } from "../files/skipped";
import type { RenderedBuild } from "./build";
import type { Checkout } from "./checkout";
import type { BuildSet } from "./build-set";
import { describeRemote, folderOfRemote, refusalOfRemote, type RemoteRequest } from "./remote";

/** What became of a source that may not be the working tree. */
export interface CheckoutUse extends Partial<Pick<Checkout, "repository" | "ref">> {
  readonly state: Pin["state"] | "fetched" | "not-fetched";
  /** Its top folder, unless the working tree is read in its place. */
  readonly root?: string | undefined;
  readonly request?: RemoteRequest;
  /** What names it. It stands for whatever lies in there. */
  readonly at: Value;
}

export function useOfRemote(request: RemoteRequest, at: Value, files: FileReader): CheckoutUse & { root: string } {
  const root = folderOfRemote(request);
  return { state: files.list(root) ? "fetched" : "not-fetched", root, request, at };
}

/** The causes of the parts that may only lack a repository or a file. */
export const CURED_BY_REMOTES: readonly SkipCause[] = ["remote-resource", "other-repository", "unknown-values"];

export const awaitsFetch = ({ state, request }: CheckoutUse): boolean =>
  state === "not-fetched" && request !== undefined && refusalOfRemote(request) === undefined;

/** For a path in another checkout: the line of the user's own that leads there, and the place in words. */
export function namerOf(
  buildSet: BuildSet,
  path: string,
  line: number | undefined,
  build?: RenderedBuild,
): { readonly at: Origin; readonly where: string } | undefined {
  const root = otherCheckoutOf(path);
  if (root === undefined) return undefined;
  const near = new Set(build ? [build.id] : []);
  for (const id of near) for (const parent of buildSet.parents.get(id) ?? []) near.add(parent);
  const others = buildSet.builds.filter(({ checkoutUses }) => checkoutUses.length > 0);
  const builds = [build ?? [], others.filter(({ id }) => near.has(id)), others].flat();
  const uses = new Set(builds.flatMap(({ checkoutUses }) => checkoutUses));
  // A checkout may be named in another, and in itself.
  const roots = new Set([root]);
  let where: string | undefined;
  for (const one of roots) {
    for (const use of uses) {
      if (use.root !== one) continue;
      where ??= describePlace(use, relative(root, path), line);
      const outer = otherCheckoutOf(fileOf(use.at.origin));
      if (outer === undefined) return { at: use.at.origin, where };
      roots.add(outer);
    }
  }
  return undefined;
}

function describePlace({ request, ref = "" }: CheckoutUse, file: string, line: number | undefined): string {
  if (request?.type === "file") return `${line === undefined ? "" : `line ${line} of `}${describeRemote(request)}`;
  return `${file}${line === undefined ? "" : `:${line}`} ${request ? `of ${describeRemote(request)}` : `at ${ref}`}`;
}

/** The same for a value. No fix may edit the line in its place. */
export function namerOfOrigin(buildSet: BuildSet, origin: Origin, build?: RenderedBuild): ReturnType<typeof namerOf> {
  if (otherCheckoutOf(fileOf(origin)) === undefined) return undefined;
  const namer = namerOf(buildSet, fileOf(origin), origin.document.source.positionAt(origin.keyStart).line + 1, build);
  return namer && { ...namer, at: { ...namer.at, indirect: true, standsFor: `${namer.where} ${origin.start}` } };
}

/** A skipped part, on a line that the user can open. */
export function outsideCheckouts(buildSet: BuildSet, skipped: Skipped, build?: RenderedBuild): Skipped {
  const namer = namerOf(buildSet, skipped.file, skipped.line, build);
  return namer ? { ...skipped, ...skippedAt(namer.at, skipped.cause, `${skipped.reason} (${namer.where})`) } : skipped;
}
