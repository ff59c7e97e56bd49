import { placeOf } from "../../source/origin";
import { groupBy } from "../../source/collections";
import { asWritten, type Value } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { buildOf } from "../../builds/build";
import { definitionOf } from "../../builds/sources";
import type { Explorer } from "../../graph/explorer";
import type { Holder, Located } from "../../graph/graph";
import { resolve } from "../../graph/references";
import type { Declaration, Sort } from "../links";

// The references that lie outside the analysed kinds, and whose meaning is certain all the same.

/** A string of a resource, with the keys that lead to it. */
export interface Field {
  readonly at: Value;
  readonly keys: readonly string[];
}

/** The keys by which charts take the name of something that exists. */
const VALUES_KEYS: Partial<Record<Sort, readonly string[]>> = {
  claim: ["existingClaim", "existingClaimName", "claimName"],
  class: ["storageClass", "storageClassName"],
};

export function* fieldsOf(value: Value, keys: readonly string[] = []): Generator<Field> {
  if (value.text !== undefined) yield { at: value, keys };
  for (const item of value.items) yield* fieldsOf(item, keys);
  for (const [key, child] of value.entries) yield* fieldsOf(child, [...keys, key]);
}

/** The resources that are written out in files which hold `text`. What a chart prints is not. */
export function resourcesWith(graph: Explorer, text: string): Located[] {
  const { files } = graph.revision;
  const holdsText = (path = "") => files.file(path)?.source.text.includes(text) === true;
  const bySite = groupBy(
    graph.resourcesEverywhere(() => true),
    ({ site }) => site,
  );
  return [...bySite].flatMap(([site, located]) => {
    const build = buildOf({ site });
    return (build ? build.role === "manifests" && [...build.files.keys()].some(holdsText) : holdsText(site.scopes[0]))
      ? located
      : [];
  });
}

/** What a name would mean in a resource. A release's names are for the namespace that it installs into. */
export function meaningOf(graph: Explorer, { resource: { value }, site }: Located, like: KubeObject, name: string) {
  const namespace =
    value.get("spec", "targetNamespace") ??
    value.get("spec", "destination", "namespace") ??
    value.get("metadata", "namespace");
  const holder: Holder = { site, namespace: like.kind === "PersistentVolumeClaim" ? namespace?.string : undefined };
  return resolve(graph, holder, like.kind, name).matches;
}

function isReference({ resource }: Located, { keys }: Field, sort: Sort): boolean {
  if (resource.kind === "VolumeSnapshot")
    return sort === "claim" && keys.join(".") === "spec.source.persistentVolumeClaimName";
  const isChartValue =
    definitionOf(resource) !== undefined && keys.some((key) => key === "values" || key === "valuesObject");
  return isChartValue && VALUES_KEYS[sort]?.includes(keys.at(-1) ?? "") === true;
}

/** Those that mean one of `copies`, and nothing else, in every build that has them. */
export function foreignReferencesTo(graph: Explorer, copies: readonly Declaration[]): Value[] {
  const [first] = copies;
  if (!first || !VALUES_KEYS[first.sort]) return [];
  const objects = copies.map(({ object }) => object);
  const uses = resourcesWith(graph, asWritten(first.at) ?? "").flatMap((located) =>
    [...fieldsOf(located.resource.value)]
      .filter((field) => !field.at.origin.indirect && isReference(located, field, first.sort))
      .map(({ at }) => ({ at, matches: meaningOf(graph, located, first.object, at.string ?? "") })),
  );
  const isOurs = ({ matches }: (typeof uses)[number]) =>
    matches.length > 0 && matches.every((one) => objects.includes(one));
  const places = groupBy(uses, ({ at }) => placeOf(at.origin));
  return [...places.values()].flatMap((group) => (group.every(isOurs) ? group.map(({ at }) => at) : []));
}
