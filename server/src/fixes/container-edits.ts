import { join } from "node:path/posix";
import type { Edit } from "../source/edit/edit";
import type { Container, VolumeMount } from "../kubernetes/container";
import type { Graph } from "../graph/graph";
import { serversOf, type ClaimedData, type Server } from "../databases/servers";
import { isWorkload } from "../kubernetes/workload";
import { append, set } from "./editing";
import type { Postcondition } from "./fix";
import { editedVersionOf } from "./invariants";
import { inEveryBuild } from "./postconditions";

export const setSubPath = ({ written }: VolumeMount, subPath: string): Edit =>
  set(written, ["subPath"], subPath, { after: ["mountPath"] });

export const addVariable = ({ written }: Container, name: string, value: string, index?: number): Edit =>
  append(written, ["env"], { name, value }, { after: ["envFrom", "args", "command", "image"] }, index);

/**
 * Has a server keep its data in a folder of the mount. A variable is preferred to a subPath, which the kubelet
 * makes as root.
 */
export function intoSubdirectory(
  { container, image, environment }: Server,
  mount: VolumeMount,
): { readonly how: string; readonly edits: Edit[] } | undefined {
  const [name] = image.movedBy?.flatMap((mover) => ("variable" in mover && !mover.below ? mover.variable : [])) ?? [];
  if (mount.path === undefined || mount.directory === undefined) return undefined;
  if (name === undefined) {
    const subPath = join(mount.directory, "data").slice(1);
    return { how: `subPath: ${subPath}`, edits: [setSubPath(mount, subPath)] };
  }
  const path = join(mount.path, name === "PGDATA" ? "pgdata" : "data");
  const entry = environment.get(name)?.entry;
  if (entry?.get("valueFrom")) return undefined;
  return { how: `${name}=${path}`, edits: [entry ? set(entry, ["value"], path) : addVariable(container, name, path)] };
}

/** The server has the property once it is edited, in every build that the edit reaches. */
export function serverBecomes(
  graph: Graph,
  { container }: Server,
  hasProperty: (edited: Server) => boolean,
): Postcondition {
  return inEveryBuild(graph, [container.workload], ({ edited, after }) =>
    serversOf(after, edited).some((server) => server.container.name === container.name && hasProperty(server)),
  );
}

/** The server as the git revision has it, where its data is on a claim there. */
export function committedServerOf(
  { past }: Graph,
  { container }: Server,
): (Server & { data: ClaimedData }) | undefined {
  const workload = past && editedVersionOf(past, container.workload);
  const servers = past && isWorkload(workload) ? serversOf(past, workload) : [];
  const server = servers.find((one) => one.container.name === container.name);
  return server?.likelyData?.on === "claim" ? { ...server, data: server.likelyData } : undefined;
}
