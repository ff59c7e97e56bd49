import { commands, window, workspace, type ExtensionContext } from "vscode";
import type { Notifications } from "../../server/src/lsp/protocol";
import { createClient } from "./language-client";
import { StatusItem } from "./status-item";

export async function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("Claimcheck", { log: true });
  const client = createClient(context, log);
  const status = new StatusItem(client);
  // A failure is in the log and on the status item already.
  const restart = () => (client.isRunning() ? client.restart() : client.start()).catch(() => undefined);

  context.subscriptions.push(
    client,
    status,
    log,
    commands.registerCommand("claimcheck.restart", restart),
    commands.registerCommand("claimcheck.showLog", () => log.show()),
    commands.registerCommand("claimcheck.showSkipped", () => status.listSkipped()),
    client.onNotification("claimcheck/status", (next: Notifications["claimcheck/status"]) => status.show(next)),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("claimcheck.helm.path") && restart()),
  );
  await restart();
}
