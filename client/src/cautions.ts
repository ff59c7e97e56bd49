import { isDeepStrictEqual } from "node:util";
import { commands, window, workspace, type Disposable, type Uri } from "vscode";
import {
  CodeAction,
  CodeActionRequest,
  RenameRequest,
  TextDocumentEdit,
  type LanguageClient,
  type MessageSignature,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import { inert } from "./text";

// VS Code would open an edit that needs confirmation in the Refactor Preview, with its reason in a tooltip and every
// change unticked, so that half of it can be applied. A dialog gives the reason first, and the edit stays whole.

const APPLY = "claimcheck.applyWithCaution";

const MOST_FILES = 8;

export function registerCautions(client: LanguageClient): Disposable {
  return commands.registerCommand(APPLY, async (title: string, edit: WorkspaceEdit) => {
    const confirmed = await confirm(client, title, "Apply", edit);
    const converted = await client.protocol2CodeConverter.asWorkspaceEdit(confirmed);
    if (converted && !(await workspace.applyEdit(converted, { isRefactoring: true })))
      void window.showWarningMessage("Claimcheck could not apply the edit.");
  });
}

/** Works on the protocol's own form of an answer, since a converted edit hides its annotations. */
export async function withCautions<R>(
  client: LanguageClient,
  type: string | MessageSignature,
  answer: Promise<R>,
): Promise<R> {
  const method = typeof type === "string" ? type : type.method;
  const result = await answer;
  if (method === CodeActionRequest.method && Array.isArray(result))
    for (const action of result) if (CodeAction.is(action)) askFirst(action);
  const renaming = method === RenameRequest.method ? (result as WorkspaceEdit | null) : null;
  if (!renaming?.changeAnnotations) return result;
  // For no edit at all, VS Code would say "No result".
  return ((await confirm(client, "Apply this rename?", "Rename", renaming)) ?? { changes: {} }) as R;
}

/** An action's own command would run only once its edit had been applied. */
function askFirst(action: CodeAction): void {
  const { title, edit } = action;
  if (!edit?.changeAnnotations) return;
  action.command = { title, command: APPLY, arguments: [title, edit] };
  delete action.edit;
}

/** The edit to apply, or nothing. */
async function confirm(
  client: LanguageClient,
  title: string,
  verb: string,
  edit: WorkspaceEdit,
): Promise<WorkspaceEdit | undefined> {
  const { changeAnnotations = {}, documentChanges = [] } = edit;
  const cautions = Object.values(changeAnnotations).flatMap(({ label }) => (label === title ? [] : label));
  const uris = documentChanges
    .filter((change) => TextDocumentEdit.is(change))
    .map(({ textDocument }) => client.protocol2CodeConverter.asUri(textDocument.uri));
  const files = uris.slice(0, MOST_FILES).map((uri) => workspace.asRelativePath(uri));
  const rest = uris.length > MOST_FILES ? [`${uris.length - MOST_FILES} more`] : [];
  const detail = [...cautions, `The edit changes ${new Intl.ListFormat("en-GB").format([...files, ...rest])}.`].join(
    "\n\n",
  );

  // A file that is yet to be created has no text.
  const textOf = (uri: Uri) =>
    workspace.openTextDocument(uri).then(
      (document) => document.getText(),
      () => undefined,
    );
  const before = await Promise.all(uris.map(textOf));
  try {
    if ((await window.showWarningMessage(inert(title), { modal: true, detail: inert(detail) }, verb)) !== verb)
      return undefined;
  } catch {
    // A window that can show no dialog is left to confirm the edit in its own way.
    return edit;
  }
  const after = await Promise.all(uris.map(textOf));
  if (client.validateWorkspaceEdit(edit) && isDeepStrictEqual(before, after)) {
    const settled = Object.entries(changeAnnotations).map(([id]) => [id, { label: title }] as const);
    return { documentChanges, changeAnnotations: Object.fromEntries(settled) };
  }
  void window.showWarningMessage("Nothing was changed, because the files changed meanwhile. Try again.");
  return undefined;
}
