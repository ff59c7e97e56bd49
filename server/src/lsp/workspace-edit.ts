import type { WorkspaceEdit } from "vscode-languageserver";
import type { FileEdit } from "../source/edit/file-edits";
import { rangeOf } from "../source/text";
import type { Session } from "./session";

export interface Confirmation {
  readonly label: string;
  readonly description?: string;
}

/** Each edit carries its document's version. With `confirmation`, an editor that can will ask before it applies them. */
export function toWorkspaceEdit(
  { documents, capabilities }: Session,
  files: readonly Pick<FileEdit, "source" | "edits">[],
  confirmation?: Confirmation,
): WorkspaceEdit {
  const support = capabilities.workspace?.workspaceEdit;
  const asks = confirmation && support?.documentChanges && support.changeAnnotationSupport;
  const changes = files.map(({ source, edits }) => ({
    textDocument: { uri: documents.uriOf(source.path), version: documents.get(source.path)?.version ?? null },
    edits: edits.map(({ start, end, text }) => ({
      range: rangeOf({ source, start, end }),
      newText: text,
      ...(asks && { annotationId: "confirm" }),
    })),
  }));
  if (!support?.documentChanges) {
    return { changes: Object.fromEntries(changes.map(({ textDocument, edits }) => [textDocument.uri, edits])) };
  }
  return {
    documentChanges: changes,
    ...(asks && { changeAnnotations: { confirm: { ...confirmation, needsConfirmation: true } } }),
  };
}
