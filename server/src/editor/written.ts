import { placeOf, writersOf, type Origin } from "../source/origin";
import { asWritten, type Value } from "../source/value";
import { analysedKind } from "../kubernetes/kinds";
import { parseAll } from "../builds/kustomize/documents";
import { isKustomizationPath } from "../files/paths";
import type { ManifestFile } from "../files/manifest-file";
import type { Revision } from "../index/revision";

// What the files say, as opposed to what the builds make of them.

/** The name that one of a value's writers gave it. Nothing where an older writer's text only leads to a name. */
export function spellingAt(value: Value, writer: Origin): string | undefined {
  if (writer === value.origin) return asWritten(value);
  const { document, start, end, indirect } = writer;
  return indirect ? undefined : /^["']?([\w., -]+)["']?$/.exec(document.source.text.slice(start, end))?.[1];
}

export const spellingsOf = (value: Value): string[] =>
  writersOf(value.origin).flatMap((writer) => spellingAt(value, writer) ?? []);

/** The line that gives a value this name. A later patch may repeat the name, to pick its object. */
export function namingOf(value: Value, name = asWritten(value)): Origin | undefined {
  return writersOf(value.origin).findLast((writer) => spellingAt(value, writer) === name);
}

/** Equal for the copies of one object in several builds, unless a patch, a variable or a template names them apart. */
export function identityOf(name: Value): string {
  return `${placeOf(namingOf(name) ?? name.origin)} ${asWritten(name) ?? ""}`;
}

/** Where a reference is made. Its value may be written elsewhere, for a variable. */
export const useOf = ({ origin }: Value): Origin => writersOf(origin).find(({ isVariable }) => isVariable) ?? origin;

export function* descendantsOf(value: Value): Generator<Value> {
  yield value;
  for (const child of [...value.items, ...value.entries.values()]) yield* descendantsOf(child);
}

/** The kinds, besides those that are analysed, that hold patches. */
const PATCHING_KINDS = ["Kustomization", "Application", "PatchTransformer", "ReplacementTransformer"];

/** The manifests and patches of a file, those inside a kustomization included. None unless the file holds `text`. */
export function documentsWith({ files }: Revision, path: string, text: string): Value[] {
  const file = files.file(path);
  if (!file?.source.text.includes(text)) return [];
  const parse = (holder: ManifestFile | Value) => parseAll(holder).flatMap(({ value }) => value ?? []);
  const patching = isKustomizationPath(path)
    ? parse(file)
    : file.resources.filter(({ kind }) => PATCHING_KINDS.includes(kind)).map(({ value }) => value);
  const inline = patching
    .flatMap((document) => [...descendantsOf(document)])
    .flatMap(({ entries }) => [entries.get("patch") ?? [], entries.get("patchesStrategicMerge")?.items ?? []].flat());
  const analysed = file.resources.filter(({ apiVersion, kind }) => analysedKind(apiVersion, kind));
  return [...analysed.map(({ value }) => value), ...patching, ...inline.flatMap(parse)];
}
