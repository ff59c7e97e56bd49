import { distinctBy } from "../source/collections";
import { headSpan } from "../source/origin";
import { misspellingOf } from "../kubernetes/kinds";
import type { Resource } from "../files/manifest-file";
import { isInOtherCheckout } from "../files/other-checkouts";
import { compareText } from "../files/paths";
import { skippedAt, toSkipped, type Skipped } from "../files/skipped";
import type { RenderedBuild } from "../builds/build";
import { outsideCheckouts } from "../builds/checkout-uses";
import type { Revision } from "./revision";

/** How much was analysed, and what was not. */
export interface Coverage {
  /** Files that hold Kubernetes objects or belong to a build. */
  readonly files: number;
  readonly objects: number;
  readonly builds: Readonly<Record<RenderedBuild["coverage"], number>>;
  readonly skipped: readonly Skipped[];
}

interface CoverageOptions {
  readonly isReported?: (path: string) => boolean;
  /** What else to list, such as what could not be compared with git. */
  readonly more?: readonly Skipped[];
}

export function coverageOf(revision: Revision, { isReported = () => true, more = [] }: CoverageOptions = {}): Coverage {
  const { files, members, buildSet, discovery } = revision;
  // Nothing deploys a chart with a switch that was only tried, so nothing is missed where that fails.
  const builds = buildSet.builds.filter(
    (build) => build.role !== "chart-trial" && [build.site.folder, ...build.files.keys()].some(isReported),
  );
  const plain = [...members].flatMap(([path, { site }]) => (site && isReported(path) ? [path] : []));
  const counts = new Map(plain.map((path) => [path, files.current(path)?.resources.length ?? 0]));
  const shaping = [
    ...buildSet.consumed,
    ...buildSet.declaring,
    ...builds.flatMap((build) => (build.role === "manifests" ? [] : [...build.files.keys()])),
  ];
  const used = new Set([
    ...plain.filter((path) => counts.get(path)),
    ...shaping.filter((path) => isReported(path) && files.holds(path) && !isInOtherCheckout(path)),
  ]);
  const ownSkipped = [
    ...[...plain, ...buildSet.consumed].filter(isReported).flatMap((path) => skippedIn(revision, path)),
    ...builds.flatMap(skippedBy),
  ].filter(({ file }) => !isInOtherCheckout(file));
  const reasons = new Set(ownSkipped.map(({ reason }) => reason));
  const skipped: Skipped[] = [
    ...ownSkipped,
    // The preview of a pinned app has the same faults as a rule, on lines that can be fixed.
    ...builds.flatMap((build) =>
      skippedElsewhere(revision, build)
        .filter(({ reason }) => !reasons.has(reason))
        .map((one) => outsideCheckouts(buildSet, one, build)),
    ),
    ...[...buildSet.skipped, ...more, ...discovery.unreadable.values()].filter(({ file }) => isReported(file)),
  ];
  const count = (coverage: string) => builds.filter((build) => build.coverage === coverage).length;
  return {
    files: used.size,
    objects: [...counts.values(), ...builds.map(({ output }) => output.resources.length)].reduce(
      (sum, n) => sum + n,
      0,
    ),
    builds: { read: count("read"), partial: count("partial"), unread: count("unread") },
    skipped: distinctBy(skipped, ({ file, line, reason }) => `${file}:${line ?? ""}:${reason}`).sort(
      (a, b) => compareText(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0) || compareText(a.reason, b.reason),
    ),
  };
}

const skippedBy = ({ output }: RenderedBuild) => [...output.skipped, ...misspelt(output.resources)];

/** What a build leaves out of other checkouts. */
function skippedElsewhere(revision: Revision, build: RenderedBuild): Skipped[] {
  const paths = [...build.files.keys()].filter(isInOtherCheckout);
  if (paths.length === 0) return [];
  const ofFiles = build.role === "manifests" ? paths.flatMap((path) => skippedIn(revision, path)) : [];
  return [...ofFiles, ...skippedBy(build).filter(({ file }) => isInOtherCheckout(file))];
}

/** What is left out of one file, for reasons that lie in the file itself. */
export function skippedIn({ files, members }: Revision, path: string): Skipped[] {
  if (!files.has(path)) return [];
  const failure = files.failure(path);
  const cause = files.refusal(path) === undefined ? "unreadable-file" : "outside-repository";
  if (failure !== undefined) return [{ cause, file: path, reason: failure }];
  const fragments = (members.get(path)?.fragments ?? []).map(({ title, heading }) =>
    skippedAt(heading.origin, "unused", `${title} is incomplete, like a patch, but no kustomization uses it`),
  );
  // A patch with a target may give any type, so only plain files are held to theirs.
  const plain = members.get(path)?.site ? (files.current(path)?.resources ?? []) : [];
  return [...files.unreadable(path).map(toSkipped), ...misspelt(plain), ...fragments];
}

function misspelt(resources: readonly Resource[]): Skipped[] {
  return resources.flatMap((resource) => {
    const reason = misspellingOf(resource.apiVersion, resource.kind);
    if (reason === undefined) return [];
    return toSkipped({ reason, at: headSpan((resource.value.get("kind") ?? resource.value).origin) });
  });
}
