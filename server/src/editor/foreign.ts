import { placeOf } from "../source/origin";
import { groupBy } from "../source/collections";
import { isSameValue, Scalar, type Value } from "../source/value";
import type { Kind } from "../kubernetes/kinds";
import type { Resource } from "../files/manifest-file";
import { definitionOf } from "../builds/sources";
import { RELEASE_NAME_ACTION } from "../storage/custom-resources";
import type { Explorer } from "../graph/explorer";
import type { Holder, Located } from "../graph/graph";
import { resolve } from "../graph/references";
import { declarationsOf, type Declaration, type Reference, type Sort } from "./links";

// The references that lie outside the analysed kinds, and whose meaning is certain all the same.

/** A string of a resource, with the keys that lead to it. */
export interface Field {
  readonly at: Value;
  readonly keys: readonly string[];
}

/** The keys by which charts take the name of something that exists. */
const VALUES_KEYS = new Map<string, Sort>([
  ["existingClaim", "claim"],
  ["existingClaimName", "claim"],
  ["claimName", "claim"],
  ["storageClass", "class"],
  ["storageClassName", "class"],
]);

export function* fieldsOf(value: Value, keys: readonly string[] = []): Generator<Field> {
  if (value.text !== undefined) yield { at: value, keys };
  for (const item of value.items) yield* fieldsOf(item, keys);
  for (const [key, child] of value.entries) yield* fieldsOf(child, [...keys, key]);
}

/** What a chart prints is not written out. */
const writtenResources = (graph: Explorer, isWanted: (resource: Resource) => boolean): Located[] =>
  graph.resourcesEverywhere(isWanted).filter(({ site: { build } }) => !build || build.role === "manifests");

/** The resources that are written out in files which hold `text`. */
export function resourcesWith(graph: Explorer, text: string): Located[] {
  const { files } = graph.revision;
  const holdsText = (path = "") => files.file(path)?.source.text.includes(text) === true;
  const bySite = groupBy(
    writtenResources(graph, () => true),
    ({ site }) => site,
  );
  return [...bySite].flatMap(([{ build, scopes }, located]) =>
    (build ? [...build.files.keys()].some(holdsText) : holdsText(scopes[0])) ? located : [],
  );
}

/** What a name would mean in a resource. A release's names are for the namespace that it installs into. */
export function meaningOf(
  graph: Explorer,
  { resource: { value }, site }: Located,
  kind: Kind,
  name: string | undefined,
) {
  const namespace =
    value.get("spec", "targetNamespace") ??
    value.get("spec", "destination", "namespace") ??
    value.get("metadata", "namespace");
  const holder: Holder = { site, namespace: kind === "PersistentVolumeClaim" ? namespace?.string : undefined };
  return resolve(graph, holder, kind, name).matches;
}

function sortOf({ resource }: Located, { keys }: Field): Sort | undefined {
  if (resource.kind === "VolumeSnapshot")
    return keys.join(".") === "spec.source.persistentVolumeClaimName" ? "claim" : undefined;
  return keys.some((key) => key === "values" || key === "valuesObject")
    ? VALUES_KEYS.get(keys.at(-1) ?? "")
    : undefined;
}

const mayRefer = (resource: Resource) => resource.kind === "VolumeSnapshot" || definitionOf(resource) !== undefined;

/** Many charts pass these values through `tpl`. */
function withReleaseName({ revision }: Explorer, { resource }: Located, at: Value): Value {
  if (!at.text?.includes("{{")) return at;
  const metadata = resource.value.get("metadata");
  const isOwner = (owner: Value | undefined) =>
    owner && placeOf(owner.origin) === placeOf(resource.value.origin) && isSameValue(owner.get("metadata"), metadata);
  const renderer = revision.buildSet.builds.find(({ owner }) => isOwner(owner))?.recipe.renderer;
  const name = (renderer?.type === "helm" ? renderer.release?.name : undefined) ?? metadata?.get("name")?.text ?? "";
  return new Scalar(
    { ...at.origin, indirect: true },
    at.text.replace(RELEASE_NAME_ACTION, () => name),
  );
}

function referencesIn(graph: Explorer, located: Located): Reference[] {
  return [...fieldsOf(located.resource.value)].flatMap((field): Reference | [] => {
    const sort = sortOf(located, field);
    if (!sort || field.at.text === "") return [];
    const at = withReleaseName(graph, located, field.at);
    const kind = sort === "claim" ? "PersistentVolumeClaim" : "StorageClass";
    return { sort, at, follow: (present) => meaningOf(present, located, kind, at.string).flatMap(declarationsOf) };
  });
}

/** Those that a file has a hand in, once for each build that has them. */
export function foreignReferencesIn(graph: Explorer, path: string): Reference[] {
  const isOfFile = ({ site }: Located) => (site.build ? site.build.files.has(path) : site.scopes[0] === path);
  return writtenResources(graph, mayRefer)
    .filter(isOfFile)
    .flatMap((located) => referencesIn(graph, located));
}

function referencesLike(graph: Explorer, declarations: readonly Declaration[]): Reference[] {
  const sorts = [...VALUES_KEYS.values()].filter((sort) => declarations.some((one) => one.sort === sort));
  const resources = sorts.length > 0 ? writtenResources(graph, mayRefer) : [];
  return resources.flatMap((located) => referencesIn(graph, located)).filter(({ sort }) => sorts.includes(sort));
}

const isAmong = (declarations: readonly Declaration[]) => (meant: Declaration) =>
  declarations.some(({ at }) => at === meant.at);

/** Those that resolve to any of these declarations. */
export function foreignReferencesTo(graph: Explorer, declarations: readonly Declaration[]): Reference[] {
  const names = new Set(declarations.map(({ at }) => at.text));
  return referencesLike(graph, declarations).filter(
    ({ at, follow }) => names.has(at.text) && follow(graph).some(isAmong(declarations)),
  );
}

/** Those whose text can be edited, and means one of `copies` and nothing else in every build that has it. */
export function foreignNamesOf(graph: Explorer, copies: readonly Declaration[]): Value[] {
  const isOurs = ({ follow }: Reference) => {
    const meant = follow(graph);
    return meant.length > 0 && meant.every(isAmong(copies));
  };
  const editable = referencesLike(graph, copies).filter(({ at }) => !at.origin.indirect);
  const places = groupBy(editable, ({ at }) => placeOf(at.origin));
  return [...places.values()].flatMap((group) => (group.every(isOurs) ? group.map(({ at }) => at) : []));
}
