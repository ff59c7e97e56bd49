import type { CodeActionParams, TextDocumentPositionParams } from "vscode-languageserver";
import { rangeOf, type Span } from "../source/text";
import type { Explorer } from "../graph/explorer";
import type { Cursor } from "../editor/locate";
import { fromUri } from "../host/paths";

/** Its offset is before the start of a file that the analysis does not hold. */
export function toCursor({ revision }: Explorer, { textDocument, position }: TextDocumentPositionParams): Cursor {
  const path = fromUri(textDocument.uri);
  const source = revision.files.has(path) ? revision.files.current(path)?.source : undefined;
  return { path, offset: source?.offsetAt(position) ?? -1 };
}

export function isOnLines(span: Span, { textDocument, range }: CodeActionParams): boolean {
  if (span.source.path !== fromUri(textDocument.uri)) return false;
  const { line } = rangeOf(span).start;
  return range.start.line <= line && line <= range.end.line;
}
