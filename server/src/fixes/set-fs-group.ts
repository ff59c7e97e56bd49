import type { Graph } from "../graph/graph";
import { needsOwnDirectory, type ClaimedData, type Server } from "../databases/servers";
import { intoSubdirectory, serverBecomes } from "./container-edits";
import { set } from "./editing";
import { defineFix } from "./fix";
import { mayHoldData, NEW_VOLUME_ONLY } from "./use-subdirectory";

export const setFsGroup = defineFix({
  id: "set-fs-group",
  description:
    "Sets the pod's `fsGroup`, so that the kubelet makes each of its disks writable for that group. PostgreSQL must also " +
    "own its data directory, so where that is the mount itself, the fix moves `PGDATA` one level down, which is for a new " +
    "volume only.",
  propose(graph: Graph, server: Server, data: ClaimedData, user: number) {
    const { workload } = server.container;
    const needsMove = needsOwnDirectory(server, data);
    const move = needsMove && !mayHoldData(graph, server, data) ? intoSubdirectory(server, data.mount) : undefined;
    if (workload.podSpec?.get("securityContext", "fsGroup") || (needsMove && !move)) return undefined;
    // Root's group would open more than the volume.
    const group = server.container.security("runAsGroup")?.integer || user;
    const path = [...workload.templatePath, "spec", "securityContext", "fsGroup"];
    return {
      title: `Set fsGroup: ${group}${move ? ` and ${move.how} (for a new volume only)` : " (changes the group of every file on the pod's disks)"}`,
      caution: move && NEW_VOLUME_ONLY,
      edits: [set(workload.value, path, group, { before: ["initContainers", "containers"] }), ...(move?.edits ?? [])],
      changes: [workload],
      holds: serverBecomes(
        graph,
        server,
        (edited) =>
          edited.container.workload.value.get(...path) !== undefined &&
          edited.data?.on === "claim" &&
          !needsOwnDirectory(edited, edited.data),
      ),
    };
  },
});
