import {
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
  type Range,
  type RenameParams,
  type TextDocumentPositionParams,
  type WorkspaceEdit,
} from "vscode-languageserver";
import { rangeOf } from "../source/text";
import { CannotRename, checkRenaming, renamableAt, rename } from "../features/rename";
import { toCursor } from "./cursor";
import type { Session } from "./session";
import { toWorkspaceEdit } from "./workspace-edit";

/** A rename that missed a reference would break it, so it waits until every file has been read. */
async function whenSettled<T>(session: Session, answer: () => T | Promise<T>): Promise<T> {
  await session.settled();
  try {
    return await answer();
  } catch (error) {
    throw error instanceof CannotRename ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
  }
}

export function prepareRename(
  session: Session,
  params: TextDocumentPositionParams,
): Promise<{ range: Range; placeholder: string } | null> {
  return whenSettled(session, () => {
    const graph = session.service.graph();
    const found = renamableAt(graph, toCursor(graph, params));
    return found ? { range: rangeOf(found.span), placeholder: found.name } : null;
  });
}

export function renameSymbol(session: Session, params: RenameParams): Promise<WorkspaceEdit | null> {
  return whenSettled(session, async () => {
    const { service, connection } = session;
    const graph = service.graph();
    const found = renamableAt(graph, toCursor(graph, params));
    if (!found) return null;
    const renaming = rename(graph, found, params.newName);
    const { files, caution } = renaming;
    const edit = toWorkspaceEdit(session, files, caution === undefined ? undefined : { label: caution });
    const trial = await service.trial(new Map(files.map(({ source, newText }) => [source.path, newText])));
    checkRenaming(renaming, trial.changes);
    if (caution !== undefined && !edit.changeAnnotations) {
      void connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Warning, message: caution });
    }
    return edit;
  });
}
