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
import { rename } from "../editor/rename";
import { verifyRename } from "../editor/rename/verify";
import { CannotRename } from "../editor/rename/refusal";
import { renamableAt } from "../editor/rename/subject";
import { firstNewFault, trialOf } from "../trials/trial";
import { toCursor } from "./cursor";
import type { Session } from "./session";
import { toWorkspaceEdit } from "./workspace-edit";

/** A rename that missed a reference would break it, so it waits until every file is read and every chart rendered. */
async function whenSettled<T>(session: Session, answer: () => T | Promise<T>): Promise<T> {
  const { renders } = session.service;
  await session.settled();
  while (renders.isBusy) await renders.idle("all").then(() => session.settled());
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

export function renameSymbol(
  session: Session,
  params: RenameParams,
  showsCautions: boolean,
): Promise<WorkspaceEdit | null> {
  return whenSettled(session, async () => {
    const { service, connection } = session;
    const graph = service.graph();
    const found = renamableAt(graph, toCursor(graph, params));
    if (!found) return null;
    const renaming = rename(graph, found, params.newName);
    const { files, caution } = renaming;
    const { version } = service;
    const trial = await trialOf(service, new Map(files.map(({ source, newText }) => [source.path, newText])));
    const edit = toWorkspaceEdit(session, files, caution === undefined ? undefined : { label: caution });
    if (!edit || service.version !== version) throw new CannotRename("The files changed during the rename. Try again.");
    verifyRename(graph, renaming, trial.revision, trial.delta);
    const fault = firstNewFault(service, trial);
    if (fault) {
      const { build } = fault.subject.site;
      throw new CannotRename(`The new name would cause a fault${build ? ` in ${build.label}` : ""}: ${fault.message}`);
    }
    // Even an editor that asks for confirmation may not say why.
    if (caution !== undefined && !showsCautions) {
      void connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Warning, message: caution });
    }
    return edit;
  });
}
