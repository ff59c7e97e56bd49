import { titleOf } from "../../storage/backups/protection";
import type { DroppedBackup } from "../backups";
import type { Comparison } from "../matching/comparison";
import { placeAt, type Gap } from "./gap";

/** The backups that were certain, and of which it is no longer known whether they go on. */
export function gapsInBackups(comparison: Comparison, dropped: readonly DroppedBackup[]): Gap[] {
  return dropped.flatMap(({ next, lost, unless, unread, within, at }): Gap | [] => {
    if (unless === undefined) return [];
    const uses = unread.flatMap(({ output }) => output.charts ?? []);
    const charts = uses.filter(({ from }) => from === "nowhere").map(({ request }) => request);
    return {
      ...placeAt(comparison, at.origin),
      cause: charts.length > 0 ? "chart-not-fetched" : "unmodelled-field",
      reason: `${titleOf(lost)} backed up claim "${next.name}". After this change, ${unless}`,
      remedy:
        charts.length > 0
          ? "Run `claimcheck fetch` with the same --since, and plan again."
          : "Check by hand that it is still backed up.",
      unit: comparison.units.after.find(({ id }) => id === within.site.scopes[0]),
      charts,
    };
  });
}
