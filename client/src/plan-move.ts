import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Uri, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { MoveParams } from "../../server/src/lsp/protocol";
import { cursorOf, request, showRendered } from "./language-client";
import { inert } from "./text";

export type MoveSubject = Pick<MoveParams, "claim" | "at">;

const title = "Plan a move";

const DESTINATIONS = [
  { to: "namespace", label: "To another namespace", detail: "The claim is re-created there, on the same volume." },
  {
    to: "node",
    label: "To another node",
    detail: "For a pinned volume whose node was renamed, or whose data was copied.",
  },
] as const;

/** Asks what the command line takes as arguments, has the server write the plan, and shows it. */
export async function planMove(client: LanguageClient, given?: MoveSubject): Promise<void> {
  const subject = given ?? (await askForClaim(client));
  if (!subject) return;
  const choice = await window.showQuickPick(DESTINATIONS, { title, placeHolder: `Where is ${subject.claim} going?` });
  const name = choice && (await ask(`The name of the ${choice.to}`));
  if (!choice || !name) return;
  const target = choice.to === "node" ? { kind: choice.to, node: name } : { kind: choice.to, namespace: name };

  const source = subject.at && workspace.getWorkspaceFolder(Uri.parse(subject.at.textDocument.uri));
  const home = (source ?? workspace.workspaceFolders?.[0])?.uri.fsPath ?? homedir();
  const suggestion = join(home, `move-${subject.claim.replace(/[^\w-]/g, "-")}`);
  const folder = await ask("The folder for README.md and move.sh. No cluster is touched", suggestion);
  if (!folder) return;
  const params = { ...subject, target, folder: Uri.file(resolve(home, folder)).toString() };
  const result = await request(client, "claimcheck/writeMovePlan", params);
  if ("readme" in result) await showRendered(result.readme);
  else void window.showErrorMessage(`Cannot plan the move: ${inert(result.refusal)}.`);
}

async function askForClaim(client: LanguageClient): Promise<MoveSubject | undefined> {
  const at = window.activeTextEditor && cursorOf(client, window.activeTextEditor);
  const claims = at ? await request(client, "claimcheck/movableClaims", at) : [];
  const claim = await ask("The claim, as NAME or NAMESPACE/NAME", claims[0]);
  return claim ? { claim, at } : undefined;
}

async function ask(prompt: string, value?: string): Promise<string | undefined> {
  return (await window.showInputBox({ title, prompt, value, ignoreFocusOut: true }))?.trim();
}
