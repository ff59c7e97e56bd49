import { randomUUID } from "node:crypto";
import {
  commands,
  Disposable,
  languages,
  Uri,
  ViewColumn,
  window,
  type TextEditor,
  type Webview,
  type WebviewPanel,
} from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { MapParams } from "../../server/src/lsp/map-protocol";
import { cursorOf, DOCUMENTS, request } from "./language-client";
import { MAP_VIEW, type FromWebview, type ToWebview } from "./map-messages";
import { showSource } from "./show-source";

const DELAY_MS = 100;

/** The storage map's panel. It follows the cursor, and asks the server again whenever the analysis changes. */
export class MapPanel {
  private panel: WebviewPanel | undefined;
  private params: MapParams = {};
  private timer: NodeJS.Timeout | undefined;
  /** Where a click on the map put the cursor. The map does not follow, or it would shift under the pointer. */
  private opened: { uri: string; line: number } | undefined;

  constructor(
    private readonly client: LanguageClient,
    private readonly extensionUri: Uri,
  ) {}

  show(): void {
    this.opened = undefined;
    this.follow(window.activeTextEditor);
    if (this.panel) this.panel.reveal();
    else this.fill(window.createWebviewPanel(MAP_VIEW, "Storage Map", ViewColumn.Beside));
  }

  /** Takes the panel that VS Code kept through a reload. The page itself remembers its scope and filter. */
  restore(panel: WebviewPanel): void {
    // VS Code hands over a hidden panel only when it is shown, and another may have been opened by then.
    this.panel?.dispose();
    for (const editor of [...window.visibleTextEditors, window.activeTextEditor]) this.follow(editor);
    this.fill(panel);
  }

  private fill(panel: WebviewPanel): void {
    const assets = Uri.joinPath(this.extensionUri, "dist");
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.iconPath = Uri.joinPath(this.extensionUri, "client/media/icon.png");
    panel.webview.html = pageFor(panel.webview, assets);
    const listeners = Disposable.from(
      panel.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message)),
      window.onDidChangeActiveTextEditor((editor) => this.follow(editor)),
      window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.panel = undefined;
    });
    this.panel = panel;
  }

  refreshSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.refresh().catch((error: unknown) => this.client.error("The storage map could not be drawn.", error));
    }, DELAY_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private follow(editor: TextEditor | undefined): void {
    if (!editor || !languages.match(DOCUMENTS, editor.document)) return;
    const at = cursorOf(this.client, editor);
    // An editor that is being opened has its cursor on the first line for a moment.
    if (at.textDocument.uri === this.opened?.uri && [0, this.opened.line].includes(at.position.line)) return;
    this.opened = undefined;
    this.params = { ...this.params, at };
    if (this.params.scope !== "workspace" && !this.params.filter?.trim()) this.refreshSoon();
  }

  private async receive(message: FromWebview): Promise<void> {
    if (message.type === "query") {
      this.params = { ...this.params, scope: message.scope, filter: message.filter };
      this.refreshSoon();
      return;
    }
    if (message.type === "show-plan") return commands.executeCommand("claimcheck.showPlan");
    const { uri, range } = this.client.protocol2CodeConverter.asLocation(message.place);
    this.opened = { uri: uri.toString(), line: range.start.line };
    await showSource(uri, range);
  }

  private async refresh(): Promise<void> {
    if (!this.panel?.visible || !this.client.isRunning()) return;
    const { webview } = this.panel;
    const map: ToWebview = await request(this.client, "claimcheck/map", this.params);
    await webview.postMessage(map);
  }
}

/** It holds nothing from a manifest. The script adds that, as text. */
function pageFor(webview: Webview, assets: Uri): string {
  const asset = (name: string) => webview.asWebviewUri(Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
    <link rel="stylesheet" href="${asset("map.css")}">
    <title>Storage Map</title>
  </head>
  <body>
    <header>
      <select id="scope" aria-label="What to show">
        <option value="object">Current object</option>
        <option value="build">Its build or folder</option>
        <option value="workspace">Workspace</option>
      </select>
      <input id="filter" type="search" placeholder="Find a name, namespace, rule, action or &quot;no backup&quot;" aria-label="Filter">
    </header>
    <p id="note" role="status"></p>
    <main id="view"></main>
    <script nonce="${nonce}" src="${asset("map.js")}"></script>
  </body>
</html>`;
}
