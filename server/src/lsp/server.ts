import { createConnection, TextDocumentSyncKind, type InitializeParams } from "vscode-languageserver/node";
import { version } from "../../../package.json";
import { RULE_IDS } from "../rules/registry";
import { Service } from "../service/service";
import { disk } from "../host/disk";
import { helmAt } from "../host/helm";
import { CODE_ACTION_KINDS, codeActions, SHOW_RULE } from "./code-actions";
import { rulePageUri } from "./diagnostics";
import type { InitializationOptions } from "./protocol";
import { Session } from "./session";
import { rootsOf, watchWorkspace } from "./watching";

/** Runs the language server over standard input and output. */
export function serve(): void {
  const connection = createConnection(process.stdin, process.stdout);

  connection.onInitialize((params) => {
    const { trusted = true, helmPath } = (params.initializationOptions ?? {}) as InitializationOptions;
    const folders = foldersOf(params);
    const roots = rootsOf(folders);
    const helm = trusted ? helmAt(helmPath || "helm") : undefined;
    const session = new Session(
      connection,
      new Service(disk, { roots, home: roots[0] ?? "/", helm }),
      params.capabilities,
    );

    connection.onInitialized(() => {
      watchWorkspace(session, folders, trusted);
      session.wake();
    });
    connection.onCodeAction((request, token) => codeActions(session, request, token));
    connection.onExecuteCommand(async ({ arguments: args }) => {
      const rule = RULE_IDS.find((id) => id === args?.[0]);
      if (rule) await connection.window.showDocument({ uri: rulePageUri(rule), takeFocus: true });
    });

    return {
      serverInfo: { name: "Claimcheck", version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
        codeActionProvider: { codeActionKinds: CODE_ACTION_KINDS },
        executeCommandProvider: { commands: [SHOW_RULE] },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
      },
    };
  });
  connection.listen();
}

function foldersOf(params: InitializeParams): readonly { uri: string }[] {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- some editors still send only this
  return params.workspaceFolders ?? (params.rootUri ? [{ uri: params.rootUri }] : []);
}
