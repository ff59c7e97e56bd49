import { difference, groupBy } from "../source/collections";
import type { FileEdit } from "../source/edit/file-edits";
import { fileOf } from "../source/origin";
import { isSameValue } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { StorageObject } from "../kubernetes/storage";
import { Workload } from "../kubernetes/workload";
import { skippedIn } from "../index/coverage";
import { KEY } from "../index/keys";
import type { Delta, Revision } from "../index/revision";
import { Graph } from "../graph/graph";
import type { Fix } from "../fixes/fix";
import { judge, judgeChange, type Occurrence, type Verdict } from "../findings/occurrences";
import type { Service } from "../service/service";

/** The workspace as it would be after an edit. It is valid until the service's version changes. */
export interface Trial {
  readonly revision: Revision;
  readonly delta: Delta;
}

export const textsOf = (files: readonly FileEdit[]): Map<string, string> =>
  new Map(files.map(({ source, newText }) => [source.path, newText]));

export async function trialOf(service: Service, texts: ReadonlyMap<string, string>): Promise<Trial> {
  const present = service.revision;
  const { revision, delta: first } = service.fork(texts);
  let delta = first;
  const ownJobs = () =>
    difference(revision.buildSet.pending, present.buildSet.pending).flatMap(({ output }) => output.pending ?? []);
  for (let jobs = ownJobs(); jobs.length > 0; jobs = ownJobs()) {
    await Promise.all(jobs.map((job) => revision.helm.run(job)));
    delta = followedBy(delta, revision.resume(jobs.map(({ key }) => key)));
  }
  return { revision, delta };
}

const followedBy = (a: Delta, b: Delta): Delta => ({
  removed: [...a.removed, ...difference(b.removed, a.added)],
  added: [...difference(a.added, b.removed), ...b.added],
  files: [...a.files, ...b.files],
  builds: [...a.builds, ...b.builds],
  sites: [...a.sites, ...b.sites],
});

/**
 * Analyses the edited workspace. The fix must keep its promise, drop its faults unless it has to be merged first, leave everything readable, delete no
 * claim or volume, and raise no new warning or error but those that its faults were hiding.
 */
export function passes(
  service: Service,
  trial: Trial,
  fix: Pick<Fix, "edits" | "holds" | "mustBeMergedFirst" | "goesBack" | "addsFiles">,
  faults: readonly Occurrence[],
): boolean {
  const { checker, comparing } = service;
  const { revision, delta } = trial;
  const paths = [...new Set(fix.edits.map(({ target }) => fileOf(target)))];
  if (skippedCount(revision, paths) > skippedCount(service.revision, paths)) return false;
  // A fix that goes back to the git revision may take out a claim that no cluster has yet.
  const undoes = comparing && (fix.goesBack === true || faults[0]?.rule.check.change) ? comparing : undefined;
  const change = undoes?.changeTo(revision, delta);
  const isLost = (object: KubeObject) => {
    const committed = undoes?.change.predecessorOf(object);
    return !change || (committed !== undefined && !change.successorOf(committed));
  };
  if (outcomeOf(delta).altered.some(({ before, after }) => before instanceof StorageObject && !after && isLost(before)))
    return false;

  const graph = new Graph(revision, comparing && new Graph(comparing.past));
  const verdicts = verdictsAround(service, graph, delta);
  if (undoes && change) {
    verdicts.before.push(undoes.verdict);
    verdicts.after.push(judgeChange(change, checker.rules));
  }
  if (verdicts.after.some(({ failures }) => failures.length > 0)) return false;
  const before = verdicts.before.flatMap(({ occurrences }) => occurrences);
  const after = verdicts.after.flatMap(({ occurrences }) => occurrences);

  const was = tally(before);
  const is = tally(after);
  const wasLoud = tally(before.filter(isLoud));
  const isNowLoud = tally(after.filter(isLoud));
  const hidden = fix.goesBack ? "all" : (faults[0]?.rule.hides ?? []);
  // What joins a build brings along the faults that it had, under another identity.
  const joined = new Set(fix.addsFiles ? joinersIn(delta).flatMap(({ after: copies }) => copies) : []);
  const wasHidden = ({ rule }: Occurrence) =>
    hidden === "all"
      ? !undoes || !rule.check.change || rule.id === faults[0]?.rule.givesWayTo
      : hidden.includes(rule.id);
  return (
    (fix.mustBeMergedFirst === true || faults.every((fault) => is(fault) < was(fault))) &&
    after.every(
      (occurrence) =>
        isNowLoud(occurrence) <= wasLoud(occurrence) || wasHidden(occurrence) || joined.has(occurrence.subject),
    ) &&
    fix.holds(graph, change)
  );
}

const isLoud = ({ severity }: Occurrence) => severity !== "info";

/** What the rules say of each object that an edit reaches, in whichever build. `graph` is the edited revision's. */
function verdictsAround({ checker }: Service, graph: Graph, delta: Delta): { before: Verdict[]; after: Verdict[] } {
  const removed = new Set(delta.removed);
  const kept = [...checker.affectedBy(delta)].filter((object) => !removed.has(object));
  return {
    before: [...removed, ...kept].flatMap((object) => checker.verdicts.get(object) ?? []),
    after: [...delta.added, ...kept].map((object) => judge(graph, object, checker.rules)),
  };
}

/** A warning or an error that an edit brings about. Faults are counted by build and rule, since names may change. */
export function firstNewFault(service: Service, { revision, delta }: Trial): Occurrence | undefined {
  const { before, after } = verdictsAround(service, new Graph(revision), delta);
  const grouped = (verdicts: readonly Verdict[]) =>
    groupBy(
      verdicts.flatMap(({ occurrences }) => occurrences).filter(isLoud),
      ({ rule, subject }) => `${rule.id}\n${subject.site.scopes[0] ?? ""}`,
    );
  const old = grouped(before);
  return [...grouped(after)].find(([key, faults]) => faults.length > (old.get(key)?.length ?? 0))?.[1][0];
}

function skippedCount(revision: Revision, paths: readonly string[]): number {
  const { skipped, builds } = revision.buildSet;
  const ofBuilds = builds.reduce((sum, { output }) => sum + output.skipped.length, 0);
  return skipped.length + ofBuilds + paths.flatMap((path) => skippedIn(revision, path)).length;
}

/** Counts occurrences by what they are about, which an edit does not move. A workload may even change its kind. */
function tally(occurrences: readonly Occurrence[]): (occurrence: Occurrence) => number {
  const identify = ({ rule, subject, about = "" }: Occurrence) => [rule.id, identityOf(subject), about].join("\n");
  const groups = groupBy(occurrences, identify);
  return (occurrence) => groups.get(identify(occurrence))?.length ?? 0;
}

function identityOf(object: KubeObject): string {
  const { site, kind, namespace, displayName } = object;
  return [site.scopes[0], object instanceof Workload ? "" : kind, namespace, displayName].join("\n");
}

interface TrialResult {
  /** Those that come out differently, or not at all. A build that reads an edited file may override the edit. */
  readonly altered: readonly { before: KubeObject; after: KubeObject | undefined }[];
  readonly created: readonly KubeObject[];
}

/** The objects of plain files that builds have taken in, each with its copies. */
function joinersIn({ removed, added }: Delta): { before: KubeObject; after: readonly KubeObject[] }[] {
  const built = groupBy(
    added.filter(({ site }) => site.build),
    KEY.copies,
  );
  return removed.flatMap((before) => {
    const after = before.site.build ? undefined : built.get(KEY.copies(before));
    return after ? { before, after } : [];
  });
}

/** What an edit did to the objects. */
export function outcomeOf(delta: Delta): TrialResult {
  const successors = groupBy(delta.added, identityOf);
  const altered = difference(
    delta.removed,
    joinersIn(delta).map(({ before }) => before),
  )
    .map((before) => ({ before, after: successors.get(identityOf(before))?.shift() }))
    .filter(({ before, after }) => !isSameValue(before.value, after?.value));
  return { altered, created: [...successors.values()].flat() };
}

/** The workloads that an edit brings into the manifests, or into a build. */
export const arrivalsIn = (delta: Delta): Workload[] =>
  outcomeOf(delta).created.filter((object) => object instanceof Workload);
