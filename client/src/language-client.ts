import { commands, Uri, workspace, type Diagnostic, type ExtensionContext, type LogOutputChannel } from "vscode";
import { LanguageClient, RevealOutputChannelOn, TransportKind } from "vscode-languageclient/node";
import type { InitializationOptions } from "../../server/src/lsp/protocol";

export const DOCUMENTS = ["yaml", "helm", "json"].flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);

/** Failures go to the log and the status item, and never to a pop-up. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export function createClient(context: ExtensionContext, log: LogOutputChannel): LanguageClient {
  const server = {
    module: context.asAbsolutePath("dist/claimcheck.js"),
    args: ["lsp"],
    transport: TransportKind.stdio,
  };
  const client: LanguageClient = new QuietClient("claimcheck", "Claimcheck", server, {
    documentSelector: DOCUMENTS,
    outputChannel: log,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    initializationFailedHandler: () => false,
    initializationOptions: (): InitializationOptions => ({
      trusted: workspace.isTrusted,
      helmPath: workspace.getConfiguration("claimcheck").get<string>("helm.path") || undefined,
    }),
    middleware: {
      handleDiagnostics: (uri, diagnostics, next) => next(uri, diagnostics.map(linkToRenderedPage)),
      window: {
        // The server shows nothing but Markdown pages.
        async showDocument({ uri }) {
          await commands.executeCommand("markdown.showPreviewToSide", client.protocol2CodeConverter.asUri(uri));
          return { success: true };
        },
      },
    },
  });
  return client;
}

/** A link to the page's file would open its Markdown source. */
function linkToRenderedPage(diagnostic: Diagnostic): Diagnostic {
  const { code } = diagnostic;
  if (typeof code === "object") {
    code.target = Uri.from({ scheme: "command", path: "claimcheck.showRule", query: JSON.stringify([code.value]) });
  }
  return diagnostic;
}
