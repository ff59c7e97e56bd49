import type { Volume } from "../kubernetes/storage";
import { set } from "./editing";
import { defineFix } from "./fix";

export const retainVolume = defineFix({
  id: "retain-volume",
  description:
    "Sets the reclaim policy to Retain, so that the disk outlives its claim and must be deleted by hand. The volume " +
    "still needs `clean-export` to bind again.",
  propose(volume: Volume) {
    if (volume.reclaimPolicy === "Retain") return undefined;
    return {
      title: "Set the reclaim policy to Retain (the disk must then be deleted by hand)",
      edits: [set(volume.value, ["spec", "persistentVolumeReclaimPolicy"], "Retain")],
    };
  },
});
