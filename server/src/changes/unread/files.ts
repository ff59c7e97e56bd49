import { difference } from "../../source/collections";
import type { ManifestFile } from "../../files/manifest-file";
import { compareText } from "../../files/paths";
import { isManifestPath, isOthersCode } from "../../config/discovery";
import { canonicalDigestOf } from "../../builds/inputs";
import { isToolFile, mayBeUnreadSource, unreadSourceOf, type UnreadSource } from "../../builds/unread-sources";
import type { Revision } from "../../index/revision";
import { changedLineIn } from "../causes/changed-lines";
import type { Comparison } from "../matching/comparison";
import type { Gap } from "./gap";

/** The changed files that could reach a cluster, and that no build reads. One that is only added has no data to lose. */
export function gapsInFiles(comparison: Comparison): Gap[] {
  const { past, present } = comparison;
  return [...new Set([...comparison.files, ...comparison.changedFiles])].sort(compareText).flatMap((path): Gap | [] => {
    if (!mayBeUnreadSource(path) || past.layout.rootOf(path) === undefined) return [];
    const old = past.files.current(path);
    const next = present.files.current(path);
    if (!old || old === next || isRead(past, old) || (next && isRead(present, next))) return [];
    if (comparison.settings.excludes(path) || isOthersCode(path, past.host)) return [];
    const source = unreadSourceOf(old, past);
    if (!source || isSameFor(source, old, next)) return [];
    return {
      ...changedLineIn(comparison, path),
      cause: "unread-file",
      reason: `no build reads this ${source.noun}, and it ${next ? "has changed" : "is deleted"}`,
      remedy: source.remedy,
    };
  });
}

/** A file that holds objects is compared by them. One that only a sample reads shows nothing of a cluster. */
function isRead({ buildSet }: Revision, { source: { path }, resources, unreadable }: ManifestFile): boolean {
  const isManifest = isManifestPath(path) && resources.length + unreadable.length > 0 && !isToolFile(path);
  return (
    isManifest ||
    buildSet.consumed.has(path) ||
    buildSet.declaring.has(path) ||
    buildSet.builds.some(({ reads, role }) => role !== "script" && reads.has(path))
  );
}

function isSameFor({ essenceOf }: UnreadSource, old: ManifestFile, next: ManifestFile | undefined): boolean {
  if (!essenceOf) return next !== undefined && canonicalDigestOf(old) === canonicalDigestOf(next);
  // A command that only comes is a new app, and one that only goes leaves its app running.
  const olds = essenceOf(old.source.text);
  const nexts = next ? essenceOf(next.source.text) : [];
  return difference(olds, nexts).length === 0 || difference(nexts, olds).length === 0;
}

/** A plan of files that hold no manifest would promise something about nothing. */
export function gapsOfEmptyRun({ past, present }: Comparison, isAskedFor: (path: string) => boolean): Gap[] {
  const readsSomething = ({ buildSet, members, files }: Revision) =>
    buildSet.builds.some(
      ({ role, site, entry }) => role !== "script" && [site.folder, entry ?? site.folder].some(isAskedFor),
    ) || [...members].some(([path]) => isAskedFor(path) && (files.current(path)?.resources.length ?? 0) > 0);
  if (readsSomething(past) || readsSomething(present)) return [];
  return present.layout.options.roots.map((file) => ({
    file,
    isPast: false,
    cause: "nothing-read",
    reason: "neither revision has a Kubernetes manifest, a kustomization or a chart in the paths that were given",
    remedy: "Run the plan where the manifests are, or commit what your tool prints.",
  }));
}
