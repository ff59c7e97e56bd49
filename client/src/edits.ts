import { window, workspace, type Uri } from "vscode";
import { TextDocumentEdit, type LanguageClient, type WorkspaceEdit } from "vscode-languageclient/node";

export const filesOf = (client: LanguageClient, { documentChanges = [] }: WorkspaceEdit): Uri[] =>
  documentChanges
    .filter((change) => TextDocumentEdit.is(change))
    .map(({ textDocument }) => client.protocol2CodeConverter.asUri(textDocument.uri));

/** The present text of each file of an edit. One that is yet to be created has none. */
export function textsIn(client: LanguageClient, edit: WorkspaceEdit): Promise<(string | undefined)[]> {
  const textOf = (uri: Uri) =>
    workspace.openTextDocument(uri).then(
      (document) => document.getText(),
      () => undefined,
    );
  return Promise.all(filesOf(client, edit).map(textOf));
}

export async function apply(client: LanguageClient, edit: WorkspaceEdit): Promise<boolean> {
  const isApplied = await workspace.applyEdit(await client.protocol2CodeConverter.asWorkspaceEdit(edit), {
    isRefactoring: true,
  });
  if (!isApplied) void window.showWarningMessage("Claimcheck could not apply the edit.");
  return isApplied;
}

export async function applyAndSave(client: LanguageClient, edit: WorkspaceEdit): Promise<boolean> {
  if (!(await apply(client, edit))) return false;
  for (const uri of filesOf(client, edit)) await (await workspace.openTextDocument(uri)).save();
  return true;
}
