import { containersOf } from "../kubernetes/container";
import { differencesAt } from "../kubernetes/differences";
import type { Change } from "../changes/change";
import { titleOfDisk } from "../changes/mounts/disks";
import type { LostMount } from "../changes/mounts/lost-mounts";
import { defineFix } from "./fix";
import { restoreValue } from "./restore-value";
import { undo } from "./undo";

/** `restore-value`, for a volume or a mount that no longer leads to the data. */
export const restoreMount = defineFix({
  id: restoreValue.id,
  description: restoreValue.description,
  propose(change: Change, { workloads: { before, after }, old }: LostMount) {
    const pair = change.pairOf(after);
    // What looks like a move may be a new environment, which must not be given another's disk.
    if (!pair || pair.before.unit.id !== pair.after.unit.id || before.kind !== after.kind) return undefined;
    const pod = [...after.templatePath, "spec"];
    const containers = containersOf(after).flatMap(({ name }, index) =>
      containersOf(before)[index]?.name === name
        ? ["volumeMounts", "volumeDevices"].map((key) => [...pod, "containers", index, key])
        : [],
    );
    const differences = [[...pod, "volumes"], ["spec", "volumeClaimTemplates"], ...containers].flatMap((path) =>
      differencesAt(path, before.value.get(...path), after.value.get(...path)),
    );
    const keyOf = ({ workloads, old: disk }: LostMount) =>
      [workloads.before.site.scopes[0], workloads.before.title, titleOfDisk(disk)].join();
    const others = new Set(change.lostMounts.filter((loss) => loss.old !== old).map(keyOf));
    return {
      title: `Restore the committed volumes and mounts, so that ${after.title} keeps ${titleOfDisk(old)}`,
      edits: differences.flatMap((difference) => undo(after.value, before.value, difference)),
      changes: [after],
      holds: (_, edited) => edited?.lostMounts.every((loss) => others.has(keyOf(loss))) === true,
    };
  },
});
