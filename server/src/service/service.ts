import { isDeepStrictEqual } from "node:util";
import { difference } from "../source/collections";
import type { Unreadable } from "../source/parse";
import type { KubeObject } from "../kubernetes/object";
import { mounted, overlay, type Host } from "../files/host";
import type { Skipped } from "../files/skipped";
import { Boundary } from "../config/boundary";
import type { LayoutOptions } from "../config/layout";
import { isNamedLikeConfig, misnamingOf } from "../config/misnamed";
import type { RenderedBuild } from "../builds/build";
import { UNTRUSTED_HELM, type Helm } from "../builds/helm/helm";
import { coverageOf, type Coverage } from "../index/coverage";
import { Revision, type Delta } from "../index/revision";
import { Explorer } from "../graph/explorer";
import { Graph } from "../graph/graph";
import type { Change } from "../changes/change";
import { hiddenChanges } from "../changes/hidden-files";
import { pendingOwnersIn } from "../changes/reach";
import { RULE_IDS, RULES } from "../rules/registry";
import type { Rule } from "../rules/rule";
import { baselineMistakesOf, withoutKnown, type Baseline } from "../findings/baseline";
import { Checker } from "../findings/checker";
import { Comparing } from "./comparing";
import type { Finding } from "../findings/finding";
import { FindingCache } from "../findings/finding-cache";
import { filesAround, listFiles, readFiles, type Progress, type Steps } from "./indexing";
import { Membership } from "./membership";
import { withNewFiles } from "./new-files";
import type { Failure, Verdict } from "../findings/occurrences";
import { Renders } from "./renders";

export interface ServiceOptions extends Omit<LayoutOptions, "ruleIds" | "gitFiles"> {
  /** Files to analyse whatever their names, and whatever .gitignore says. */
  readonly named?: ReadonlySet<string>;
  readonly rules?: readonly Rule[];
  /** Left out where the workspace is not trusted. */
  readonly helm?: Helm;
  /** Renders only the charts that the comparison with a git revision rests on. Findings of single objects are then incomplete. */
  readonly rendersOnlyChange?: boolean;
}

/** How many changed files one step takes in. */
const BATCH = 250;

/**
 * The analysis of one set of folders, kept up to date. Changes are only noted when they come; `step` does the work, a
 * little at a time, so that the caller decides what else happens meanwhile.
 */
export class Service {
  revision: Revision;
  checker: Checker;
  comparing: Comparing | undefined;
  /** Rises whenever a revision changes, which ends the life of its forks and graphs. */
  version = 0;
  /** The open files whose findings are known although the rest is still being read. */
  earlyFiles: readonly string[] = [];
  /** The folders that the git revision knows nothing of. Their past is taken to be their present, so nothing in them changes. */
  uncommitted: readonly string[] = [];
  /** Serves in place of the baselines that the configurations name. */
  baseline: Baseline | undefined;
  readonly renders: Renders;
  /** Called when helm has finished a job, which gives `step` more to do. */
  onRendered: (() => void) | undefined;

  readonly rendersOnlyChange: boolean;
  private readonly membership: Membership;
  private readonly boundary: Boundary;
  private readonly touched = new Set<string>();
  private readonly newFiles = new Set<string>();
  private readonly cache = new FindingCache();
  private pastFiles: Host | undefined;
  private changedFiles: readonly string[] = [];
  private readonly tasks: { present?: Steps; past?: Steps } = {};

  constructor(disk: Host, options: ServiceOptions) {
    const { named, rules = RULES, helm = UNTRUSTED_HELM, rendersOnlyChange = false, ...layout } = options;
    this.rendersOnlyChange = rendersOnlyChange;
    this.membership = new Membership(named);
    const layoutOptions = { ...layout, ruleIds: RULE_IDS, gitFiles: disk };
    this.boundary = new Boundary(disk, this.membership.named);
    this.boundary.reset(layoutOptions);
    this.revision = Revision.create(
      withNewFiles(overlay(this.boundary.confine(disk), this.membership.buffers), this.newFiles),
      layoutOptions,
      helm,
    );
    this.checker = new Checker(rules);
    this.renders = new Renders(helm, () => this.onRendered?.());
    this.tasks.present = this.readPresent();
  }

  get isIndexing(): boolean {
    return this.tasks.present !== undefined;
  }

  /** What has changed since the git revision, if there is one to compare with. */
  get change(): Change | undefined {
    return this.comparing?.change;
  }

  setRoots(roots: readonly string[]): void {
    this.startOver({ ...this.revision.layout.options, roots });
  }

  /** A ref of git, or something that was fetched, is not what it was. */
  rereadCheckouts(): void {
    this.startOver(this.revision.layout.options);
  }

  /** Text that wins over the disk, or nothing to go back to the disk. */
  setBuffer(path: string, text: string | undefined): void {
    if (text === undefined) this.membership.buffers.delete(path);
    else this.membership.buffers.set(path, text);
    // What was refused there is read again.
    const allowed = text === undefined ? undefined : this.boundary.allowAround(this.revision.layout.folderOf(path));
    if (allowed !== undefined) this.touch(this.revision.files.pathsIn([allowed]));
    this.touch([path, ...this.membership.siblingsOfLoneFile(this.revision, path)]);
  }

  /** A file that is to be written later, and counts as being in its folder already. */
  addFile(path: string, text: string): void {
    this.newFiles.add(path);
    this.setBuffer(path, text);
  }

  /** The present with these texts in place, of which some may be new files. */
  fork(texts: ReadonlyMap<string, string>): { revision: Revision; delta: Delta } {
    const created = [...texts.keys()].filter((path) => !this.revision.host.exists(path));
    for (const path of created) this.newFiles.add(path);
    try {
      return this.revision.fork(texts);
    } finally {
      for (const path of created) this.newFiles.delete(path);
    }
  }

  isOpen(path: string): boolean {
    return this.membership.buffers.has(path);
  }

  /** Files or folders were changed, created or deleted. */
  touch(paths: Iterable<string>): void {
    for (const path of paths) this.touched.add(path);
  }

  private readonly isUncommitted = (path: string) => this.uncommitted.includes(this.revision.layout.rootOf(path) ?? "");

  /** The files of the git revision to compare with, or nothing to stop comparing. */
  setRevision(files: Host | undefined, uncommitted: readonly string[] = []): void {
    this.uncommitted = uncommitted;
    this.pastFiles = files && mounted(this.boundary.confine(files), this.isUncommitted, this.revision.host);
    this.rereadPast();
  }

  /**
   * Git's list of the files that differ from that revision. No ignore rule, and no new `exclude`, keeps one of them out. Says
   * whether the list is new.
   */
  setChangedFiles(paths: readonly string[]): boolean {
    if (isDeepStrictEqual(paths, this.changedFiles)) return false;
    this.changedFiles = paths;
    this.comparing?.invalidate({ files: [] });
    if (this.pastFiles && !isDeepStrictEqual(this.hiddenFiles(this.pastFiles), [...this.membership.changed]))
      this.rereadPast();
    return true;
  }

  /** For when the git revision's files are the same, and something else that it reads is not. */
  rereadPast(): void {
    this.tasks.past = this.readPast();
  }

  /** Does a little of the outstanding work. Nothing once there is none, or only helm's. */
  step(): Progress | undefined {
    if (this.touched.size > 0) this.takeIn(take(this.touched, BATCH));
    else if (this.tasks.present) return this.advance("present");
    else if (this.checker.stale.size > 0) for (const subject of take(this.checker.stale, 16)) this.check(subject);
    else if (this.takeInRenderings()) return { done: 0 };
    // The past comes after helm, so that it shares the finished builds and helm gets only those that differ.
    else if (this.tasks.past && this.firstToRender(this.revision).length === 0 && !this.revision.buildSet.awaitsParser)
      return this.advance("past");
    else return undefined;
    return { done: 0 };
  }

  finish(): this {
    while (this.step());
    return this;
  }

  /** Like `finish`, but waits for helm too. */
  async finishWithCharts(): Promise<void> {
    while (this.finish().renders.isBusy) await this.renders.idle("all");
  }

  /** For a request. It reflects every edit of an open file, but perhaps not yet a change on disk. */
  graph(): Explorer {
    const edited = [...this.membership.buffers.keys()].filter((path) => this.touched.has(path));
    if (edited.length > 0) this.takeIn(edited);
    return new Explorer(this.revision, this.comparing?.past, (object) => this.change?.formerSelfOf(object));
  }

  /** In no particular order. They are complete once `step` has nothing left to do. */
  findings(): Finding[] {
    return withoutKnown(this.revision, this.allFindings(), this.baseline);
  }

  /** Those that a baseline leaves out too. */
  allFindings(): Finding[] {
    return this.cache.findings(
      this.revision,
      this.verdicts().flatMap(({ occurrences }) => occurrences),
    );
  }

  failures(): Failure[] {
    return this.verdicts().flatMap(({ failures }) => failures);
  }

  /** The mistakes in the configurations, and in the snapshots and baselines that they name. */
  mistakes(): readonly Unreadable[] {
    return this.revision.configs.flatMap((config) => [
      ...config.mistakes,
      ...baselineMistakesOf(this.revision, config),
    ]);
  }

  /** The files that are meant as a configuration, and that are not read for their names. */
  misnamedConfigs(): Unreadable[] {
    const { members, files } = this.revision;
    const misnamed: Unreadable[] = [];
    for (const [path] of members) {
      const file = isNamedLikeConfig(path) ? files.current(path) : undefined;
      const misnaming = file && misnamingOf(file);
      if (misnaming) misnamed.push(misnaming);
    }
    return misnamed;
  }

  coverage(isReported?: (path: string) => boolean): Coverage {
    const { change } = this;
    const uncompared = (change?.gaps ?? [])
      .filter((gap) => !gap.isSkipped && !change?.settings.approvalOfGap(gap))
      .map(({ file, line, isPast, reason }): Skipped => ({
        cause: "not-compared",
        file,
        line: isPast ? undefined : line,
        reason,
      }));
    return coverageOf(this.revision, { isReported, more: uncompared });
  }

  private verdicts(): Verdict[] {
    return [...this.checker.verdicts.values(), ...(this.comparing ? [this.comparing.verdict] : [])];
  }

  private advance(task: "present" | "past"): Progress {
    const next = this.tasks[task]?.next();
    if (next && !next.done) return next.value;
    this.tasks[task] = undefined;
    return { done: 0 };
  }

  private *readPresent(): Steps {
    const { revision, membership } = this;
    const belongs = (path: string) => membership.includes(revision, path);
    const found = yield* listFiles(revision);
    const open = [...membership.buffers.keys()].filter(belongs);
    if (found.length > BATCH && open.length > 0) yield* this.checkEarly(open, found);
    const extra = [
      ...membership.named,
      ...open.flatMap((path) => [path, ...membership.siblingsOfLoneFile(revision, path)]),
    ];
    const paths = [...found, ...extra.filter(belongs)];
    yield* readFiles(revision, paths);
    // A file that was closed meanwhile belongs no longer.
    this.apply(revision.admit(paths.filter((path, index) => index < found.length || belongs(path))));
    revision.files.similar = undefined;
    this.earlyFiles = [];
  }

  private *checkEarly(open: readonly string[], found: readonly string[]): Steps {
    const related = yield* filesAround(this.revision, open, found);
    yield* readFiles(this.revision, related);
    this.apply(this.revision.admit(related));
    const early = open.filter((path) => related.includes(path));
    for (const path of early) for (const object of this.revision.members.get(path)?.objects ?? []) this.check(object);
    this.earlyFiles = early;
  }

  private *readPast(): Steps {
    const { membership } = this;
    const hidden = this.pastFiles ? this.hiddenFiles(this.pastFiles) : [];
    const moved = [...difference(hidden, [...membership.changed]), ...difference([...membership.changed], hidden)];
    membership.changed = new Set(hidden);
    if (moved.length > 0) this.reload(moved);
    const past = this.pastFiles && this.revision.at(this.pastFiles);
    if (past) {
      const named = [...membership.named, ...hidden].filter((path) => past.host.exists(path));
      const paths = [...(yield* listFiles(past)), ...named];
      yield* readFiles(past, paths);
      past.admit(paths);
    }
    this.comparing =
      past &&
      new Comparing(past, this.revision, this.checker.rules, () => [
        ...this.changedFiles,
        ...membership.buffers.keys(),
      ]);
    // The git revision decides no finding of one object, but it does decide some of their advice.
    for (const subject of this.checker.verdicts.keys()) this.checker.stale.add(subject);
    this.version++;
  }

  private hiddenFiles(past: Host): string[] {
    return hiddenChanges(this.revision.at(past), this.revision, this.changedFiles);
  }

  private takeIn(paths: readonly string[]): void {
    const { revision } = this;
    for (const path of paths) this.touched.delete(path);
    this.renders.forgetFailures();
    if (paths.some(this.isUncommitted)) this.rereadPast();
    if (paths.some((path) => revision.isConfiguredBy(path))) this.startOver(revision.layout.options);
    else this.reload(paths);
  }

  private reload(paths: readonly string[]): void {
    const { revision, membership } = this;
    this.apply(
      revision.reload(
        paths,
        (path) => membership.includes(revision, path),
        (path) => this.isOpen(path),
      ),
    );
  }

  /** What is rendered whatever has changed. */
  private firstToRender({ buildSet }: Revision): readonly RenderedBuild[] {
    return this.rendersOnlyChange ? pendingOwnersIn(buildSet) : buildSet.pending;
  }

  private takeInRenderings(): boolean {
    const past = this.comparing?.past;
    const first = [this.revision, past ?? []].flat().flatMap((revision) => this.firstToRender(revision));
    const needsParser = [this.revision, past].some((one) => one?.buildSet.awaitsParser);
    const change = first.length > 0 || needsParser || this.tasks.past ? undefined : this.change;
    const builds = change && this.rendersOnlyChange ? change.buildsToRender : first;
    const jobs = builds.flatMap(({ output }) => output.pending ?? []);
    this.renders.follow(jobs.length > 0 ? jobs : (change?.awaitedJobs ?? []), needsParser);
    const keys = this.renders.takeFinished();
    if (keys.size === 0) return false;
    past?.resume(keys);
    this.apply(this.revision.resume(keys));
    return true;
  }

  /** A change of configuration can alter any result, but leaves the parsed files good. */
  private startOver(options: LayoutOptions): void {
    const { host, helm } = this.revision;
    this.boundary.reset(options);
    for (const path of this.membership.buffers.keys()) this.boundary.allowAround(this.revision.layout.folderOf(path));
    this.revision = Revision.create(host, options, helm, this.revision);
    this.checker = new Checker(this.checker.rules);
    this.comparing = undefined;
    this.membership.changed = new Set();
    this.version++;
    this.earlyFiles = [];
    this.tasks.present = this.readPresent();
    this.tasks.past = this.readPast();
  }

  private apply(delta: Delta): void {
    this.version++;
    this.checker.invalidate(delta);
    this.comparing?.invalidate(delta);
  }

  private check(subject: KubeObject): void {
    this.checker.check(new Graph(this.revision, this.comparing && new Graph(this.comparing.past)), subject);
  }
}

function take<T>(items: Iterable<T>, count: number): T[] {
  const taken: T[] = [];
  for (const item of items) if (taken.push(item) === count) break;
  return taken;
}
