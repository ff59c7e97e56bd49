import { diffLines } from "diff";
import { groupBy } from "../collections";
import { excerptOf, type DocumentSpan } from "../excerpt";
import { YamlError } from "../syntax";
import type { SourceText, Span } from "../text";
import type { Step } from "../value";
import { commentsOf, type Comment } from "./comments";
import { DocumentEditor } from "./document-editor";
import {
  applyTextEdits,
  CannotEdit,
  type DocumentRemoval,
  type Edit,
  type Insertion,
  type TextEdit,
  type ValueEdit,
} from "./edit";
import { editsInFile } from "./embedded";
import { Trees } from "./tree";

export interface FileEdit {
  /** The version of the file that the edits were made for. */
  readonly source: SourceText;
  readonly edits: readonly TextEdit[];
  readonly newText: string;
  /** The file has to be created. */
  readonly isNew?: boolean;
}

export interface FileEdits {
  readonly files: readonly FileEdit[];
  readonly sharedAnchors: readonly string[];
}

/** Turns edits of values into the smallest edits of text. Throws `CannotEdit` where one cannot be made safely. */
export function toFileEdits(edits: readonly Edit[], trees = new Trees()): FileEdits {
  const byDocument = new Map<string, { document: Span; edits: ValueEdit[] }>();
  for (const edit of edits) {
    if (isOfWholeDocuments(edit)) continue;
    if (edit.target.indirect) throw new CannotEdit("the value is computed, not written");
    const document = listItemAround(edit, trees) ?? edit.target.document;
    const id = `${document.start}:${document.source.path}`;
    byDocument.set(id, { document, edits: [...(byDocument.get(id)?.edits ?? []), edit] });
  }
  const rewrites = [...byDocument.values()]
    // An inline patch goes before the document around it, so that text added at the end of both stays in order.
    .sort((a, b) => b.document.start - a.document.start)
    .map(({ document, edits }) => ({ document, editor: editDocument(document, edits, trees) }));
  const wholes = edits.filter(isOfWholeDocuments);
  if (wholes.some(({ target }) => target.document.embedding)) throw new CannotEdit("the file is not YAML");
  const bySource = groupBy([...rewrites, ...wholes], (part) => ("op" in part ? part.target : part).document.source);
  return {
    files: [...bySource].flatMap(([source, parts]) => fileEditOf(source, parts) ?? []),
    sharedAnchors: rewrites.flatMap(({ editor }) => [...editor.sharedAnchors]),
  };
}

const isOfWholeDocuments = (edit: Edit): edit is Insertion | DocumentRemoval =>
  edit.op === "insert-text" || edit.op === "remove-document";

type Part = Rewrite | Insertion | DocumentRemoval;

interface Rewrite {
  readonly document: DocumentSpan;
  readonly editor: DocumentEditor;
}

function fileEditOf(source: SourceText, parts: readonly Part[]): FileEdit | undefined {
  let known: TextEdit[] | undefined;
  const smallestEdits = () => (known ??= parts.flatMap(textEditsOf).sort((a, b) => a.start - b.start));
  const [only] = parts.length === 1 ? parts : [];
  if (only && "editor" in only && !only.document.embedding) {
    // Most fixes are only tried, which takes the new text and no diff.
    const newText = applyTextEdits(source.text, [{ ...only.document, text: only.editor.text }]);
    if (newText === source.text) return undefined;
    return {
      source,
      newText,
      get edits() {
        return smallestEdits();
      },
    };
  }
  const edits = smallestEdits();
  const isNew = parts.some((part) => "createsFile" in part && part.createsFile);
  if (edits.length === 0) return undefined;
  return { source, edits, newText: applyTextEdits(source.text, edits), ...(isNew && { isNew }) };
}

function textEditsOf(part: Part): TextEdit[] {
  if (!("op" in part)) return editsInFile(part.document, differences(excerptOf(part.document).text, part.editor.text));
  if (part.op === "insert-text") return [{ start: part.target.start, end: part.target.start, text: part.text }];
  const { source, start, end } = part.target.document;
  const [before = ""] = /^---.*\r?\n(?![^])/m.exec(source.text.slice(0, start)) ?? [];
  const [after = ""] = before ? [] : (/^---[ \t]*\r?\n/.exec(source.text.slice(end)) ?? []);
  return [{ start: start - before.length, end: end + after.length, text: "" }];
}

/** An export lists hundreds of objects in one document. Editing an item alone saves parsing them all at every step. */
function listItemAround({ op, target }: ValueEdit, trees: Trees): Span | undefined {
  const { source, start, end } = target.document;
  const text = source.text.slice(start, end);
  if (target.document.embedding) return undefined;
  if (op === "add-sibling" || !/^items:/m.test(text) || /[:-] +[&*]\w/.test(text)) return undefined;
  const tree = trees.of(text);
  const [items, item] = tree.walk(tree.pathAt(target.keyStart - start, target.start - start));
  if (items?.step !== "items" || !item || item.parent.flow) return undefined;
  return { source, start: start + tree.lineStart(tree.startOf(item)), end: start + tree.lineEnd(tree.endOf(item)) };
}

function editDocument(document: DocumentSpan, edits: readonly ValueEdit[], trees: Trees): DocumentEditor {
  try {
    const excerpt = excerptOf(document);
    const tree = trees.of(excerpt.text);
    const editor = new DocumentEditor(tree, document.source.lineEnding);
    const located = edits.map((edit) => ({
      edit,
      path: tree.pathAt(excerpt.offsetOf(edit.target.keyStart), excerpt.offsetOf(edit.target.start)),
    }));
    const distinct = new Map(located.map((entry) => [identify(entry.edit, entry.path), entry]));
    const ordered = [...distinct.values()].sort((a, b) => compareEdits(a.edit, b.edit));
    for (const { edit, path } of ordered) editor.apply(edit, path, inheritedComments(edit, trees));
    return editor;
  } catch (error) {
    throw error instanceof YamlError ? new CannotEdit(error.message) : error;
  }
}

function inheritedComments(edit: ValueEdit, trees: Trees): Comment[] {
  const predecessor = edit.op === "set" || edit.op === "append" ? edit.predecessor : undefined;
  if (!predecessor || predecessor.origin.indirect) return [];
  const { document, keyStart, start } = predecessor.origin;
  const excerpt = excerptOf(document);
  if (!excerpt.text.includes("#")) return [];
  const tree = trees.of(excerpt.text);
  const path = tree.pathAt(excerpt.offsetOf(keyStart), excerpt.offsetOf(start));
  return commentsOf(tree, path, predecessor.isRemoved ? tree.removedWith(path) : path);
}

/** Builds that share a base each ask for the same edit of it. */
const identify = (edit: ValueEdit, path: readonly Step[]) =>
  JSON.stringify({ ...edit, target: path, predecessor: undefined });

const TURN: Record<ValueEdit["op"], number> = { set: 0, append: 0, unquote: 0, remove: 1, rename: 2, "add-sibling": 3 };

/** Paths are found before any edit is made, so edits that move or rename things go last, and from the bottom up. */
function compareEdits(a: ValueEdit, b: ValueEdit): number {
  return TURN[a.op] - TURN[b.op] || (TURN[a.op] === 0 ? 0 : b.target.keyStart - a.target.keyStart);
}

function differences(before: string, after: string): TextEdit[] {
  const edits: TextEdit[] = [];
  let position = 0;
  for (const { added, removed, value } of diffLines(before, after)) {
    const end = added ? position : position + value.length;
    if (added || removed) {
      const open = edits.at(-1)?.end === position ? edits.pop() : undefined;
      edits.push({ start: open?.start ?? position, end, text: (open?.text ?? "") + (added ? value : "") });
    }
    position = end;
  }
  return edits.map((edit) => withoutCommonWords(edit, before.slice(edit.start, edit.end)));
}

/** Narrows an edit of whole lines to the words that differ. */
function withoutCommonWords({ start, end, text }: TextEdit, old: string): TextEdit {
  const split = (line: string) => line.split(/(\r?\n|[ ,[\]{}])/);
  const olds = split(old);
  const news = split(text);
  while (olds.length > 0 && olds[0] === news[0]) {
    start += olds.shift()?.length ?? 0;
    news.shift();
  }
  while (olds.length > 0 && olds.at(-1) === news.at(-1)) {
    end -= olds.pop()?.length ?? 0;
    news.pop();
  }
  return { start, end, text: news.join("") };
}
