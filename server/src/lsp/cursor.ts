import type { TextDocumentPositionParams } from "vscode-languageserver";
import type { Graph } from "../graph/graph";
import type { Cursor } from "../features/locate";
import { fromUri } from "../host/paths";

/** Its offset is before the start of a file that the analysis does not hold. */
export function toCursor({ workspace }: Graph, { textDocument, position }: TextDocumentPositionParams): Cursor {
  const path = fromUri(textDocument.uri);
  const source = workspace.files.has(path) ? workspace.files.current(path)?.source : undefined;
  return { path, offset: source?.offsetAt(position) ?? -1 };
}
