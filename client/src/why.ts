import { commands, Disposable, env, EventEmitter, Uri, window, workspace } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { WhyParams, WhyResult } from "../../server/src/lsp/why-protocol";
import { showRendered } from "./language-client";
import { showSource } from "./show-source";
import { inert } from "./text";

const PAGE = Uri.from({ scheme: "claimcheck-why", path: "/Why.md" });

/** The commands that explain an event or an error, on a page beside the line that caused it. */
export function registerWhy(client: LanguageClient): Disposable[] {
  const changed = new EventEmitter<Uri>();
  let page = "";

  async function explain(sources: Record<string, string | undefined>): Promise<void> {
    const texts = Object.entries(sources).flatMap(([source, text]) => (text?.trim() ? { source, text } : []));
    if (texts.length === 0) return void window.showInformationMessage("Select or copy an event or an error first.");
    const { markdown, places } = await client.sendRequest<WhyResult>("claimcheck/why", { texts } satisfies WhyParams);
    page = markdown;
    changed.fire(PAGE);
    if (places[0]) await open(client, places[0]);
    await showRendered(PAGE.toString());
    if (places.length > 1) await offer(client, places);
  }

  return [
    Disposable.from(changed),
    workspace.registerTextDocumentContentProvider(PAGE.scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: () => page,
    }),
    commands.registerCommand("claimcheck.why", async () => {
      const editor = window.activeTextEditor;
      const selection = editor?.document.getText(editor.selection);
      await explain({ selection, clipboard: await env.clipboard.readText() });
    }),
    // Apart from the other, since VS Code complains when it is asked for a terminal's selection and there is none.
    commands.registerCommand("claimcheck.whyInTerminal", async () =>
      explain({ "terminal's selection": await terminalSelection() }),
    ),
  ];
}

/** An extension can read it only by way of the clipboard, whose text is put back. */
async function terminalSelection(): Promise<string | undefined> {
  if (!window.activeTerminal) return undefined;
  const saved = await env.clipboard.readText();
  await env.clipboard.writeText("");
  try {
    await commands.executeCommand("workbench.action.terminal.copySelection");
    return await env.clipboard.readText();
  } finally {
    await env.clipboard.writeText(saved);
  }
}

async function open(client: LanguageClient, { location }: WhyResult["places"][number]): Promise<void> {
  const { uri, range } = client.protocol2CodeConverter.asLocation(location);
  await showSource(uri, range);
}

async function offer(client: LanguageClient, places: WhyResult["places"]): Promise<void> {
  const items = places.map((place) => ({ label: inert(place.label), description: place.heading, place }));
  const choice = await window.showQuickPick(items, { placeHolder: "Open which cause?", ignoreFocusOut: true });
  if (choice) await open(client, choice.place);
}
