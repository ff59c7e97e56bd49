import { commands, window, workspace, type Disposable } from "vscode";
import {
  CodeAction,
  CodeActionRequest,
  ShowMessageNotification,
  type LanguageClient,
  type Middleware,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import { inert } from "./text";

// The Refactor Preview keeps the reason for a confirmation in a tooltip, so the reason is shown beside it.

const APPLY = "claimcheck.applyWithCaution";

/** Without a button, a notification is cut to one line. */
const showCaution = (message: string) => void window.showWarningMessage(inert(message), "OK");

export function registerCautions(client: LanguageClient): Disposable[] {
  return [
    // The server's only messages are the cautions of a rename.
    client.onNotification(ShowMessageNotification.type, ({ message }) => showCaution(message)),
    commands.registerCommand(APPLY, async (caution: string, edit: WorkspaceEdit) => {
      showCaution(caution);
      await workspace.applyEdit(await client.protocol2CodeConverter.asWorkspaceEdit(edit));
    }),
  ];
}

/** Works on the protocol's own form, since a converted edit hides its annotations. */
export const withCautions: Middleware["sendRequest"] = async (type, params, token, next) => {
  const result = await next(type, params, token);
  const isForActions = typeof type !== "string" && type.method === CodeActionRequest.method;
  if (isForActions && Array.isArray(result))
    for (const action of result) if (CodeAction.is(action)) cautionFirst(action);
  return result;
};

/** An action's own command would run only once its edit had been applied. */
function cautionFirst(action: CodeAction): void {
  const { title, edit } = action;
  const caution = Object.values(edit?.changeAnnotations ?? {}).find(({ label }) => label !== title)?.label;
  if (caution === undefined) return;
  action.command = { title, command: APPLY, arguments: [caution, edit] };
  delete action.edit;
}
