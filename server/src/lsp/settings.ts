import { DidChangeConfigurationNotification } from "vscode-languageserver";
import type { Session } from "./session";

type Feature = "codeLens" | "inlayHints";

/** Whether the user has left a feature on. */
export async function isEnabled({ connection, capabilities }: Session, feature: Feature): Promise<boolean> {
  if (!capabilities.workspace?.configuration) return true;
  return (await connection.workspace.getConfiguration(`claimcheck.${feature}.enabled`)) !== false;
}

export function watchSettings(session: Session, onChange: () => void): void {
  const { connection, capabilities } = session;
  connection.onDidChangeConfiguration(onChange);
  if (capabilities.workspace?.didChangeConfiguration?.dynamicRegistration) {
    session.inBackground(
      connection.client.register(DidChangeConfigurationNotification.type, { section: "claimcheck" }),
    );
  }
}
