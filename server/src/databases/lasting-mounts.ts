import { containersOf, isInside, type VolumeMount } from "../kubernetes/container";
import type { Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { serversOf } from "./servers";

/** A mounted volume that outlives the pod. */
export interface LastingMount {
  readonly mount: VolumeMount;
  /** The key of its source, such as `hostPath`. */
  readonly type: string;
}

const GOES_WITH_POD = ["emptyDir", "ephemeral", "configMap", "secret", "projected", "downwardAPI", "image", "csi"];

/** Mounts that give a container the node's clock, sockets or logs. */
const NOT_FOR_DATA = [
  "/dev",
  "/etc",
  "/proc",
  "/sys",
  "/run",
  "/var/run",
  "/var/log",
  "/lib/modules",
  "/usr/share/zoneinfo",
];

/** Where the workload's data may lie, other than in the pod itself. A known image settles which mount that is. */
export function lastingMountOf(graph: Graph, workload: Workload): LastingMount | undefined {
  const known = serversOf(graph, workload).flatMap(({ data }) => data ?? []);
  const mounts =
    known.length > 0
      ? known.flatMap((data) => (data.on === "container" ? [] : data.mount))
      : containersOf(workload).flatMap(({ mounts: all }) => all.filter(mayHoldData));
  return mounts.flatMap((mount) => {
    const type = sourceTypeOf(workload, mount);
    return type === undefined || GOES_WITH_POD.includes(type) ? [] : { mount, type };
  })[0];
}

export const mayHoldData = ({ isReadOnly, path = "" }: VolumeMount): boolean =>
  !isReadOnly && !NOT_FOR_DATA.some((other) => isInside(other, path));

function sourceTypeOf({ volumes }: Workload, { volumeName }: VolumeMount): string | undefined {
  const volume = volumes.find(({ name }) => name === volumeName);
  return [...(volume?.written.entries.keys() ?? [])].find((key) => key !== "name");
}

/** By its name, a directory whose files a program can do without. */
export const isScratchPath = (path: string): boolean =>
  /\/\.?(te?mp|caches?|logs?|run|transcod\w*|shm|lost\+found)(\/|$)/i.test(path);
