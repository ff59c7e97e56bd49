import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { QuickPickItemKind, Uri, window, workspace, type QuickPickItem } from "vscode";
import type { LanguageClient, WorkspaceEdit } from "vscode-languageclient/node";
import type { MovableClaim, MoveParams, MoveSubject } from "../../server/src/lsp/protocol";
import { apply, textsIn } from "./edits";
import { cursorOf, request, showRendered } from "./language-client";
import { inert } from "./text";

type Subject = MoveSubject & Partial<Pick<MovableClaim, "source" | "size">>;

const TITLE = "Plan a move";

const DESTINATIONS = [
  { to: "name", label: "To another name", detail: "The same volume is bound to a claim of that name." },
  { to: "size", label: "To a larger size", detail: "A StatefulSet's claims grow in place, and its pods keep running." },
  { to: "namespace", label: "To another namespace", detail: "The claim is re-created there, on the same volume." },
  {
    to: "class",
    label: "To another class, or a smaller size",
    detail: "The files are copied to a new volume, and the old one is kept.",
  },
  {
    to: "node",
    label: "To another node",
    detail: "For a pinned volume whose node was renamed, or whose data was copied.",
  },
] as const;

/** Asks what the command line takes as arguments, has the server write the plan, and shows it. */
export async function planMove(client: LanguageClient, given?: MoveSubject): Promise<void> {
  const targeted = given?.target ? given : await askForMove(client, given);
  const named = targeted && (await askForLiveNames(client, targeted));
  if (named) await writeAndShow(client, named, given?.target !== undefined);
}

async function askForMove(client: LanguageClient, given: MoveSubject | undefined): Promise<MoveParams | undefined> {
  const subject = await askForClaim(client, given);
  const { refusal } = subject ? await request(client, "claimcheck/writeMovePlan", { ...subject, dryRun: true }) : {};
  if (refusal === undefined) return subject && askForTarget(client, subject);
  void window.showWarningMessage(sentenceOf(refusal));
  return undefined;
}

const sentenceOf = (refusal: string) =>
  `${inert(refusal.replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1)))}.`;

/** A code action names the claim, but several overlays may each have one of that name. */
async function askForClaim(client: LanguageClient, given: MoveSubject | undefined): Promise<Subject | undefined> {
  const at = given ? given.at : window.activeTextEditor && cursorOf(client, window.activeTextEditor);
  const all = await request(client, "claimcheck/movableClaims", at ?? {});
  const claims = given ? all.filter(({ claim, isNear }) => isNear && claim === given.claim) : all;
  if (given && claims.length < 2) return { ...given, ...claims[0] };

  const items: (QuickPickItem & { subject?: MovableClaim })[] = claims.flatMap((subject, index) => [
    ...(!subject.isNear && claims[index - 1]?.isNear
      ? [{ label: "elsewhere", kind: QuickPickItemKind.Separator }]
      : []),
    { label: inert(subject.claim), description: inert(subject.label), subject },
  ]);
  const other = { label: "Another claim…", description: "such as a StatefulSet's second", alwaysShow: true };
  const choice = await window.showQuickPick<(typeof items)[number]>(given ? items : [...items, other], {
    title: TITLE,
    placeHolder: "Which claim?",
    matchOnDescription: true,
    ignoreFocusOut: true,
  });
  if (!choice) return undefined;
  if (choice.subject) return { ...choice.subject, at };
  return ask(client, { prompt: "The claim, as NAME or NAMESPACE/NAME" }, (claim) => ({ claim, at }));
}

async function askForTarget(client: LanguageClient, subject: Subject): Promise<MoveParams | undefined> {
  const { claim, source, at, size } = subject;
  const placeHolder = `Where is ${claim} going?`;
  const choice = await window.showQuickPick(DESTINATIONS, { title: TITLE, placeHolder, ignoreFocusOut: true });
  if (!choice) return undefined;
  const to = (target: MoveParams["target"]) => ({ claim, source, at, target });
  if (choice.to === "size") return ask(client, { prompt: "The new size", value: size }, (text) => to({ size: text }));
  if (choice.to === "name") return ask(client, { prompt: "The claim's new name" }, (name) => to({ name }));
  const prompt = `The name of the ${choice.to}`;
  if (choice.to === "namespace") return ask(client, { prompt }, (namespace) => to({ namespace }));
  if (choice.to === "node") return ask(client, { prompt }, (node) => to({ node }));

  const classPrompt = `${prompt}. To shrink only, give the present one`;
  const { target } = (await ask(client, { prompt: classPrompt }, (className) => to({ className }))) ?? {};
  if (!target) return undefined;
  const sizePrompt = {
    prompt: "The size of the new volume. Leave it empty to keep the size",
    value: size,
    isOptional: true,
  };
  return ask(client, sizePrompt, (text) => to({ ...target, size: text || undefined }));
}

async function askForLiveNames(client: LanguageClient, params: MoveParams): Promise<MoveParams | undefined> {
  const { refusal, standIns: [standIn] = [] } = await request(client, "claimcheck/writeMovePlan", {
    ...params,
    dryRun: true,
  });
  if (standIn === undefined) {
    if (refusal !== undefined) void window.showWarningMessage(sentenceOf(refusal));
    return refusal === undefined ? params : undefined;
  }
  const prompt = `The chart names a claim after its release. What is ${inert(standIn)} called in the cluster?`;
  const named = await ask(client, { prompt, value: standIn }, (name) => ({
    ...params,
    liveNames: { ...params.liveNames, [standIn]: name },
  }));
  return named && askForLiveNames(client, named);
}

/** With `isFilledIn`, the folder is asked for only if the usual one will not do. */
async function writeAndShow(client: LanguageClient, params: MoveParams, isFilledIn: boolean): Promise<void> {
  const { root } = await request(client, "claimcheck/writeMovePlan", { ...params, dryRun: true });
  const home = root === undefined ? (workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir()) : Uri.parse(root).fsPath;
  const inFolder = (path: string) => ({ ...params, folder: Uri.file(resolve(home, path)).toString() });
  const value = freeName(home, `move-${params.claim.replace(/[^\w-]/g, "-")}`);
  const prompt = "The folder for the guide, the script and the patch. No cluster is touched";
  let answer = isFilledIn ? inFolder(value) : await ask(client, { prompt, value }, inFolder);
  // Only the write itself shows that a folder cannot be made, and the other answers must outlast that.
  while (answer) {
    const { readme, script, edit, refusal = "" } = await request(client, "claimcheck/writeMovePlan", answer);
    if (readme !== undefined && script !== undefined) {
      await window.showTextDocument(Uri.parse(script), { preview: false });
      await showRendered(readme);
      if (edit) void offerEdits(client, edit);
      return;
    }
    answer = await ask(
      client,
      { prompt: `${inert(refusal)}. Give another folder`, value: Uri.parse(answer.folder).fsPath },
      inFolder,
    );
  }
}

async function offerEdits(client: LanguageClient, edit: WorkspaceEdit): Promise<void> {
  const before = await textsIn(client, edit);
  const message =
    "The guide has you apply edits.patch, which holds the manifest edits and the approval. Merge them only after the script has run.";
  if (!(await window.showInformationMessage(message, "Apply and Save the Edits"))) return;
  if (isDeepStrictEqual(before, await textsIn(client, edit))) await apply(client, edit, { save: true });
  else
    void window.showWarningMessage(
      "Nothing was changed, because the files changed meanwhile. Use git apply, or plan the move again.",
    );
}

function freeName(home: string, stem: string, count = 1): string {
  const name = count === 1 ? stem : `${stem}-${count}`;
  return existsSync(join(home, name)) ? freeName(home, stem, count + 1) : name;
}

interface Question {
  readonly prompt: string;
  readonly value?: string;
  readonly isOptional?: boolean;
}

/** The box stays open, with the server's reason, until the answer is one that it can plan with. */
async function ask<T extends MoveParams>(
  client: LanguageClient,
  { prompt, value, isOptional }: Question,
  paramsFor: (answer: string) => T,
): Promise<T | undefined> {
  const validateInput = async (text: string) => {
    if (text.trim() === "" && !isOptional) return prompt;
    const params = { ...paramsFor(text.trim()), dryRun: true };
    const { refusal, standIns } = await request(client, "claimcheck/writeMovePlan", params);
    // Real names that are still missing have questions of their own.
    if (refusal === undefined || standIns?.every((standIn) => params.liveNames?.[standIn] === undefined))
      return undefined;
    return sentenceOf(refusal);
  };
  const answer = await window.showInputBox({ title: TITLE, prompt, value, ignoreFocusOut: true, validateInput });
  return answer === undefined ? undefined : paramsFor(answer.trim());
}
