import type { TextDocumentPositionParams } from "vscode-languageserver";
import type { Explorer } from "../graph/explorer";
import type { Cursor } from "../editor/locate";
import { fromUri } from "../host/paths";

/** Its offset is before the start of a file that the analysis does not hold. */
export function toCursor({ revision }: Explorer, { textDocument, position }: TextDocumentPositionParams): Cursor {
  const path = fromUri(textDocument.uri);
  const source = revision.files.has(path) ? revision.files.current(path)?.source : undefined;
  return { path, offset: source?.offsetAt(position) ?? -1 };
}
