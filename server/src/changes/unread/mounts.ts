import type { Comparison } from "../matching/comparison";
import { titleOfDisk } from "../mounts/disks";
import type { LostMount } from "../mounts/lost-mounts";
import { placeAt, type Gap } from "./gap";

/** A mount that is now left to a placeholder may lead anywhere. */
export function gapsInMounts(comparison: Comparison, losses: readonly LostMount[]): Gap[] {
  return losses
    .filter(({ finds }) => finds === "unknown")
    .map(({ workloads: { after }, path, old, cause }) => ({
      ...placeAt(comparison, cause.origin),
      cause: "unmodelled-field",
      reason: `${after.title} had ${titleOfDisk(old)} at ${path}, and what it gets there now is left to a placeholder`,
      remedy: "Write the value in the repository, or check that the placeholder gives the old one.",
      unit: comparison.units.after.find(({ id }) => id === after.site.scopes[0]),
    }));
}
