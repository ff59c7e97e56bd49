import { declaredReleaseTool } from "../helm/declared";
import type { ReleaseDelivery } from "../recipe";
import type { Tool } from "../tool";

/** Only an uninstall that the change brings counts. One that was there before has run already, or runs when someone asks. */
export function commandTool(delivery: ReleaseDelivery): Tool {
  const tool = declaredReleaseTool(delivery, "no command uninstalls the release");
  const { canBeUninstalled, uninstalledFirstAt } = delivery.release;
  return {
    ...tool,
    uninstallFor: (next) => (canBeUninstalled ? undefined : tool.uninstallFor?.(next)),
    sparesFromPruning: (object, next) =>
      next && "release" in next && next.release.switchedOffAt
        ? "no new command uninstalls the release"
        : tool.sparesFromPruning(object, next),
    reinstallFor: (next) => (!uninstalledFirstAt && "release" in next ? next.release.uninstalledFirstAt : undefined),
  };
}
