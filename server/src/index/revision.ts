import { basename, dirname } from "node:path/posix";
import { difference } from "../source/collections";
import type { SourceText } from "../source/text";
import type { KubeObject, Site } from "../kubernetes/object";
import { FileStore } from "../files/file-store";
import { overlay, type Host } from "../files/host";
import { hostLanguageOf, isMarkdownPath } from "../files/languages";
import { LayeredMap } from "../files/layered-map";
import { isParsedAtOnce } from "../files/manifest-file";
import { compareText, isKustomizationPath, isOnDisk, isWithin } from "../files/paths";
import { CONFIG_NAME, type Config } from "../config/config";
import { Discovery } from "../config/discovery";
import { Layout, type LayoutOptions } from "../config/layout";
import { objectsOf, type RenderedBuild } from "../builds/build";
import type { Helm } from "../builds/helm/helm";
import { isChartContent, isChartPath } from "../builds/helm/standalone";
import { emptyBuildSet, type BuildSet } from "../builds/build-set";
import { findBuilds, partOf, refreshBuilds } from "../builds/find-builds";
import { CHART_LIST } from "../builds/reader";
import { Clusters, type Cluster } from "./cluster";
import { isFragment } from "./fragments";
import { KEY } from "./keys";
import { isOpenToScripts, WorkspaceIndex } from "./workspace-index";

/** A file of the workspace. It has a site, and objects of its own, only if no build consumes it. */
export interface Member {
  readonly site?: Site;
  readonly objects: readonly KubeObject[];
  readonly fragments: readonly KubeObject[];
}

/** What one step changed in a revision. An edited object is both removed and added. */
export interface Delta {
  readonly removed: readonly KubeObject[];
  readonly added: readonly KubeObject[];
  /** The members that were read again. */
  readonly files: readonly string[];
  /** The builds that went or came. */
  readonly builds: readonly RenderedBuild[];
  /** The sites of both, before and after. */
  readonly sites: readonly Site[];
}

const NO_OBJECTS: Member = { objects: [], fragments: [] };

/** Documentation shows parts of objects, which are not judged. */
function wholeObjectsOf({ objects, entry, role }: RenderedBuild): readonly KubeObject[] {
  const isPage = role === "script" && entry !== undefined && isMarkdownPath(entry);
  return isPage ? objects.filter((object) => !isFragment(object, () => true)) : objects;
}

/**
 * One state of the workspace: its files, the builds that they form, and the objects that result. The working tree, a
 * git commit and a fix's trial are each one. All that is known of a state is in here, and follows from its files.
 */
export class Revision {
  readonly files: FileStore;
  readonly members: LayeredMap<string, Member>;
  readonly index: WorkspaceIndex;
  buildSet: BuildSet;
  /** What the graph has worked out about lists of objects, since the last change. */
  answers = new WeakMap<readonly unknown[], Map<string, unknown>>();
  /** Each configuration that applies to a member, with what it says of the clusters. */
  private clusters: ReadonlyMap<Config, Clusters>;
  /** The members that have a say in which builds there are. */
  private roles: ReadonlyMap<string, string>;
  /** The folders that hold a Helm chart, apart from those inside another chart. */
  private charts: readonly string[];
  /** A revision whose work this one takes over, as it is first read, wherever their files agree. */
  private similar: Revision | undefined;

  private constructor(
    readonly host: Host,
    readonly layout: Layout,
    readonly helm: Helm,
    parent?: Revision,
    readonly discovery: Discovery = parent?.discovery ?? new Discovery(host, layout),
  ) {
    this.files = new FileStore(host, parent?.files);
    this.members = new LayeredMap(parent?.members);
    this.index = new WorkspaceIndex(parent?.index);
    this.buildSet = parent?.buildSet ?? emptyBuildSet();
    this.clusters = parent?.clusters ?? new Map();
    this.roles = parent?.roles ?? new Map();
    this.charts = parent?.charts ?? [];
  }

  /** An empty revision. Files that `previous` has already parsed will not be parsed again. */
  static create(host: Host, options: LayoutOptions, helm: Helm, previous?: Revision): Revision {
    const revision = new Revision(host, new Layout(host, options), helm);
    revision.files.similar = previous?.files;
    revision.configure(options.roots);
    return revision;
  }

  /** An empty revision of other files, such as a commit's, under this one's configuration. */
  at(host: Host): Revision {
    const revision = new Revision(host, this.layout, this.helm);
    [revision.similar, revision.files.similar, revision.clusters] = [this, this.files, this.clusters];
    return revision;
  }

  /** A copy that shares everything it does not change, with these texts in place. Valid until this one changes. */
  fork(texts: ReadonlyMap<string, string>): { revision: Revision; delta: Delta } {
    const revision = new Revision(overlay(this.host, texts), this.layout, this.helm, this);
    const belongs = (path: string) => this.isMember(path) || this.discovery.reaches(path, false);
    return { revision, delta: revision.reload([...texts.keys()], belongs, () => true) };
  }

  get configs(): Config[] {
    return [...this.clusters.keys()];
  }

  get snapshotClusters(): Cluster[] {
    return [...this.clusters.values()].flatMap(({ all }) => all).filter(({ hasSnapshot }) => hasSnapshot);
  }

  /** The clusters that some manifest is known to go to. */
  get clusterNames(): string[] {
    const sites = [...this.buildSet.builds, ...Array.from(this.members, ([, member]) => member)].map(
      ({ site }) => site,
    );
    return [...new Set(sites.flatMap((site) => site?.cluster ?? []))].sort(compareText);
  }

  clusterAt({ folder, cluster }: Site): Cluster {
    const config = this.layout.configAt(folder);
    return (this.clusters.get(config) ?? new Clusters(config, this.layout)).get(cluster);
  }

  isMember(path: string): boolean {
    return this.members.get(path) !== undefined;
  }

  isSnapshot(path: string): boolean {
    return this.configs.some(({ snapshots }) => snapshots.has(path));
  }

  /** Whether a change to this file or folder can alter any result, and so calls for a new revision. */
  isConfiguredBy(path: string): boolean {
    if ([CONFIG_NAME, ".gitignore"].includes(basename(path))) return true;
    const inUse = this.configs.flatMap(({ path: file, snapshots }) =>
      file === "/" ? [] : [file, ...snapshots.keys()],
    );
    if (inUse.some((file) => file === path || (isWithin(file, path) && !this.host.exists(file)))) return true;
    // A new folder may bring a configuration along.
    const walked = !this.files.holds(path) && this.discovery.reaches(path, true) ? [...this.discovery.walk(path)] : [];
    return walked.some((file) => basename(file) === CONFIG_NAME && !inUse.includes(file));
  }

  /** Whether this is the present text of its file, and not the last good one of a file being typed. */
  isCurrent(source: SourceText): boolean {
    const current = this.files.current(source.path)?.source;
    return current === source || current?.text === source.text;
  }

  /** Makes members of files, without reading again those that have been read. */
  admit(paths: readonly string[]): Delta {
    const { similar, files } = this;
    const changed = new Set<string>();
    if (similar) {
      this.buildSet = { ...this.buildSet, memo: similar.buildSet.memo };
      for (const read of similar.buildSet.memo.reads())
        if (isOnDisk(read) && !files.agreesWith(similar.files, read)) changed.add(read);
      this.charts = similar.charts;
    }
    const delta = this.settle(new Map(paths.map((path) => [path, true])), changed, true);
    this.similar = undefined;
    return delta;
  }

  /** Takes in files and folders that were edited, created or deleted. */
  reload(
    touched: readonly string[],
    belongs: (path: string) => boolean,
    isBeingEdited: (path: string) => boolean,
  ): Delta {
    const paths = this.expand(touched);
    const changed = this.files.refresh(paths, isBeingEdited);
    const membership = new Map<string, boolean>();
    for (const path of paths) {
      const isMember = belongs(path) && (this.files.current(path) ?? this.files.failure(path)) !== undefined;
      if (changed.has(path) || isMember !== this.isMember(path)) membership.set(path, isMember);
    }
    return this.settle(membership, changed);
  }

  /** Takes in the results of helm's jobs, by their keys. */
  resume(keys: Iterable<string>): Delta {
    return this.settle(new Map(), new Set(keys));
  }

  /** A folder stands for the files that are in it now and those that were. */
  private expand(paths: readonly string[]): string[] {
    const folders = paths.filter((path) => isOnDisk(path) && !this.files.holds(path));
    const walked = folders
      .filter((path) => this.discovery.reaches(path, true))
      .flatMap((path) => [...this.discovery.walk(path)]);
    return [...new Set([...paths, ...walked, ...this.files.pathsIn(folders)])];
  }

  private configure(folders: Iterable<string>): void {
    for (const folder of folders) {
      const config = this.layout.configAt(folder);
      if (!this.clusters.has(config))
        this.clusters = new Map(this.clusters).set(config, new Clusters(config, this.layout));
    }
  }

  private settle(membership: Map<string, boolean>, changed: Set<string>, isFirst = false): Delta {
    const before = this.buildSet;
    const oldCharts = this.charts;
    this.configure(Array.from(membership.keys(), (path) => this.layout.folderOf(path)));
    const comeOrGone = [...membership].flatMap(([path, isMember]) => (isMember === this.isMember(path) ? [] : path));
    const isRestructured = this.assignRoles(membership) || isFirst;
    const movedCharts = [...difference(oldCharts, this.charts), ...difference(this.charts, oldCharts)];
    if (movedCharts.length > 0) changed.add(CHART_LIST);

    const { files, layout, helm, charts, configs } = this;
    const world = { files, layout, helm, charts, configs };
    const refreshed = isRestructured ? undefined : refreshBuilds(world, before, changed);
    const shaping = () => [...this.roles.keys()].filter((path) => !this.isInChart(path)).sort(compareText);
    this.buildSet = refreshed ?? findBuilds(world, before, changed, shaping());
    if (!refreshed) {
      const changedHands = [
        ...[...before.consumed].filter((path) => !this.buildSet.consumed.has(path)),
        ...[...this.buildSet.consumed].filter((path) => !before.consumed.has(path)),
        // Whether a file is among patches depends on its folder having a kustomization.
        ...files.pathsIn([...movedCharts, ...comeOrGone.filter(isKustomizationPath).map(dirname)]),
      ];
      for (const path of changedHands) if (!membership.has(path) && this.isMember(path)) membership.set(path, true);
    }
    return this.reindex(before, membership, isFirst);
  }

  private reindex(before: BuildSet, membership: ReadonlyMap<string, boolean>, isFirst: boolean): Delta {
    const onlyIn = ({ builds }: BuildSet, other: BuildSet) =>
      difference(
        builds.filter((build, at) => build !== other.builds[at]),
        other.builds.filter((build, at) => build !== builds[at]),
      );
    const gone = onlyIn(before, this.buildSet);
    const come = onlyIn(this.buildSet, before);
    const replaced = Array.from(membership, ([path, isMember]) => this.replaceMember(path, isMember));
    const removed = gone.flatMap(wholeObjectsOf).concat(replaced.flatMap(({ removed }) => removed));
    const added = come.flatMap(wholeObjectsOf).concat(replaced.flatMap(({ added }) => added));
    const sites = [...gone, ...come, ...replaced].flatMap(({ site }) => site ?? []);
    this.index.apply({ removed, added });
    this.answers = new WeakMap();
    // A snapshot's claims are not in the index, but workloads that mount them are judged through them.
    const live = isFirst
      ? this.snapshotClusters.flatMap((cluster) => cluster.live(KEY.all("PersistentVolumeClaim")))
      : [];
    // A script looks storage up under scopes of its own, which a change to a manifest does not name.
    const scripts = [removed, added].some((objects) => objects.some(isOpenToScripts))
      ? difference(
          this.buildSet.builds.filter(({ role }) => role === "script"),
          come,
        ).flatMap(wholeObjectsOf)
      : [];
    return {
      removed: removed.concat(scripts),
      added: added.concat(live, scripts),
      files: [...membership.keys()],
      builds: [...gone, ...come],
      sites,
    };
  }

  private replaceMember(path: string, isMember: boolean) {
    const old = this.members.get(path) ?? NO_OBJECTS;
    const member = isMember ? this.readMember(path) : NO_OBJECTS;
    this.members.set(path, isMember ? member : undefined);
    return {
      removed: difference(old.objects, member.objects),
      added: difference(member.objects, old.objects),
      site: member.site ?? old.site,
    };
  }

  /** Says whether any role changed. */
  private assignRoles(membership: ReadonlyMap<string, boolean>): boolean {
    const changes = Array.from(membership, ([path, isMember]) => ({
      path,
      role: isMember ? partOf(path, this.files.file(path)) : undefined,
    })).filter(({ path, role }) => role !== this.roles.get(path));
    if (changes.length === 0 && !this.similar) return false;
    const roles = new Map(this.roles);
    for (const { path, role } of changes) {
      if (role) roles.set(path, role);
      else roles.delete(path);
    }
    const folders = [...roles.keys()].filter(isChartPath).map(dirname);
    this.roles = roles;
    this.charts = folders.filter((folder) => !folders.some((chart) => isChartContent(folder, chart))).sort(compareText);
    return true;
  }

  private isInChart(path: string): boolean {
    return this.charts.some((chart) => isChartContent(path, chart));
  }

  private readMember(path: string): Member {
    if (
      this.buildSet.consumed.has(path) ||
      this.isInChart(path) ||
      this.isSnapshot(path) ||
      basename(path) === CONFIG_NAME
    )
      return NO_OBJECTS;
    const { layout, similar } = this;
    const folder = layout.folderOf(path);
    const file = this.files.file(path);
    if (file && hostLanguageOf(file.source)) return NO_OBJECTS;
    const shared = similar?.members.get(path);
    if (shared?.site && file === similar?.files.file(path)) return shared;

    const site: Site = { folder, cluster: layout.clusterOf(folder), scopes: [path, ...layout.scopesOf(folder)] };
    const { resources = [], unreadable = [] } = file ?? {};
    // An object that stays keeps its verdict. One that stands in for a broken document must lose its findings.
    const known = new Map(unreadable.length > 0 ? [] : this.members.get(path)?.objects.map((one) => [one.value, one]));
    const objects = objectsOf(resources.filter(isParsedAtOnce), site).map((one) => known.get(one.value) ?? one);
    const isAmongPatches = () =>
      /patch/i.test(`${basename(folder)}/${basename(path)}`) ||
      [...this.roles.keys()].some((other) => dirname(other) === folder && isKustomizationPath(other));
    const fragments = objects.filter((object) => isFragment(object, isAmongPatches));
    return { site, objects: difference(objects, fragments), fragments };
  }
}
