import { commands, Uri, window, workspace, type ExtensionContext } from "vscode";
import type { Location, Position } from "vscode-languageclient";
import type { MoveSubject, Notifications } from "../../server/src/lsp/protocol";
import { registerApprove } from "./approve";
import { registerCautions } from "./cautions";
import { reportCursor } from "./cursor";
import { registerFacts } from "./facts";
import { registerFetch } from "./fetch";
import { HeadFiles } from "./head-files";
import { createClient } from "./language-client";
import { MapPanel } from "./map-panel";
import { planMove } from "./plan-move";
import { PlanView } from "./plan-view";
import { StatusItem } from "./status-item";
import { showWalkthrough } from "./walkthrough";
import { registerWhy } from "./why";

/** Starts the server, and all that the user sees of it. */
export async function start(context: ExtensionContext): Promise<{ map: MapPanel }> {
  const log = window.createOutputChannel("Claimcheck", { log: true });
  const head = new HeadFiles();
  const client = createClient(context, log, head);
  const status = new StatusItem(client);
  const map = new MapPanel(client, context.extensionUri);
  const plan = new PlanView(client, head);
  const convert = client.protocol2CodeConverter;
  // A failure is in the log and on the status item already.
  const restart = () => (client.isRunning() ? client.restart() : client.start()).catch(() => undefined);

  context.subscriptions.push(
    client,
    status,
    map,
    plan,
    log,
    registerCautions(client),
    ...reportCursor(client),
    head.register(client),
    registerApprove(),
    registerFacts(),
    ...registerFetch(client),
    ...registerWhy(client),
    commands.registerCommand("claimcheck.restart", restart),
    commands.registerCommand("claimcheck.showLog", () => log.show()),
    commands.registerCommand("claimcheck.showSkipped", () => status.listSkipped()),
    commands.registerCommand("claimcheck.showManual", () =>
      commands.executeCommand("markdown.showPreview", Uri.joinPath(context.extensionUri, "docs/README.md")),
    ),
    commands.registerCommand("claimcheck.getStarted", () => showWalkthrough(context)),
    commands.registerCommand("claimcheck.showMap", () => map.show()),
    commands.registerCommand("claimcheck.planMove", (subject?: MoveSubject) => planMove(client, subject)),
    commands.registerCommand("claimcheck.showReferences", (uri: string, position: Position, places: Location[]) =>
      commands.executeCommand(
        "editor.action.showReferences",
        convert.asUri(uri),
        convert.asPosition(position),
        places.map((place) => convert.asLocation(place)),
      ),
    ),
    client.onNotification("claimcheck/status", (next: Notifications["claimcheck/status"]) => {
      status.show(next);
      void commands.executeCommand("setContext", "claimcheck.hasManifests", next.objects > 0);
      map.refreshSoon();
      void plan.refresh();
    }),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("claimcheck.helm.path") && restart()),
  );
  await restart();
  return { map };
}
