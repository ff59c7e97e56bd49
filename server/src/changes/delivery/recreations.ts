import { isSameOwner } from "../../builds/owners";
import { toolOf } from "../../builds/sources";
import type { Comparison } from "../matching/comparison";
import { hasSameObjects } from "../matching/units";
import { occasionOf } from "./owners";
import type { Removal } from "./removal";
import type { Edit } from "./updates";

/** The ways in which applying an object deletes it. `edits` holds at least those of its unit. */
export function recreationOf(comparison: Comparison, edit: Edit, edits: readonly Edit[]): Removal | undefined {
  const {
    before,
    after,
    refusals: [refusal],
    isForced,
  } = edit;
  const tool = toolOf(after.unit.delivery);
  const occasion = occasionOf(comparison, after.unit);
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
    const isFinal = edit.refusals.some(({ isInvalid }) => isInvalid);
    const reason = `The API server refuses the change, since ${refusal.why}, so force deletes ${before.object.title} and ${isFinal ? "cannot create" : "creates"} it again.`;
    return { ...deleted("forced", reason, refusal.differences[0].after), isFinal };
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
  const remedy = tool.remedyFor?.(occasion);
  const failure = remedy && findFailure();
  if (!failure) return undefined;
  const refused = `The API server refuses the change to ${failure.after.object.title}`;
  const at = failure.refusals[0]?.differences[0].after ?? remedy.at;
  // Both remedies start from the failed revision, which Helm has stored and applied as far as it could.
  if (remedy.action === "uninstall") {
    if (tool.sparesWithOwner(after.object)) return undefined;
    return deleted("uninstalled", `${refused}, and ${tool.title} uninstalls after a failed ${occasion}.`, at);
  }
  const isAdopted = !isSameOwner(before.unit.build, after.unit.build);
  if (!isAdopted || tool.sparesFromPruning(after.object, undefined)) return undefined;
  const reason = `${refused}, so ${tool.title} rolls back, and deletes what this upgrade took over.`;
  return { ...deleted("rolled-back", reason, at), isFinal: true };
}
