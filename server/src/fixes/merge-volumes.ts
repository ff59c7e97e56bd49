import type { PodVolume } from "../kubernetes/pod-volume";
import type { Workload } from "../kubernetes/workload";
import { remove, replace, set } from "./editing";
import { defineFix } from "./fix";
import { recreationNote } from "./pod-labels";

export const mergeVolumes = defineFix({
  id: "merge-volumes",
  description:
    "Keeps one of the entries in `volumes` and points every mount at it. A mount of a read-only entry stays read-only.",
  propose(workload: Workload, volumes: readonly PodVolume[]) {
    const kept = volumes.find(({ isReadOnly }) => !isReadOnly) ?? volumes[0];
    const name = kept?.name;
    if (!kept || name === undefined || workload.hasUnknownMounts) return undefined;
    const edits = volumes
      .filter((volume) => volume !== kept)
      .flatMap((volume) => [
        ...remove(volume.written),
        ...workload.mounts.flatMap((mount) => {
          const reference = mount.get("name");
          if (!reference || reference.text !== volume.name) return [];
          const losesReadOnly = volume.isReadOnly && !kept.isReadOnly && mount.get("mountPath");
          return [replace(reference, name), ...(losesReadOnly ? [set(mount, ["readOnly"], true)] : [])];
        }),
      ]);
    return { title: `Mount the claim through volume "${name}" alone${recreationNote([workload])}`, edits };
  },
});
