import { isDeepStrictEqual } from "node:util";
import type { Value } from "../source/value";

// For an object of any kind, and for a chart's values: the fields that their keys show to be about storage.

const STORAGE_KEY = /persist|pvc|claim|storage|^(nfs|hostPath)$/i;
/** A chart's values may also rename its claims. */
export const DECIDES_CLAIMS = /persist|pvc|claim|storage|volume|nameOverride|architecture/i;
const NOT_KEPT = /^(ephemeral.*|emptyDir|cache\w*|status|annotations|labels|resourceClaims)$/;

/** Scalars by their paths. An item that has a name is known by that, so that a new item moves no other. */
export type Fields = ReadonlyMap<string, Value>;

export function storageFieldsOf(root: Value | undefined, key: RegExp = STORAGE_KEY): Fields {
  const isStorage = /^PersistentVolume(Claim)?$/.test(root?.get("kind")?.text ?? "");
  const fields = new Map<string, Value>();
  const visit = (value: Value, path: string, isInside: boolean) => {
    if (isInside && value.text !== undefined) fields.set(path, value);
    for (const [name, child] of value.entries)
      if (!NOT_KEPT.test(name))
        visit(child, path ? `${path}.${name}` : name, isInside || key.test(name) || (isStorage && name === "spec"));
    for (const [index, item] of value.items.entries()) {
      const name = item.entries.get("name") ?? item.entries.get("metadata")?.entries.get("name");
      visit(item, `${path}[${name?.text ?? index}]`, isInside);
    }
  };
  if (root) visit(root, "", false);
  return fields;
}

export const isSize = (path: string, { text = "" }: Value): boolean =>
  /(size|storage|capacity)$/i.test(path) && /^\d+(\.\d+)?[KMGTP]i?B?$/.test(text);

/** Whether the fields ask for a volume: they give a size or a class, or name a claim. */
export const asksForStorage = (fields: Fields): boolean =>
  [...fields].some(
    ([path, value]) => isSize(path, value) || /(storageClass(Name)?|claimName|existingClaim)$/i.test(path),
  );

export interface FieldChange {
  readonly path: string;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
}

export function changesBetween(olds: Fields, nexts: Fields): FieldChange[] {
  return [...new Set([...olds.keys(), ...nexts.keys()])]
    .map((path) => ({ path, before: olds.get(path), after: nexts.get(path) }))
    .filter(({ before, after }) => !isDeepStrictEqual(before?.toJSON(), after?.toJSON()));
}
