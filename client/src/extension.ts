import { commands, Disposable, window, type ExtensionContext } from "vscode";
import { contributes } from "../../package.json";
import { watchForManifests } from "./manifests";
import { MAP_VIEW } from "./map-messages";
import type { MapPanel } from "./map-panel";
import { registerWalkthrough } from "./walkthrough";

/** Runs in every window, so it starts nothing until there is a manifest, or the user gives one of our commands. */
export function activate(context: ExtensionContext): void {
  let started: Promise<{ map: MapPanel }> | undefined;
  const start = () =>
    (started ??= import("./start").then((module) => {
      waiting.dispose();
      return module.start(context);
    }));
  const waiting = Disposable.from(
    watchForManifests(() => void start()),
    ...contributes.commands.map(({ command }) =>
      commands.registerCommand(command, async (...args: unknown[]) => {
        await start();
        return commands.executeCommand(command, ...args);
      }),
    ),
  );
  context.subscriptions.push(
    waiting,
    window.registerWebviewPanelSerializer(MAP_VIEW, {
      deserializeWebviewPanel: async (panel) => (await start()).map.restore(panel),
    }),
    ...registerWalkthrough(context, start),
  );
}
