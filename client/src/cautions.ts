import { isDeepStrictEqual } from "node:util";
import { commands, window, workspace, type Disposable } from "vscode";
import {
  CodeAction,
  CodeActionRequest,
  RenameRequest,
  type CodeActionParams,
  type LanguageClient,
  type MessageSignature,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import type { FixData } from "../../server/src/lsp/protocol";
import { apply, filesOf, isSavedAtOnce, staysIn, textsIn } from "./edits";
import { inert } from "./text";

// VS Code would open an edit that needs confirmation in the Refactor Preview, with its reason in a tooltip and every
// change unticked, so that half of it can be applied. A dialog gives the reason first, and the edit stays whole.

const APPLY = "claimcheck.applyFix";

const MOST_FILES = 8;

const CARRY_OVER = "Apply and Carry the Data Over";

interface Answer {
  readonly edit: WorkspaceEdit;
  /** The button that was chosen. */
  readonly verb?: string;
}

export function registerCautions(client: LanguageClient): Disposable {
  return commands.registerCommand(APPLY, async (title: string, edit: WorkspaceEdit, data?: FixData) => {
    const [move] = data?.moves ?? [];
    const verbs = move ? [CARRY_OVER, "Apply"] : ["Apply"];
    const answer: Answer | undefined = edit.changeAnnotations ? await confirm(client, title, verbs, edit) : { edit };
    if (!answer) return;
    // The move's patch is for the files on disk.
    const carriesOver = answer.verb === CARRY_OVER;
    const isDone = await apply(client, answer.edit, { save: carriesOver || isSavedAtOnce(edit) });
    if (isDone && carriesOver) await commands.executeCommand("claimcheck.planMove", move);
  });
}

/** Works on the protocol's own form of an answer, since a converted edit hides its annotations. */
export async function withCautions<R>(
  client: LanguageClient,
  type: string | MessageSignature,
  params: unknown,
  answer: Promise<R>,
): Promise<R> {
  const method = typeof type === "string" ? type : type.method;
  const result = await answer;
  if (method === CodeActionRequest.method && Array.isArray(result))
    for (const action of result) if (CodeAction.is(action)) takeOver(action, params as CodeActionParams);
  const renaming = method === RenameRequest.method ? (result as WorkspaceEdit | null) : null;
  if (!renaming?.changeAnnotations) return result;
  // For no edit at all, VS Code would say "No result".
  return ((await confirm(client, "Apply this rename?", ["Rename"], renaming))?.edit ?? { changes: {} }) as R;
}

/** VS Code is left only a plain edit of the file at hand. An action's own command would run after its edit. */
function takeOver(action: CodeAction, { textDocument }: CodeActionParams): void {
  const { title, edit } = action;
  if (!edit || (!edit.changeAnnotations && staysIn(textDocument.uri, edit))) return;
  action.command = { title, command: APPLY, arguments: [title, edit, action.data] };
  delete action.edit;
}

function effectOf(client: LanguageClient, edit: WorkspaceEdit, verbs: readonly string[]): string {
  const uris = filesOf(client, edit);
  const files = uris.slice(0, MOST_FILES).map((uri) => workspace.asRelativePath(uri));
  const rest = uris.length > MOST_FILES ? [`${uris.length - MOST_FILES} more`] : [];
  const list = new Intl.ListFormat("en-GB").format([...files, ...rest]);
  if (isSavedAtOnce(edit)) return `The edit changes and saves ${list}.`;
  const them = uris.length > 1 ? "them" : "it";
  return `The edit changes ${list}.${verbs.includes(CARRY_OVER) ? ` Carrying the data over also saves ${them}.` : ""}`;
}

/** Nothing if the user cancels. */
async function confirm(
  client: LanguageClient,
  title: string,
  verbs: readonly string[],
  edit: WorkspaceEdit,
): Promise<Answer | undefined> {
  const { changeAnnotations = {}, documentChanges = [] } = edit;
  const cautions = Object.values(changeAnnotations).flatMap(({ label }) => (label === title ? [] : label));
  const detail = [...cautions, effectOf(client, edit, verbs)].join("\n\n");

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
