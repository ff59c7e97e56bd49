import type { Edit } from "../source/edit/edit";
import { renderDocument } from "../source/edit/render";
import { groupBy } from "../source/collections";
import { parseDocument } from "../source/parse";
import { SourceText } from "../source/text";
import type { Value } from "../source/value";
import { WORKLOAD_KINDS } from "../kubernetes/kinds";
import type { Change } from "../changes/change";
import { documentsOf, writtenIdOf } from "../changes/causes/edited-values";

/** The documents that come back to one file, and the edits that put them there. */
export interface Restoration {
  readonly documents: readonly Value[];
  readonly edits: readonly Edit[];
}

/**
 * Puts committed documents back in their file. One that was deleted or emptied gets all that it had, except what has
 * moved to another file and any workload, whose successor may run under another name.
 */
export function restoration(change: Change, path: string, wanted: readonly Value[]): Restoration {
  const olds = documentsOf(change.past, path);
  const nexts = documentsOf(change.present, path).filter((one) => one.toJSON() !== null);
  const taken = new Set(nexts.length > 0 ? nexts.map(writtenIdOf) : idsAddedBy(change));
  const isWorkload = (document: Value) => WORKLOAD_KINDS.some((kind) => kind === document.get("kind")?.text);
  const documents = olds.filter((one) => {
    if (nexts.length > 0) return wanted.includes(one) && !taken.has(writtenIdOf(one));
    return wanted.includes(one) || (!isWorkload(one) && !taken.has(writtenIdOf(one)));
  });
  const [first] = documents;
  if (!first) return { documents, edits: [] };
  const source = change.present.files.current(path)?.source;
  if (source && source.text.trim() !== "") return { documents, edits: among(source, nexts, olds, documents) };

  const { text: whole, lineEnding } = first.origin.document.source;
  const text =
    documents.length === olds.length ? whole : fileOf(documents, isJson(whole)).replace(/\r?\n/g, lineEnding);
  return { documents, edits: [source ? insertion(source, 0, text) : creation(path, text)] };
}

/** Brings a deleted file back whole, but for the objects that have moved to another. */
export function fileBack(change: Change, path: string): readonly Edit[] {
  const olds = documentsOf(change.past, path);
  const moved = new Set(idsAddedBy(change));
  const wanted = olds.filter((one) => !one.get("metadata", "name") || !moved.has(writtenIdOf(one)));
  if (wanted.length < olds.length) return restoration(change, path, wanted).edits;
  // An archive is no text to insert.
  const text = path.endsWith(".tgz") ? undefined : change.past.files.current(path)?.source.text;
  return text ? [creation(path, text)] : [];
}

const creation = (path: string, text: string): Edit => ({
  ...insertion(new SourceText(path, ""), 0, text),
  createsFile: true,
});

/** Of the documents that a file has now, and did not have in the git revision. */
function idsAddedBy({ past, present }: Change): string[] {
  return Array.from(present.members).flatMap(([path]) => {
    if (past.files.current(path)?.source.text === present.files.current(path)?.source.text) return [];
    const olds = new Set(documentsOf(past, path).map(writtenIdOf));
    return documentsOf(present, path)
      .map(writtenIdOf)
      .filter((id) => !olds.has(id));
  });
}

/** A JSON file holds one value. */
const isJson = (text: string) => /^\s*\{\s*"/.test(text);

function fileOf(documents: readonly Value[], asJson: boolean): string {
  if (!asJson) return documents.map(linesOf).join("---\n");
  const items = documents.map((one) => one.toJSON());
  return `${JSON.stringify({ apiVersion: "v1", kind: "List", items }, undefined, 2)}\n`;
}

function linesOf(document: Value): string {
  const { source, start, end } = document.origin.document;
  const isListItem = parseDocument(document.origin.document).value?.origin.start !== document.origin.start;
  return (isListItem ? renderDocument(document.toJSON()) : source.text.slice(start, end)).replace(/(?<!\n)$/, "\n");
}

/** Each goes before the first of the documents that followed it, or else at the end. */
function among(
  source: SourceText,
  nexts: readonly Value[],
  olds: readonly Value[],
  documents: readonly Value[],
): Edit[] {
  const last = nexts.at(-1);
  if (last && isJson(source.text))
    return documents.map((one) => ({ op: "add-sibling", target: last.origin, value: one.toJSON() }));

  const counterpartOf = (document: Value) => nexts.find((next) => writtenIdOf(next) === writtenIdOf(document)) ?? [];
  const followerOf = (document: Value) => olds.slice(olds.indexOf(document) + 1).flatMap(counterpartOf)[0];
  const asLines = (added: string) => added.replace(/\r?\n/g, source.lineEnding);
  return Array.from(groupBy(documents, followerOf), ([follower, run]) => {
    const lines = fileOf(run, false);
    if (follower) return insertion(source, follower.origin.document.start, asLines(`${lines}---\n`));
    const separator = /(^|\n)---\s*$/.test(source.text) ? "" : "---\n";
    return insertion(
      source,
      source.text.length,
      asLines(`${source.text.endsWith("\n") ? "" : "\n"}${separator}${lines}`),
    );
  });
}

function insertion(source: SourceText, start: number, text: string) {
  const target = { document: { source, start, end: start }, start, keyStart: start, end: start };
  return { op: "insert-text", target, text } as const;
}
