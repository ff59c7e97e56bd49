import { basename } from "node:path/posix";
import type { Value } from "../source/value";
import { isClusterScoped } from "../kubernetes/kinds";
import { areSeparateReleases, namespacesMeet, type KubeObject, type Site } from "../kubernetes/object";
import type { Resource } from "../files/manifest-file";
import { buildOf, type RenderedBuild } from "../builds/build";
import { KEY } from "../index/keys";
import type { Cluster } from "../index/cluster";
import type { Config } from "../config/config";
import { compareObjects } from "../index/object-index";
import type { Revision } from "../index/revision";
import { isUnnamedChart } from "../kubernetes/build-role";

/** A lookup's result stands until an object with this key enters or leaves this scope. */
export interface Dependency {
  readonly key: string;
  readonly scope: string;
  /** For `KEY.anyResource`, the only kind that was looked at. */
  readonly kind?: string;
}

/** The scope that holds all others. */
export const EVERYWHERE = "";

/** Where a reference is made from. */
export type Holder = Pick<KubeObject, "site" | "namespace">;

export interface Located {
  readonly resource: Resource;
  readonly site: Site;
}

export interface Nearest<T> {
  /** All equally near, in a stable order. */
  readonly matches: readonly T[];
  /** Where the search ended. */
  readonly scope: string;
}

/**
 * Looks objects up by the scope rule, and notes what each lookup depended on, a miss included. One graph serves one
 * check or one request, during which the workspace does not change.
 */
export class Graph {
  readonly dependencies: Dependency[] = [];
  /** For each subject, a place for the answer to each `query`. */
  readonly answers = new Map<object, unknown[]>();

  readonly #revision: Revision;

  constructor(
    revision: Revision,
    /** The git revision, for fixes to look at. A rule that compares reads the change instead. */
    readonly past?: Graph,
  ) {
    this.#revision = revision;
  }

  /** For lookups that can change only along with something that this graph has noted already. */
  aside(): Graph {
    return new Graph(this.#revision);
  }

  /** For `shared`. */
  answersAbout(objects: readonly unknown[]): Map<string, unknown> {
    const { answers } = this.#revision;
    const known = answers.get(objects) ?? new Map<string, unknown>();
    answers.set(objects, known);
    return known;
  }

  /** A path as messages show it. */
  label(path: string): string {
    return this.#revision.layout.label(path);
  }

  /** A file's first document, for a fix to edit. Nothing is noted, since proposals are not kept. */
  documentOf(path: string): Value | undefined {
    return this.#revision.files.current(path)?.documents[0]?.value;
  }

  fullLabel(path: string): string {
    return this.#revision.layout.fullLabel(path);
  }

  rootNameOf(path: string): string | undefined {
    return this.#revision.layout.rootNameOf(path);
  }

  /** How many objects have a key. It may steer a search, but not decide its result. */
  countOf(key: string): number {
    return this.#revision.index.everywhere(key).length;
  }

  /** The builds that could not be read in full. */
  incompleteBuilds(): RenderedBuild[] {
    this.dependOn(KEY.incompleteBuilds, EVERYWHERE);
    return this.#revision.buildSet.builds.filter(({ partial }) => partial);
  }

  /** The builds that install a chart which makes classes or backups. */
  storageReleases(): readonly RenderedBuild[] {
    this.dependOn(KEY.anyResource, EVERYWHERE);
    const { builds } = this.#revision.buildSet;
    const answers = this.answersAbout(builds);
    if (!answers.has("storage"))
      answers.set(
        "storage",
        builds.filter(({ output }) => output.charts?.some(({ classes, settings }) => settings ?? classes?.length)),
      );
    return answers.get("storage") as RenderedBuild[];
  }

  /** The resources of one kind, indexed or not, in the holder's own build or folder. */
  resourcesBeside({ site }: Pick<Holder, "site">, kind: string): Located[] {
    const { members, files } = this.#revision;
    this.dependencies.push({ key: KEY.anyResource, scope: neighbourhoodOf(site), kind });
    const ofKind = (one: Site) => this.resourcesAt(one, (resource) => resource.kind === kind);
    const output = buildOf({ site })?.output;
    const names = output ? [] : (files.list(site.folder) ?? []);
    const isListed = output !== undefined || names.includes(basename(site.scopes[0] ?? ""));
    const siblings = () => names.flatMap((name) => members.get(`${site.folder}/${name}`)?.site ?? []);
    const answers = this.answersAbout(output?.resources ?? names);
    const question = `${kind} in ${neighbourhoodOf(site)}`;
    if (!answers.has(question)) answers.set(question, (output ? [site] : siblings()).flatMap(ofKind));
    return [...(isListed ? [] : ofKind(site)), ...(answers.get(question) as Located[])];
  }

  /** `resourcesBeside`, and for a release also those of the build or the folder that defines it. */
  resourcesAppliedWith(holder: Pick<Holder, "site">, kind: string): Located[] {
    const { members, buildSet } = this.#revision;
    const release = buildOf(holder);
    if (!release?.owner || release.role === "manifests") return this.resourcesBeside(holder, kind);
    const parents = buildSet.parents.get(release.id) ?? [];
    const site = buildSet.builds.find(({ id }) => parents.includes(id))?.site ?? members.get(release.entry ?? "")?.site;
    return [holder.site, ...(site ? [site] : [])].flatMap((one) => this.resourcesBeside({ site: one }, kind));
  }

  /** What asks for these is asked again after every edit. */
  resourcesEverywhere(isWanted: (resource: Resource) => boolean): Located[] {
    const { members, buildSet } = this.#revision;
    this.dependOn(KEY.anyResource, EVERYWHERE);
    const sites = [...buildSet.builds.map(({ site }) => site), ...[...members].flatMap(([, { site }]) => site ?? [])];
    return sites.flatMap((site) => this.resourcesAt(site, isWanted));
  }

  private resourcesAt(site: Site, isWanted: (resource: Resource) => boolean): Located[] {
    const { resources = [] } = buildOf({ site })?.output ?? this.#revision.files.file(site.scopes[0] ?? "") ?? {};
    return resources.filter(isWanted).map((resource) => ({ resource, site }));
  }

  /** In no particular order. */
  everywhere(key: string): readonly KubeObject[] {
    this.dependOn(key, EVERYWHERE);
    return this.#revision.index.everywhere(key);
  }

  cluster({ site }: Pick<Holder, "site">): Cluster {
    return this.#revision.clusterAt(site);
  }

  /** The clusters that the manifests are known to go to. */
  get clusterNames(): readonly string[] {
    const answers = this.answersAbout(this.#revision.buildSet.builds);
    if (!answers.has("clusters")) answers.set("clusters", this.#revision.clusterNames);
    return answers.get("clusters") as string[];
  }

  config(holder: Pick<Holder, "site">): Config {
    return this.cluster(holder).config;
  }

  within(key: string, scope: string): KubeObject[] {
    return this.unordered(key, scope).toSorted(compareObjects);
  }

  unordered(key: string, scope: string): readonly KubeObject[] {
    this.dependOn(key, scope);
    return this.#revision.index.within(key, scope);
  }

  /** The objects of the holder's own build or folder, without those in the folders below. */
  beside(key: string, holder: Holder): KubeObject[] {
    return this.within(key, neighbourhoodOf(holder.site)).filter((object) => isNeighbour(holder, object));
  }

  /** The matches in the first of `scopes` that has any. */
  nearest<T extends KubeObject>(
    scopes: readonly string[],
    keys: readonly string[],
    accept: (object: KubeObject) => object is T,
  ): Nearest<T> {
    return this.nearestOf(scopes, keys, (objects) => inOrder(objects.filter(accept)));
  }

  /** `nearest`, for a choice that is made among all of a scope's objects at once, and can so be shared. */
  nearestOf<T extends KubeObject>(
    scopes: readonly string[],
    keys: readonly string[],
    choose: (objects: readonly KubeObject[]) => readonly T[],
  ): Nearest<T> {
    const { index } = this.#revision;
    const [only] = keys.length === 1 ? keys : [];
    let matches: readonly T[] = [];
    let last: string = "";
    for (last of scopes) {
      const objects = only ? index.within(only, last) : [...new Set(keys.flatMap((key) => index.within(key, last)))];
      if (objects.length > 0) matches = choose(objects);
      if (matches.length > 0) break;
    }
    // Each scope holds the ones before it, so the last one looked at covers them all.
    for (const key of keys) this.dependOn(key, last);
    return { matches, scope: last };
  }

  dependOn(key: string, scope: string): void {
    this.dependencies.push({ key, scope });
  }
}

let queries = 0;
const UNASKED = Symbol();

/** Makes a question about an object cost nothing the second time that it is put to one graph. */
export function query<S extends object, R>(compute: (graph: Graph, subject: S) => R): (graph: Graph, subject: S) => R {
  const place = queries++;
  return (graph, subject) => {
    let answers = graph.answers.get(subject);
    if (!answers) graph.answers.set(subject, (answers = new Array<unknown>(queries).fill(UNASKED)));
    if (place >= answers.length || answers[place] === UNASKED) answers[place] = compute(graph, subject);
    return answers[place] as R;
  };
}

/** The object's build, its state of a script, or else its folder: what is applied with it, as far as anyone can tell. */
export const neighbourhoodOf = (site: Site): string => (site.build && site.scopes[0]) ?? site.folder;

/** The scopes from the neighbourhood outward. */
export const outwardFrom = (site: Site): readonly string[] =>
  site.build || site.isLive ? site.scopes : site.scopes.slice(1);

export function isNeighbour(holder: Holder, other: KubeObject): boolean {
  return neighbourhoodOf(holder.site) === neighbourhoodOf(other.site);
}

export const canSee = (holder: Holder, object: KubeObject): boolean =>
  namespacesMeet(holder.namespace, object.namespace) &&
  (!areSeparateReleases(holder.site, object.site) || isClusterScoped(object.kind));

/** Whether two builds or folders may go to different namespaces. Plain files that name none are taken to go together. */
export function mayPart(a: Holder, b: KubeObject): boolean {
  const isLoose = ({ namespace, site }: Holder) => namespace === undefined && !site.build;
  return (a.namespace === undefined || b.namespace === undefined) && !isNeighbour(a, b) && !(isLoose(a) && isLoose(b));
}

/** Equal for holders that can see the same objects. */
export const viewpointOf = ({ namespace, site: { cluster, build } }: Holder): string =>
  JSON.stringify([namespace, cluster, isUnnamedChart(build) && build?.id]);

export const inOrder = <T extends KubeObject>(objects: T[]): T[] => objects.sort(compareObjects);

/** What equally near rivals have in common: the first one's answer if they all give it, and otherwise nothing. */
export function agreed<T, R>(
  rivals: readonly T[],
  ask: (rival: T) => R,
  keyOf: (answer: R) => unknown = (a) => a,
): R | undefined {
  const [first, ...others] = rivals;
  if (first === undefined) return undefined;
  const answer = ask(first);
  return others.every((other) => keyOf(ask(other)) === keyOf(answer)) ? answer : undefined;
}
