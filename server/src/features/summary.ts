import { Claim, StorageClass, Volume, type StorageObject } from "../kubernetes/storage";
import type { KubeObject } from "../kubernetes/object";
import { classOf } from "../graph/classes";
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

/** `a`, `a and b`, `a, b and c`, or `a, b, c and 4 more`. */
export function listed(names: readonly string[]): string {
  const MOST = 3;
  const distinct = [...new Set(names)];
  const parts = distinct.length > MOST + 1 ? [...distinct.slice(0, MOST), `${distinct.length - MOST} more`] : distinct;
  return new Intl.ListFormat("en-GB").format(parts);
}
