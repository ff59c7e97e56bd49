import type { KubeObject } from "../../kubernetes/object";
import { deliveryOf } from "../../builds/deliveries";
import { toolOf } from "../../builds/sources";
import { editedFormOf } from "../../graph/edited";
import type { Explorer } from "../../graph/explorer";
import { isVolume, volumesOf } from "../../storage/volumes";
import type { Change } from "../../changes/change";
import type { Group } from "./group";
import { CannotPlan } from "./refusal";

const isExposed = (volume: KubeObject | undefined) => isVolume(volume) && volume.reclaimPolicy !== "Retain";

/** Helm deletes a new claim when it undoes an upgrade. Only Retain then keeps the disk, so no manifest may set that back. */
export function checkStaysRetained(live: Explorer, change: Change, { members }: Group): void {
  const volumes = members.flatMap(({ claim }) => (claim ? volumesOf(live, claim).volumes : []));
  for (const volume of volumes.filter(({ site }) => !site.isLive)) {
    const edited = editedFormOf(live, change.after, volume);
    // A rollback applies the release's old manifests, so there an edit in the same change comes too late.
    const restored = toolOf(deliveryOf(volume)).upgradesRelease ? editedFormOf(live, change.before, volume) : undefined;
    if (isExposed(edited) || isExposed(restored))
      throw new CannotPlan(
        `the manifests give ${volume.title} a reclaim policy other than Retain, so Helm would destroy the disk if it undid the upgrade. ` +
          "First set Retain there, and merge and apply that in a change of its own",
      );
  }
}
