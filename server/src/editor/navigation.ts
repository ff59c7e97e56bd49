import { firstWriterOf, placeOf, type Origin } from "../source/origin";
import { asWritten } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { Workload } from "../kubernetes/workload";
import { distinctBy } from "../source/collections";
import { KEY } from "../index/keys";
import { compareObjects } from "../index/object-index";
import type { Revision } from "../index/revision";
import type { Explorer } from "../graph/explorer";
import { copiesOf } from "../fixes/invariants";
import { foreignReferencesIn, foreignReferencesTo } from "./foreign";
import {
  claimsMadeFor,
  declarationsOf,
  linksOf,
  type Declaration,
  type Link,
  type Reference,
  type Sort,
} from "./links";
import { isInForce, objectsFrom, sourceOf, writerAt, type Cursor } from "./locate";
import { overriddenLinksIn } from "./overridden";
import { namingOf, spellingAt, spellingsOf, useOf } from "./written";

/** The text under the cursor, and what it declares or refers to in each build. */
export interface Mention {
  readonly origin: Origin;
  readonly sort: Sort;
  /** The name that is written there. */
  readonly spelling: string | undefined;
  readonly declarations: readonly Declaration[];
}

export function mentionAt(graph: Explorer, cursor: Cursor): Mention | undefined {
  const { revision } = graph;
  const own = linksAt(graph, cursor);
  const references = own.length > 0 ? own : foreignReferencesAt(graph, cursor);
  const declared = objectsFrom(revision, cursor.path)
    .flatMap(declarationsOf)
    .filter(({ at }) => writerAt(revision, at, cursor));
  // A variable may both name a claim and fill in the references to it, or to something else of that name.
  const isDeclaration = declared.some(({ sort }) => sort === "claim") || references.length === 0;
  const [first] = isDeclaration ? declared : references;
  const origin = first && writerAt(revision, first.at, cursor);
  if (!origin) return undefined;
  const declarations = isDeclaration ? declared : references.flatMap((one) => one.follow(graph));
  return { origin, sort: first.sort, spelling: spellingAt(first.at, origin), declarations };
}

const isWrittenAt =
  ({ revision }: Explorer, cursor: Cursor) =>
  ({ at }: Reference) => {
    const writer = writerAt(revision, at, cursor);
    return writer !== undefined && isInForce(at, writer);
  };

/** The reference that is written at the cursor, once for each build that keeps it. */
export function linksAt(graph: Explorer, cursor: Cursor): Link[] {
  const isHere = isWrittenAt(graph, cursor);
  const links = objectsFrom(graph.revision, cursor.path).flatMap(linksOf).filter(isHere);
  return links.length > 0 ? links : overriddenLinksIn(graph, cursor.path).filter(isHere);
}

/** The same, for one in a release's values or a VolumeSnapshot. A rendered chart may make a link of it too. */
export const foreignReferencesAt = (graph: Explorer, cursor: Cursor): Reference[] =>
  foreignReferencesIn(graph, cursor.path).filter(isWrittenAt(graph, cursor));

/** The lines that give the mentioned things their names, and those that use them in the builds that the mention is in. */
export function usesOf(graph: Explorer, { declarations, spelling }: Mention): { names: Origin[]; uses: Origin[] } {
  const namedAt = ({ at }: Declaration) =>
    at.text === undefined ? firstWriterOf(at.origin) : (namingOf(at, spelling) ?? namingOf(at) ?? at.origin);
  // A reference that a patch replaces may have a name that a patch replaces too.
  const present = new Set([spelling, ...declarations.flatMap(({ at }) => [at.text, asWritten(at)])]);
  const former = declarations.flatMap(({ at }) => spellingsOf(at)).filter((name) => !present.has(name));
  const references = [...linksTo(graph, declarations), ...foreignReferencesTo(graph, declarations)];
  return {
    names: declarations.map(namedAt),
    uses: references.flatMap(({ at }) => (former.includes(at.text ?? "") ? [] : useOf(at))),
  };
}

export const distinctlyWritten = <T extends Link | Declaration>(items: readonly T[]): T[] =>
  distinctBy(items, ({ at }) => sourceOf(at));

/** The declarations, in every build, that get this name from the same lines. One component may make a claim for each app. */
export function namedAlike(graph: Explorer, declarations: readonly Declaration[], name: string): Declaration[] {
  const placeIn = ({ at }: Declaration) => {
    const naming = namingOf(at, name);
    return naming && placeOf(naming);
  };
  const places = new Set(declarations.flatMap((one) => placeIn(one) ?? []));
  return distinctlyWritten(declarations).flatMap(({ sort, object, at }) =>
    copiesOf(graph, object)
      .flatMap((copy) => [...declarationsOf(copy), ...claimsMadeFor(copy)])
      .filter((copy) => copy.sort === sort && sourceOf(copy.at) === sourceOf(at) && places.has(placeIn(copy) ?? "")),
  );
}

/** The links that resolve to any of these declarations. */
export function linksTo(graph: Explorer, declarations: readonly Declaration[]): Link[] {
  const values = new Set(declarations.map(({ at }) => at));
  const names = new Set(declarations.map(({ at }) => at.text));
  const sorts = new Set(declarations.map(({ sort }) => sort));
  // A claim that a template makes has a longer name than the template.
  const mayMatch = ({ sort, at }: Link) =>
    (sorts.has(sort) && (sort === "pods" || names.has(at.text))) || (sort === "claim" && sorts.has("pod volume"));
  const keys = new Set(declarations.flatMap(referrerKeys));
  const holders = new Set([
    ...declarations.map(({ object }) => object),
    ...[...keys].flatMap((key) => graph.revision.index.everywhere(key)),
  ]);
  return [
    ...[...holders].flatMap((holder) => linksOf(holder).filter(mayMatch)),
    ...overriddenLinksNaming(graph, declarations),
  ]
    .filter((link) => link.follow(graph).some(({ at }) => values.has(at)))
    .sort((a, b) => compareObjects(a.holder, b.holder));
}

function overriddenLinksNaming(graph: Explorer, declarations: readonly Declaration[]): Link[] {
  const { files, buildSet } = graph.revision;
  const named = declarations.filter(({ sort }) => sort !== "pods");
  // A class or a volume serves any build, but the rest are named from the builds that hold them.
  const isShared = named.some(({ sort, object }) => sort === "class" || sort === "volume" || !object.site.build);
  const builds = isShared ? buildSet.builds : named.flatMap(({ object }) => object.site.build ?? []);
  const paths = [...new Set(builds.flatMap((build) => [...build.files.keys()]))];
  return [...new Set(named.flatMap(({ at }) => spellingsOf(at)))].flatMap((name) =>
    paths
      .filter((path) => files.file(path)?.source.text.includes(name))
      .flatMap((path) => overriddenLinksIn(graph, path, name)),
  );
}

/** Where the index keeps the objects that could refer to a declaration. */
function referrerKeys({ sort, object, at }: Declaration): string[] {
  const name = at.text ?? "";
  const claims = KEY.all("PersistentVolumeClaim");
  const volumes = KEY.all("PersistentVolume");
  switch (sort) {
    case "claim":
      return [KEY.mounts(name), KEY.operatorNames(name), KEY.reservedFor(name), claims];
    case "volume":
    case "class":
      return [claims, volumes, KEY.workloads, KEY.operated];
    case "pod volume":
      return makesClaims(object, name) ? [volumes, KEY.workloads] : [];
    case "service":
      return [KEY.workloads];
    case "workload":
      return [KEY.scales(object.kind, name)];
    case "pods":
      return [KEY.workloads, KEY.all("PodDisruptionBudget")];
  }
}

export const makesClaims = (object: KubeObject, volumeName: string): boolean =>
  object instanceof Workload && object.claimTemplates.some(({ name }) => name === volumeName);

const SYMBOL_KINDS = ["PersistentVolumeClaim", "PersistentVolume", "StorageClass"] as const;
const MOST_SYMBOLS = 500;

/** The claims, volumes and classes whose names hold the letters of `query` in order. */
export function symbolsMatching({ index }: Revision, query: string): KubeObject[] {
  const letters = Array.from(query.toLowerCase());
  const matches = ({ displayName }: KubeObject) => {
    let from = 0;
    return letters.every((letter) => (from = displayName.toLowerCase().indexOf(letter, from) + 1) > 0);
  };
  const found = SYMBOL_KINDS.flatMap((kind) => index.everywhere(KEY.all(kind))).filter(matches);
  return found
    .sort((a, b) => a.displayName.length - b.displayName.length || compareObjects(a, b))
    .slice(0, MOST_SYMBOLS);
}
