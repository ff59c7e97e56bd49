import {
  commands,
  Uri,
  workspace,
  type TextEditor,
  type Diagnostic,
  type ExtensionContext,
  type LogOutputChannel,
} from "vscode";
import {
  LanguageClient,
  RevealOutputChannelOn,
  TransportKind,
  type TextDocumentPositionParams,
} from "vscode-languageclient/node";
import type { InitializationOptions, Requests } from "../../server/src/lsp/protocol";
import { withCautions } from "./cautions";
import type { HeadFiles } from "./head-files";

export const DOCUMENTS = [
  ...["yaml", "helm", "json", "shellscript", "markdown"].map((language) => ({ language, scheme: "file" })),
  ...["yaml", "helm", "json", "shellscript"].map((language) => ({ language, scheme: "untitled" })),
  // VS Code has no language of its own for these.
  { pattern: "**/*.{tf,tofu,tfvars,tftpl,gotmpl}", scheme: "file" },
];

/** Failures go to the log and the status item, and never to a pop-up. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export function createClient(context: ExtensionContext, log: LogOutputChannel, head: HeadFiles): LanguageClient {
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
      commands: [
        "claimcheck.showReferences",
        "claimcheck.planMove",
        "claimcheck.askDefaultClass",
        "claimcheck.approve",
      ],
      showsCautions: true,
      trusted: workspace.isTrusted,
      helmPath: workspace.getConfiguration("claimcheck").get<string>("helm.path") || undefined,
    }),
    middleware: {
      sendRequest: (type, params, token, next) => withCautions(client, type, params, next(type, params, token)),
      handleDiagnostics: (uri, diagnostics, next) => head.route(uri, diagnostics.map(linkToRenderedPage), next),
      window: {
        // The server shows nothing but Markdown pages.
        async showDocument({ uri }) {
          await showRendered(uri);
          return { success: true };
        },
      },
    },
  });
  return client;
}

export const showRendered = (uri: string): Thenable<unknown> =>
  commands.executeCommand("markdown.showPreviewToSide", Uri.parse(uri));

export function request<M extends keyof Requests>(
  client: LanguageClient,
  method: M,
  params: Requests[M]["params"],
): Promise<Requests[M]["result"]> {
  return client.sendRequest(method, params);
}

export function cursorOf(client: LanguageClient, { document, selection }: TextEditor): TextDocumentPositionParams {
  return client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
}

/** A link to the page's file would open its Markdown source. */
function linkToRenderedPage(diagnostic: Diagnostic): Diagnostic {
  const { code } = diagnostic;
  if (typeof code === "object") {
    code.target = Uri.from({ scheme: "command", path: "claimcheck.showRule", query: JSON.stringify([code.value]) });
  }
  return diagnostic;
}
