import { groupBy } from "../../source/collections";
import { fileOf, firstWriterOf, writersOf, type Origin } from "../../source/origin";
import type { Value } from "../../source/value";
import { differencesAt, type Difference } from "../../kubernetes/differences";
import { buildOf } from "../../builds/build";
import type { Revision } from "../../index/revision";
import type { RemovedClaim } from "../claims/claim-change";
import type { Comparison } from "../matching/comparison";

/** A value that one document has otherwise than in the git revision, before any build reads it. */
export interface EditedValue extends Difference {
  readonly document: Value;
  readonly committed: Value;
}

const STORAGE_KEY = /persist|claim|pvc|volume|storage|name(space|Override|Prefix|Suffix)?$/i;

/**
 * The edits that may have led to a fate, the likeliest first: those that wrote one of `clues`, then those of a key that
 * is about storage or a name. Only building the manifests without an edit shows whether it did.
 */
export function editsBehind(
  comparison: Comparison,
  claimChange: RemovedClaim,
  clues: readonly (Value | undefined)[],
): EditedValue[] {
  const { holder, at } = claimChange;
  const build = buildOf(holder);
  const places = clues.flatMap((clue) => (clue ? writersOf(clue.origin) : []));
  const paths = new Set([
    ...[...places, at, firstWriterOf(holder.value.origin)].map(fileOf),
    ...(build?.files.keys() ?? []),
    ...(build?.entry === undefined ? [] : [build.entry]),
  ]);
  const rankOf = ({ path, after }: EditedValue) => {
    if (after && places.some((place) => contains(after.origin, place))) return 0;
    return path.some((step) => STORAGE_KEY.test(String(step))) ? 1 : 2;
  };
  return [...paths]
    .filter((path) => !build?.isTemplate(path))
    .flatMap((path) => editedValuesIn(comparison, path))
    .sort((a, b) => rankOf(a) - rankOf(b));
}

const contains = (outer: Origin, inner: Origin) =>
  fileOf(outer) === fileOf(inner) && outer.keyStart <= inner.start && inner.end <= outer.end;

/** Each item of a List counts as one. */
export function documentsOf({ files }: Revision, path: string): Value[] {
  const documents = files.current(path)?.documents.flatMap(({ value }) => value ?? []) ?? [];
  return documents.flatMap((one) => (one.get("kind")?.text?.endsWith("List") ? (one.get("items")?.items ?? []) : one));
}

/** As it is written, whatever a build makes of it. */
export const writtenIdOf = (document: Value): string =>
  [["kind"], ["metadata", "namespace"], ["metadata", "name"]].map((path) => document.get(...path)?.text).join("/");

export function editedValuesIn({ past, present }: Comparison, path: string): EditedValue[] {
  if (past.files.current(path)?.source.text === present.files.current(path)?.source.text) return [];
  const olds = new Set(documentsOf(past, path));
  const nexts = new Set(documentsOf(present, path));
  return [writtenIdOf, (document: Value) => document.get("kind")?.text].flatMap((keyOf) => {
    const candidates = groupBy(nexts, keyOf);
    return [...groupBy(olds, keyOf)].flatMap(([key, [committed, ...rivals]]) => {
      const [document, ...others] = candidates.get(key) ?? [];
      if (!document || rivals.length + others.length > 0) return [];
      olds.delete(committed);
      nexts.delete(document);
      return differencesAt([], committed, document).map((difference) => ({ ...difference, document, committed }));
    });
  });
}
