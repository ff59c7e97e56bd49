import { randomUUID } from "node:crypto";
import {
  CodeAction,
  CodeActionKind,
  commands,
  env,
  languages,
  ProgressLocation,
  Uri,
  window,
  workspace,
  type CancellationToken,
  type Command,
  type Diagnostic,
  type Disposable,
  type Progress,
} from "vscode";
import { ProgressType, type LanguageClient } from "vscode-languageclient/node";
import type { FetchParams, FetchProgress, FetchResult } from "../../server/src/lsp/protocol";
import { DOCUMENTS } from "./language-client";
import { inert } from "./text";

const FETCH: Command = { title: "Fetch charts", command: "claimcheck.fetch" };
const TRUST: Command = { title: "Manage workspace trust", command: "workbench.trust.manage" };
const SHOW_LOG: Command = { title: "Show log", command: "claimcheck.showLog" };
const GET_HELM: readonly Command[] = [
  {
    title: "Set the path to helm",
    // The setting belongs to the machine that runs helm, and a remote window hides it from the user's own settings.
    command: env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openSettings",
    arguments: [{ query: "claimcheck.helm.path" }],
  },
  {
    title: "Open helm's installation page",
    command: "vscode.open",
    arguments: [Uri.parse("https://helm.sh/docs/intro/install/")],
  },
  { title: "Look for helm again", command: "claimcheck.restart" },
];

/** The command that fetches charts, and the quick fixes of a release that was not read. */
export function registerFetch(client: LanguageClient): Disposable[] {
  let running: Promise<void> | undefined;
  return [
    commands.registerCommand(
      FETCH.command,
      () => (running ??= fetchCharts(client).finally(() => (running = undefined))),
    ),
    languages.registerCodeActionsProvider(
      DOCUMENTS,
      { provideCodeActions: (_document, _range, { diagnostics }) => quickFixes(diagnostics) },
      { providedCodeActionKinds: [CodeActionKind.QuickFix] },
    ),
  ];
}

function quickFixes(diagnostics: readonly Diagnostic[]): CodeAction[] {
  const cures = new Set(diagnostics.flatMap(curesOf));
  return Array.from(cures, (command) =>
    Object.assign(new CodeAction(command.title, CodeActionKind.QuickFix), {
      command,
      diagnostics: diagnostics.filter((diagnostic) => curesOf(diagnostic).includes(command)),
    }),
  );
}

function curesOf({ source, code }: Diagnostic): readonly Command[] {
  if (source !== "claimcheck" || (code !== "chart-not-fetched" && code !== "helm-unavailable")) return [];
  if (!workspace.isTrusted) return [TRUST];
  return code === "chart-not-fetched" ? [FETCH] : GET_HELM;
}

async function fetchCharts(client: LanguageClient): Promise<void> {
  const options = { location: ProgressLocation.Notification, title: "Fetching charts", cancellable: true };
  const result = await window.withProgress(options, (progress, token) => download(client, progress, token));
  if (!result) return;
  const { summary, refusal, failures } = result;
  if (refusal) void warn(summary, refusal === "untrusted" ? [TRUST] : GET_HELM.slice(0, 2));
  else if (failures[0] === undefined) void window.showInformationMessage(summary);
  else
    void warn(
      `${summary} Cannot fetch ${failures[0]}${failures.length > 1 ? `. The log has the other ${failures.length - 1}` : ""}.`,
      [SHOW_LOG],
    );
}

/** Nothing if the user cancels. */
async function download(
  client: LanguageClient,
  progress: Progress<{ message: string }>,
  token: CancellationToken,
): Promise<FetchResult | undefined> {
  const progressToken = randomUUID();
  const listening = client.onProgress(new ProgressType<FetchProgress>(), progressToken, ({ done, total }) =>
    progress.report({ message: `${done} of ${total}` }),
  );
  try {
    const result = await client.sendRequest<FetchResult>(
      "claimcheck/fetch",
      { progressToken } satisfies FetchParams,
      token,
    );
    return token.isCancellationRequested ? undefined : result;
  } finally {
    listening.dispose();
  }
}

async function warn(message: string, offers: readonly Command[]): Promise<void> {
  const choice = await window.showWarningMessage(inert(message), ...offers);
  if (choice) await commands.executeCommand(choice.command, ...((choice.arguments ?? []) as unknown[]));
}
