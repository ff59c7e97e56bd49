import * as v from "valibot";
import { splitDocuments } from "../source/documents";
import { applyTextEdits, CannotEdit } from "../source/edit/edit";
import { toFileEdits, type FileEdit } from "../source/edit/file-edits";
import { renderDocument } from "../source/edit/render";
import { valueSpan } from "../source/origin";
import { hasContent, parseDocument } from "../source/parse";
import { SourceText, type Span } from "../source/text";
import { Mapping, type Json } from "../source/value";
import { readConfig } from "./config";
import { configSchema, sectionOf, type ClusterFacts } from "./schema";

export interface Setting {
  readonly path: readonly string[];
  readonly value: string | number;
}

/** Facts about one cluster. With no name, they hold for every cluster. */
export interface Statement {
  readonly cluster?: string | undefined;
  readonly facts: ClusterFacts;
}

export function settingsOf({ cluster, facts: { storageClasses = {}, ...others } }: Statement): Setting[] {
  const section = sectionOf(cluster);
  return [
    ...Object.entries(others).map(([key, value]) => ({ path: [...section, key], value })),
    ...Object.entries(storageClasses).map(([name, value]) => ({ path: [...section, "storageClasses", name], value })),
  ];
}

const documentOf = ({ cluster, facts }: Statement): Json =>
  cluster === undefined ? { cluster: facts } : { clusters: { [cluster]: facts } };

/** The smallest edit that has a configuration state these facts. Throws `CannotEdit` if there is no safe one. */
export function editForFacts(source: SourceText, statement: Statement): FileEdit {
  const [issue] = v.safeParse(configSchema([]), documentOf(statement)).issues ?? [];
  if (issue) throw new CannotEdit(`${v.getDotPath(issue) ?? "cluster"}: ${issue.message}`);
  const [document, surplus] = splitDocuments(source).map(parseDocument).filter(hasContent);
  if (document?.error) throw new CannotEdit(document.error.reason);
  if (surplus) throw new CannotEdit("it has more than one document");
  if (!document) return inPlaceOf({ source, start: source.text.length, end: source.text.length }, statement);
  const { value: root } = document;
  if (!(root instanceof Mapping)) throw new CannotEdit("it is not a mapping");
  if (root.entries.size === 0) return inPlaceOf(valueSpan(root.origin), statement);

  const changed = settingsOf(statement).filter(({ path, value }) => root.get(...path)?.toJSON() !== value);
  const { files, sharedAnchors } = toFileEdits(
    changed.map((setting) => ({ op: "set", target: root.origin, ...setting })),
  );
  if (sharedAnchors[0] !== undefined)
    throw new CannotEdit(`the change would reach further, through &${sharedAnchors[0]}`);
  return files[0] ?? { source, edits: [], newText: source.text };
}

/** Writes the facts in the place of a span that says nothing: the end of a file of comments, or `{}`. */
function inPlaceOf({ source, start, end }: Span, statement: Statement): FileEdit {
  const lead = start === 0 || source.text[start - 1] === "\n" ? "" : "\n";
  const lines = lead + renderDocument(documentOf(statement));
  const edits = [{ start, end, text: (start < end ? lines.trimEnd() : lines).replaceAll("\n", source.lineEnding) }];
  const newText = applyTextEdits(source.text, edits);
  const { written } = readConfig(new SourceText(source.path, newText), []);
  if (!written?.get(...sectionOf(statement.cluster))) throw new CannotEdit("it is not a mapping");
  return { source, edits, newText };
}
