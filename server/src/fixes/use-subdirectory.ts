import type { Graph } from "../graph/graph";
import type { ClaimedData, Server } from "../databases/servers";
import { committedServerOf, intoSubdirectory, serverBecomes } from "./container-edits";
import { defineFix } from "./fix";

export const NEW_VOLUME_ONLY =
  "This is for a new volume only. If the server has ever run on this one, it would start empty beside its old data: " +
  "move the files into the folder first.";

/** Whether the git revision has the data in the same place, which may therefore be in use. */
export function mayHoldData(graph: Graph, server: Server, { claimName, place }: ClaimedData): boolean {
  const committed = committedServerOf(graph, server)?.data;
  return committed?.claimName === claimName && committed.place === place;
}

export const useSubdirectory = defineFix({
  id: "use-subdirectory",
  description:
    "Keeps the data one level down, by the image's variable where it has one and otherwise by a `subPath`. **For a new " +
    "volume only:** data that is already at the top is left behind. Not offered where the git revision has the same directory.",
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
