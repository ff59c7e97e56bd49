import { Claim, StorageClass, Volume, type StorageObject } from "../kubernetes/storage";
import type { KubeObject } from "../kubernetes/object";
import { classOf } from "../storage/classes";
import type { Graph } from "../graph/graph";

const SHORT_MODES = new Map([
  ["ReadWriteOnce", "RWO"],
  ["ReadOnlyMany", "ROX"],
  ["ReadWriteMany", "RWX"],
  ["ReadWriteOncePod", "RWOP"],
]);

export const dotted = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(" · ");

export const shortModes = ({ accessModes }: StorageObject): string | undefined =>
  accessModes?.map((mode) => SHORT_MODES.get(mode) ?? mode).join(", ");

/** An object's main facts in a few words, as `RWO · 5Gi · gp3`. */
export function summaryOf(graph: Graph, object: KubeObject): string {
  if (object instanceof Claim) return dotted(shortModes(object), object.size?.string, classOf(graph, object).name);
  if (object instanceof Volume) return dotted(shortModes(object), object.size?.string, object.source?.type);
  return object instanceof StorageClass ? dotted(object.provisioner?.string) : "";
}
