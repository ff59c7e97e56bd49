import {
  createConnection,
  TextDocumentSyncKind,
  type CancellationToken,
  type InitializeParams,
  type MessageReader,
} from "vscode-languageserver/node";
import { version } from "../../../package.json";
import { Service } from "../service/service";
import { Checkouts } from "../host/checkouts";
import { disk } from "../host/disk";
import { cacheFolder } from "../host/cache";
import { HelmProcess } from "../host/helm";
import { fromNative } from "../host/paths";
import { CODE_ACTION_KINDS, codeActions } from "./code-actions";
import { COMMANDS, executeCommand } from "./commands";
import { fetchForEditor, watchCache } from "./fetch";
import {
  codeLenses,
  completion,
  definition,
  hover,
  inlayHints,
  references,
  refreshAnnotations,
  workspaceSymbols,
} from "./language";
import { storageMap } from "./map";
import { movableClaims, writeMovePlan } from "./move";
import { planAgainstHead } from "./plan-view";
import type { CursorParams, InitializationOptions, Requests } from "./protocol";
import { prepareRename, renameSymbol } from "./rename";
import { Session } from "./session";
import { watchSettings } from "./settings";
import { rootsOf, watchWorkspace } from "./watching";
import { explainEvidence } from "./why";
import type { WhyParams } from "./why-protocol";
import { RedactingWriter } from "./writer";

/** Runs the language server over standard input and output. */
export function serve(): void {
  // The library takes a stream beside a writer, though its types do not, and only with one does it exit when the editor has gone.
  const input = process.stdin as unknown as MessageReader;
  const connection = createConnection(input, new RedactingWriter(process.stdout));

  connection.onInitialize((params) => {
    const {
      trusted = true,
      helmPath,
      commands = [],
      showsCautions = false,
    } = (params.initializationOptions ?? {}) as InitializationOptions;
    const folders = foldersOf(params);
    const roots = rootsOf(folders);
    const helmCommand = trusted ? helmPath || "helm" : undefined;
    const helm = helmCommand === undefined ? undefined : new HelmProcess(helmCommand, cacheFolder());
    const cache = fromNative(cacheFolder());
    const checkouts = new Checkouts({ cache, mayRunGit: trusted });
    const session = new Session(
      connection,
      new Service(disk, { roots, home: roots[0] ?? "/", helm, cache, checkouts }),
      checkouts,
      params.capabilities,
      commands,
    );

    connection.onShutdown(() => session.service.renders.stop());
    connection.onInitialized(() => {
      watchWorkspace(session, folders, trusted);
      if (trusted) watchCache(session, cache);
      watchSettings(session, () => refreshAnnotations(session));
      session.onSettled(() => refreshAnnotations(session));
      session.wake();
    });
    answerRequests(session, helmCommand, showsCautions);

    return {
      serverInfo: { name: "Claimcheck", version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, willSave: true, save: true },
        codeActionProvider: session.supports.actionLiterals ? { codeActionKinds: CODE_ACTION_KINDS } : true,
        definitionProvider: true,
        referencesProvider: true,
        workspaceSymbolProvider: true,
        hoverProvider: true,
        completionProvider: {},
        renameProvider: session.supports.prepareRename ? { prepareProvider: true } : true,
        codeLensProvider: {},
        inlayHintProvider: true,
        executeCommandProvider: { commands: COMMANDS },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
      },
    };
  });
  connection.listen();
}

function answerRequests(session: Session, helmCommand: string | undefined, showsCautions: boolean): void {
  const { connection } = session;
  const onOwnRequest = <M extends keyof Requests>(
    method: M,
    answer: (
      session: Session,
      params: Requests[M]["params"],
      token: CancellationToken,
    ) => Requests[M]["result"] | Promise<Requests[M]["result"]>,
  ) =>
    connection.onRequest(method, (params: Requests[M]["params"], token: CancellationToken): unknown =>
      answer(session, params, token),
    );

  connection.onCodeAction((params, token) => codeActions(session, params, token));
  connection.onDefinition((params) => definition(session, params));
  connection.onReferences((params) => references(session, params));
  connection.onWorkspaceSymbol(({ query }) => workspaceSymbols(session, query));
  connection.onHover((params) => hover(session, params));
  connection.onCompletion((params) => completion(session, params));
  connection.onPrepareRename((params) => prepareRename(session, params));
  connection.onRenameRequest((params) => renameSymbol(session, params, showsCautions));
  connection.onCodeLens(({ textDocument }) => codeLenses(session, textDocument));
  connection.languages.inlayHint.on((params) => inlayHints(session, params));
  connection.onExecuteCommand((params) => executeCommand(session, params));
  connection.onNotification("claimcheck/cursor", (params: CursorParams) => session.typing.moveCursor(params));
  onOwnRequest("claimcheck/fetch", (_, params, token) => fetchForEditor(session, helmCommand, params, token));
  onOwnRequest("claimcheck/plan", planAgainstHead);
  onOwnRequest("claimcheck/map", storageMap);
  onOwnRequest("claimcheck/movableClaims", movableClaims);
  onOwnRequest("claimcheck/writeMovePlan", writeMovePlan);
  connection.onRequest("claimcheck/why", (params: WhyParams) => explainEvidence(session, params));
}

function foldersOf(params: InitializeParams): readonly { uri: string }[] {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- some editors still send only this
  return params.workspaceFolders ?? (params.rootUri ? [{ uri: params.rootUri }] : []);
}
