import * as v from "valibot";
import { splitDocuments } from "../source/documents";
import { applyTextEdits, CannotEdit, type Edit } from "../source/edit/edit";
import { toFileEdits, type FileEdit } from "../source/edit/file-edits";
import { renderDocument } from "../source/edit/render";
import { valueSpan } from "../source/origin";
import { hasContent, parseDocument } from "../source/parse";
import { SourceText, type Span } from "../source/text";
import { Mapping, type Json, type Value } from "../source/value";
import { readConfig } from "./config";
import { configSchema } from "./schema";
/**
 * Changes a configuration's text by `editsOf` its top mapping. One that says nothing yet gets `settings` as they are. Throws
 * `CannotEdit` if there is no safe edit.
 */
export function editConfig(
  source: SourceText,
  settings: Readonly<Record<string, Json>>,
  editsOf: (root: Value) => Edit[],
): FileEdit {
  const [issue] = v.safeParse(configSchema([]), settings).issues ?? [];
  if (issue) throw new CannotEdit(`${v.getDotPath(issue) ?? ""}: ${issue.message}`);
  const [document, surplus] = splitDocuments(source).map(parseDocument).filter(hasContent);
  if (document?.error) throw new CannotEdit(document.error.reason);
  if (surplus) throw new CannotEdit("it has more than one document");
  if (!document) return inPlaceOf({ source, start: source.text.length, end: source.text.length }, settings);
  const { value: root } = document;
  if (!(root instanceof Mapping)) throw new CannotEdit("it is not a mapping");
  if (root.entries.size === 0) return inPlaceOf(valueSpan(root.origin), settings);

  const { files, sharedAnchors } = toFileEdits(editsOf(root));
  if (sharedAnchors[0] !== undefined)
    throw new CannotEdit(`the change would reach further, through &${sharedAnchors[0]}`);
  return files[0] ?? { source, edits: [], newText: source.text };
}

/** Writes the settings in the place of a span that says nothing: the end of a file of comments, or `{}`. */
function inPlaceOf({ source, start, end }: Span, settings: Readonly<Record<string, Json>>): FileEdit {
  const lead = start === 0 || source.text[start - 1] === "\n" ? "" : "\n";
  const lines = lead + renderDocument(settings);
  const edits = [{ start, end, text: (start < end ? lines.trimEnd() : lines).replaceAll("\n", source.lineEnding) }];
  const newText = applyTextEdits(source.text, edits);
  const { written } = readConfig(new SourceText(source.path, newText), []);
  if (!Object.keys(settings).every((key) => written?.get(key))) throw new CannotEdit("it is not a mapping");
  return { source, edits, newText };
}
