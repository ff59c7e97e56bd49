import { CodeActionKind, Disposable, EventEmitter, languages, workspace, type Diagnostic, type Uri } from "vscode";
import { CodeActionRequest, type LanguageClient } from "vscode-languageclient/node";
import type { DiagnosticData } from "../../server/src/lsp/protocol";

const SCHEME = "claimcheck-head";

const inHead = (uri: Uri): Uri => uri.with({ scheme: SCHEME, path: uri.path.replace(/(\.\w+)?$/, " (HEAD)$1") });

/** Files as HEAD has them, read-only. The problems of a deleted file are shown there, since it cannot be opened. */
export class HeadFiles {
  private readonly changed = new EventEmitter<Uri>();
  /** By the URI of their editor. They are never dropped, so that an open editor does not go blank. */
  private readonly files = new Map<string, { readonly original: Uri; readonly text: string }>();

  register(client: LanguageClient): Disposable {
    return Disposable.from(
      this.changed,
      workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.files.get(uri.toString())?.text,
      }),
      languages.registerCodeActionsProvider(
        { scheme: SCHEME },
        {
          provideCodeActions: async ({ uri }, range, { diagnostics }, token) => {
            const file = this.files.get(uri.toString());
            if (!file || diagnostics.length === 0) return [];
            const convert = client.code2ProtocolConverter;
            const params = {
              textDocument: { uri: convert.asUri(file.original) },
              range: convert.asRange(range),
              context: { diagnostics: [], only: [CodeActionKind.QuickFix.value] },
            };
            const actions = await client.sendRequest(CodeActionRequest.type, params, token);
            return client.protocol2CodeConverter.asCodeActionResult(actions ?? [], token);
          },
        },
        { providedCodeActionKinds: [CodeActionKind.QuickFix] },
      ),
    );
  }

  /** Gives the URI at which the text can be opened. */
  add(original: Uri, text: string): Uri {
    const uri = inHead(original);
    const isNew = this.files.get(uri.toString())?.text !== text;
    this.files.set(uri.toString(), { original, text });
    if (isNew) this.changed.fire(uri);
    return uri;
  }

  /** Hands on a file's diagnostics, each under the URI of the text that it is about. */
  route(uri: Uri, diagnostics: readonly Diagnostic[], next: (uri: Uri, diagnostics: Diagnostic[]) => void): void {
    const textOf = (diagnostic: Diagnostic) => (diagnostic as { data?: DiagnosticData }).data?.pastText;
    const past = diagnostics.filter((one) => textOf(one) !== undefined);
    if (past[0]) this.add(uri, textOf(past[0]) ?? "");
    if (this.files.has(inHead(uri).toString())) next(inHead(uri), past);
    next(
      uri,
      diagnostics.filter((one) => !past.includes(one)),
    );
  }
}
