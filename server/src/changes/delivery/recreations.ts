import { toolOf } from "../../builds/deliveries";
import type { Comparison } from "../matching/comparison";
import { occasionOf } from "./owners";
import type { Removal } from "./removal";
import { hasSameObjects } from "../matching/units";
import type { Edit } from "./updates";

/** The ways in which applying an object deletes it. `edits` is all of the change's. */
export function recreationOf(comparison: Comparison, edit: Edit, edits: readonly Edit[]): Removal | undefined {
  const {
    before,
    after,
    refusals: [refusal],
    isForced,
  } = edit;
  const [tool, occasion] = [toolOf(after.unit.delivery), occasionOf(comparison, after.unit)];
  const atInstall =
    occasion === "install" && after.unit.build?.owner ? tool.updateAtInstall?.(after.object) : undefined;
  const update = atInstall ?? edit.update;
  const deleted = (cause: Removal["cause"], reason: string, at = update.at): Removal => ({
    outcome: "deleted",
    cause,
    reason,
    at,
  });

  if (isForced && refusal) {
    const reason = `The API server refuses the change, since ${refusal.why}, so force deletes ${before.object.title} and creates it again.`;
    return deleted("forced", reason, refusal.differences[0].after);
  }
  const findFailure = () => edits.find((one) => one.after.unit === after.unit && one.refusals.length > 0);
  if (update.mode === "recreate" && (atInstall || !hasSameObjects(before.unit, after.unit))) {
    const when = atInstall ? "when the new release is installed" : "at every update";
    const obstacle = update.isLast ? findFailure() : undefined;
    return {
      ...deleted("recreated", `This setting has it deleted and created again ${when}.`),
      waitsUntil:
        obstacle && !obstacle.isForced ? `the refused change to ${obstacle.after.object.title} is undone` : undefined,
    };
  }
  const remedy = tool.uninstallsOnFailure?.(occasion);
  const failure = remedy && findFailure();
  if (!failure || tool.sparesWithOwner((atInstall ? after : before).object)) return undefined;
  const reason = `The API server refuses the change to ${failure.after.object.title}, and ${tool.title} uninstalls after a failed ${occasion}.`;
  return deleted("uninstalled", reason, failure.refusals[0]?.differences[0].after ?? remedy);
}
