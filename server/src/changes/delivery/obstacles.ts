import type { KubeObject } from "../../kubernetes/object";
import { isWithin } from "../../files/paths";
import type { Comparison } from "../matching/comparison";
import type { Unit } from "../matching/units";
import { editOf } from "./updates";
import { toolOf } from "../../builds/sources";

/**
 * What must happen before a unit is pruned, as a clause. The deletions are still planned, since the next plan starts from this
 * revision. `changesHands` tells the objects that their old owner deletes, so that no update of them is refused.
 */
export function obstacleToPruning(
  comparison: Comparison,
  unit: Unit,
  changesHands: (object: KubeObject) => boolean,
): string | undefined {
  const partner = comparison.units.partners.get(unit);
  const tool = toolOf((partner ?? unit).delivery);
  const { folder } = unit.site;
  const isPlain = !unit.build;
  // Plain files are taken to be applied by the folder.
  const isAlongside = (other: Unit) =>
    other === partner ||
    (isPlain && !other.build && (isWithin(other.site.folder, folder) || isWithin(folder, other.site.folder)));
  const stops = !tool.prunesAfterFailure && tool.remedyFor?.("upgrade")?.action !== "uninstall";
  const refused = (stops ? comparison.pairs : []).find((pair) => {
    // A unit with no partner has moved, and what was applied with it still is.
    const isTogether =
      isAlongside(pair.after.unit) || (!partner && (pair.before.unit === unit || isAlongside(pair.before.unit)));
    const edit = isTogether ? editOf(comparison, pair) : undefined;
    return edit?.refusals.length && !edit.isForced && !changesHands(pair.before.object);
  });
  const ofEmptiness = partner?.build?.output.resources.length === 0 ? tool.refusesToEmpty : undefined;
  return refused ? `the refused change to ${refused.after.object.title} is undone` : (tool.pausedUntil ?? ofEmptiness);
}
