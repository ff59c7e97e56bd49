import { window, workspace, type Uri } from "vscode";
import { TextDocumentEdit, type LanguageClient, type WorkspaceEdit } from "vscode-languageclient/node";
import { showSource } from "./show-source";

const textEditsOf = ({ documentChanges = [] }: WorkspaceEdit) =>
  documentChanges.filter((change) => TextDocumentEdit.is(change));

export const filesOf = (client: LanguageClient, edit: WorkspaceEdit): Uri[] =>
  textEditsOf(edit).map(({ textDocument }) => client.protocol2CodeConverter.asUri(textDocument.uri));

export const staysIn = (uri: string, { documentChanges = [] }: WorkspaceEdit): boolean =>
  documentChanges.every((change) => TextDocumentEdit.is(change) && change.textDocument.uri === uri);

/** VS Code's own rule for a rename, which fixes follow too. To create a file and to fill it are two changes. */
export const isSavedAtOnce = ({ documentChanges = [] }: WorkspaceEdit): boolean =>
  documentChanges.length > 1 && workspace.getConfiguration("files").get("refactoring.autoSave") === true;

/** The present text of each file of an edit. One that is yet to be created has none. */
export function textsIn(client: LanguageClient, edit: WorkspaceEdit): Promise<(string | undefined)[]> {
  const textOf = (uri: Uri) =>
    workspace.openTextDocument(uri).then(
      (document) => document.getText(),
      () => undefined,
    );
  return Promise.all(filesOf(client, edit).map(textOf));
}

/** Says whether all of it was done. */
export async function apply(
  client: LanguageClient,
  edit: WorkspaceEdit,
  { save }: { save: boolean },
): Promise<boolean> {
  if (!(await workspace.applyEdit(await client.protocol2CodeConverter.asWorkspaceEdit(edit)))) {
    void window.showWarningMessage("Claimcheck could not apply the edit.");
    return false;
  }
  await focusOn(client, edit);
  const saveFile = async (uri: Uri) => (await workspace.openTextDocument(uri)).save();
  return !save || (await Promise.all(filesOf(client, edit).map(saveFile))).every(Boolean);
}

/** Undo belongs to the file that has the focus, so that must be one that the edit changed. */
async function focusOn(client: LanguageClient, edit: WorkspaceEdit): Promise<void> {
  const convert = client.protocol2CodeConverter;
  const active = window.activeTextEditor?.document.uri;
  const [first] = textEditsOf(edit);
  if (active && filesOf(client, edit).some((uri) => uri.toString() === active.toString())) await showSource(active);
  else if (first) {
    const range = convert.asRange(first.edits[0]?.range);
    await showSource(convert.asUri(first.textDocument.uri), range?.with({ end: range.start }));
  }
}
