import type { Graph } from "../graph/graph";
import { backendOf } from "../storage/backend";
import type { ClaimedData, Server } from "../databases/servers";
import { committedServerOf, intoSubdirectory, serverBecomes } from "./container-edits";
import { defineFix } from "./fix";

export const NEW_VOLUME_ONLY =
  "This is for a new volume only. If the server has ever run on this one, it would start empty beside its old data: " +
  "move the files into the folder first.";

/** Whether the data may be in that place already: the git revision has it there, or the volume may be no disk, and work as it is. */
export function mayHoldData(graph: Graph, server: Server, { claim, claimName, place }: ClaimedData): boolean {
  if (claim && backendOf(graph, claim)?.isAssumed) return true;
  const committed = committedServerOf(graph, server)?.data;
  return committed?.claimName === claimName && committed.place === place;
}

export const useSubdirectory = defineFix({
  id: "use-subdirectory",
  description:
    "Keeps the data one level down, by the image's variable where it has one and otherwise by a `subPath`. **For a new " +
    "volume only:** data that is already at the top is left behind. Not offered where the git revision has the same directory, nor where the class is only taken to make disks.",
  propose(graph: Graph, server: Server, data: ClaimedData) {
    const move = mayHoldData(graph, server, data) ? undefined : intoSubdirectory(server, data.mount);
    return (
      move && {
        title: `Keep the data one level down with ${move.how} (for a new volume only)`,
        caution: NEW_VOLUME_ONLY,
        edits: move.edits,
        changes: [server.container.workload],
        holds: serverBecomes(
          graph,
          server,
          (edited) => edited.data?.on === "claim" && ![undefined, data.place].includes(edited.data.place),
        ),
      }
    );
  },
});
