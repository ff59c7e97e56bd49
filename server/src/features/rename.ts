import { CannotEdit, type Edit } from "../source/edit/edit";
import { toFileEdits, type FileEdit } from "../source/edit/file-edits";
import { placeOf, valueSpan, writersOf, type Origin } from "../source/origin";
import { parseDocument } from "../source/parse";
import type { Span } from "../source/text";
import { asWritten, type Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { KEY } from "../workspace/keys";
import { compareObjects, type Changes } from "../workspace/object-index";
import { EvaluatedBuild } from "../workspace/plan";
import { canSee, isNeighbour, type Graph } from "../graph/graph";
import { declarationsOf, type Declaration, type Link, type Sort } from "./links";
import { sourceOf, type Cursor } from "./locate";
import { distinctlyWritten, inEveryBuild, linksTo, makesClaims, mentionAt } from "./navigation";

/** The message says why. */
export class CannotRename extends Error {}

export interface Renamable {
  readonly span: Span;
  /** As it is written, before any build adds a prefix. */
  readonly name: string;
  readonly declaration: Declaration;
}

export interface Renaming {
  readonly files: readonly FileEdit[];
  readonly caution?: string;
  /** The places of the values that are meant to change. */
  readonly places: ReadonlySet<string>;
}

const ELSEWHERE = "References in Helm values and custom resources are not changed.";

const CAUTIONS: Partial<Record<Sort, string | undefined>> = {
  claim: `On a cluster, a renamed claim is a new, empty one: the data stays in the old claim. ${ELSEWHERE}`,
  volume: "On a cluster, a renamed volume is a new one, and a bound claim cannot change its volumeName.",
  class: `On a cluster, an existing claim cannot change its class, so the API server will refuse it. ${ELSEWHERE}`,
  "pod volume": undefined,
};

const TEMPLATE_CAUTION =
  "On a cluster, a renamed claim template makes new, empty claims, and the StatefulSet must be re-created.";

/** Nothing where the cursor is not on a name of ours. */
export function renamableAt(graph: Graph, cursor: Cursor): Renamable | undefined {
  const mention = mentionAt(graph, cursor);
  const [declaration, ...rivals] = distinctlyWritten(mention?.declarations ?? []);
  if (!mention || !declaration || !(declaration.sort in CAUTIONS)) return undefined;
  const { at, object } = declaration;
  const name = asWritten(at);
  if (rivals.length > 0) throw new CannotRename("This name could mean any of several definitions.");
  if (object.site.isLive) throw new CannotRename(`${object.title} is in the cluster snapshot, not in the manifests.`);
  if (name === undefined || !at.string?.includes(name) || at.origin.indirect) {
    throw new CannotRename("This name is filled in by a template or a build.");
  }
  const { origin } = mention;
  return { span: { ...valueSpan(origin), start: Math.min(origin.start, cursor.offset) }, name, declaration };
}

export function rename(graph: Graph, { name, declaration }: Renamable, newName: string): Renaming {
  const { sort, object } = declaration;
  const copies = inEveryBuild(graph, [declaration]);
  const links = linksTo(graph, [declaration]).filter(({ holder }) => !holder.site.isLive);
  const built = (text = "") => respell(text, name, newName);
  for (const copy of copies) {
    checkValid(sort, newName);
    checkValid(sort, built(copy.at.text));
    if (newName !== name && isTaken(graph, copy, links, built(copy.at.text))) {
      throw new CannotRename(`There is a ${sort} named "${built(copy.at.text)}" already.`);
    }
  }
  const shared = links.find((link) => link.follow(graph).some(({ at }) => sourceOf(at) !== sourceOf(declaration.at)));
  if (shared)
    throw new CannotRename(
      `The reference in ${shared.holder.title} may mean this ${sort} or another of the same name.`,
    );

  const values = [...copies, ...links].map(({ at }) => at);
  const selectors = sort === "pod volume" ? [] : copies.flatMap((copy) => patchSelectorsOf(copy.object));
  const edits = [...values, ...selectors].flatMap((value) => editsOf(value, name, newName));
  const caution = makesClaims(object, name) ? TEMPLATE_CAUTION : CAUTIONS[sort];
  try {
    return { files: toFileEdits(edits).files, caution, places: new Set(values.map(({ origin }) => placeOf(origin))) };
  } catch (error) {
    throw error instanceof CannotEdit ? new CannotRename(`A reference cannot be edited: ${error.message}.`) : error;
  }
}

/** A reference may spell out what a build or a StatefulSet adds around the name. */
const respell = (text: string, name: string, newName: string) => text.replace(name, () => newName);

/** An older writer follows only if it gave the same name, as a patch does to pick a list item. */
function editsOf(value: Value, name: string, newName: string): Edit[] {
  const written = asWritten(value) ?? "";
  const isAlike = ({ document, start, end }: Origin) =>
    document.source.text.slice(start, end).replace(/["']/g, "") === written;
  return writersOf(value.origin)
    .filter((writer) => writer === value.origin || (isAlike(writer) && !writer.indirect))
    .map((target) => ({ op: "set", target, path: [], value: respell(written, name, newName) }));
}

function checkValid(sort: Sort, name: string): void {
  const isLabel = sort === "pod volume";
  const most = isLabel ? 63 : 253;
  const parts = isLabel ? [name] : name.split(".");
  if (name.length <= most && parts.every((part) => /^[a-z\d]([-a-z\d]*[a-z\d])?$/.test(part))) return;
  throw new CannotRename(
    `"${name}" is not a valid name. Use up to ${most} lower-case letters, digits${isLabel ? " and dashes" : ", dashes and dots"}, ` +
      "with a letter or digit at each end.",
  );
}

/** Taken by an object that would collide with this one on a cluster, or that a reference would then find first. */
function isTaken(graph: Graph, { sort, object }: Declaration, links: readonly Link[], name: string): boolean {
  if (sort === "pod volume")
    return declarationsOf(object).some((other) => other.sort === sort && other.at.text === name);
  const key = KEY.named(object.kind, name);
  const collides = (other: KubeObject) =>
    isNeighbour(object, other) ||
    (other.namespace === object.namespace &&
      (sort !== "claim" || other.namespace !== undefined) &&
      !(other.site.build && object.site.build));
  const captures = (other: KubeObject) =>
    links.some(({ holder }) => {
      const nearest = holder.site.scopes.find((scope) => object.site.scopes.includes(scope)) ?? "";
      return canSee(holder, other) && other.site.scopes.includes(nearest) && holder.site.build === object.site.build;
    });
  const namesakes = [...graph.workspace.index.everywhere(key), ...graph.cluster(object).live(key)];
  return namesakes.some((other) => canSee(object, other) && (collides(other) || captures(other)));
}

/** The names by which patches and replacements pick the object. Each stands beside a `kind` that the build noted. */
function patchSelectorsOf(object: KubeObject): Value[] {
  const { build } = object.site;
  const kinds = (build instanceof EvaluatedBuild ? build.resourceOf(object)?.selectedBy : undefined) ?? [];
  const spellings = [object.name, asWritten(object.heading)];
  return kinds.flatMap(({ origin }) => {
    const isSelector = (value: Value) => value.entries.get("kind")?.origin.start === origin.start;
    const { value: document } = parseDocument(origin.document);
    const selector = document && [...descendantsOf(document)].find(isSelector);
    const name = selector?.get("name") ?? selector?.get("metadata", "name");
    return name && spellings.includes(name.text) ? [name] : [];
  });
}

function* descendantsOf(value: Value): Generator<Value> {
  yield value;
  for (const child of [...value.items, ...value.entries.values()]) yield* descendantsOf(child);
}

/**
 * Throws unless the edited workspace differs in the renamed values alone, and those that were equal still are. An anchor,
 * a patch or a replacement can carry a change further, or hold it back.
 */
export function checkRenaming({ places }: Renaming, { removed, added }: Changes): void {
  const after = added.toSorted(compareObjects);
  const newNames = new Map<string | undefined, string | undefined>();
  for (const [index, object] of removed.toSorted(compareObjects).entries()) {
    const successor = after[index];
    const [was, now] = [[...descendantsOf(object.value)], successor ? [...descendantsOf(successor.value)] : []];
    const isStray = ({ origin, text }: Value, at: number) => {
      if (!places.has(placeOf(origin))) return text !== now[at]?.text;
      if (!newNames.has(text)) newNames.set(text, now[at]?.text);
      return newNames.get(text) !== now[at]?.text;
    };
    if (was.length !== now.length || was.some(isStray)) {
      throw new CannotRename(`The new name would change more of ${object.title}, through an anchor or a patch.`);
    }
  }
}
