import { isDeepStrictEqual } from "node:util";
import { commands, window, workspace, type Disposable } from "vscode";
import {
  CodeAction,
  CodeActionRequest,
  RenameRequest,
  type LanguageClient,
  type MessageSignature,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import type { FixData } from "../../server/src/lsp/protocol";
import { apply, applyAndSave, filesOf, textsIn } from "./edits";
import { inert } from "./text";

// VS Code would open an edit that needs confirmation in the Refactor Preview, with its reason in a tooltip and every
// change unticked, so that half of it can be applied. A dialog gives the reason first, and the edit stays whole.

const APPLY = "claimcheck.applyWithCaution";

const MOST_FILES = 8;

const CARRY_OVER = "Apply and Carry the Data Over";

export function registerCautions(client: LanguageClient): Disposable {
  return commands.registerCommand(APPLY, async (title: string, edit: WorkspaceEdit, data?: FixData) => {
    const [move] = data?.moves ?? [];
    const answer = await confirm(client, title, move ? [CARRY_OVER, "Apply"] : ["Apply"], edit);
    if (!answer) return;
    // The move's patch is for the files on disk.
    if (answer.verb !== CARRY_OVER) await apply(client, answer.edit);
    else if (await applyAndSave(client, answer.edit)) await commands.executeCommand("claimcheck.planMove", move);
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
  return ((await confirm(client, "Apply this rename?", ["Rename"], renaming))?.edit ?? { changes: {} }) as R;
}

/** An action's own command would run only once its edit had been applied. */
function askFirst(action: CodeAction): void {
  const { title, edit } = action;
  if (!edit?.changeAnnotations) return;
  action.command = { title, command: APPLY, arguments: [title, edit, action.data] };
  delete action.edit;
}

/** The edit to apply, and the button that was chosen. Nothing if none was. */
async function confirm(
  client: LanguageClient,
  title: string,
  verbs: readonly string[],
  edit: WorkspaceEdit,
): Promise<{ edit: WorkspaceEdit; verb?: string } | undefined> {
  const { changeAnnotations = {}, documentChanges = [] } = edit;
  const cautions = Object.values(changeAnnotations).flatMap(({ label }) => (label === title ? [] : label));
  const uris = filesOf(client, edit);
  const files = uris.slice(0, MOST_FILES).map((uri) => workspace.asRelativePath(uri));
  const rest = uris.length > MOST_FILES ? [`${uris.length - MOST_FILES} more`] : [];
  const detail = [...cautions, `The edit changes ${new Intl.ListFormat("en-GB").format([...files, ...rest])}.`].join(
    "\n\n",
  );

  const before = await textsIn(client, edit);
  let verb: string | undefined;
  try {
    verb = await window.showWarningMessage(inert(title), { modal: true, detail: inert(detail) }, ...verbs);
  } catch {
    // A window that can show no dialog is left to confirm the edit in its own way.
    return { edit };
  }
  if (verb === undefined) return undefined;
  if (client.validateWorkspaceEdit(edit) && isDeepStrictEqual(before, await textsIn(client, edit))) {
    const settled = Object.entries(changeAnnotations).map(([id]) => [id, { label: title }] as const);
    return { edit: { documentChanges, changeAnnotations: Object.fromEntries(settled) }, verb };
  }
  void window.showWarningMessage("Nothing was changed, because the files changed meanwhile. Try again.");
  return undefined;
}
