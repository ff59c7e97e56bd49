import { join } from "node:path/posix";
import type { Edit } from "../source/edit/edit";
import { isInside, type VolumeMount } from "../kubernetes/container";
import type { Graph } from "../graph/graph";
import { isMountedByOthers } from "../databases/new-disks";
import {
  isMentioned,
  needsOwnDirectory,
  unprivilegedUserOf,
  type ClaimMount,
  type Data,
  type Server,
} from "../databases/servers";
import { committedServerOf, intoSubdirectory, serverBecomes, setSubPath } from "./container-edits";
import { replace } from "./editing";
import { defineFix } from "./fix";

export const mountDataDirectory = defineFix({
  id: "mount-data-directory",
  description:
    "Brings the data directory onto the claim: it moves the mount, or for a server that refuses `lost+found`, points the " +
    "server at a folder of the mount. **Dump the live data first**, since the restart discards it. Not offered where the " +
    "claim seems to have another use, or where the git revision has the data on a claim already.",
  propose(graph: Graph, server: Server, data: Data, claimed: ClaimMount) {
    if (committedServerOf(graph, server)) return undefined;
    const repair = uncovering(server, data, claimed.mount) ?? moving(graph, server, data, claimed);
    return (
      repair && {
        title: `Put the data on ${claimed.title} with ${repair.how} (dump the live data first: the restart discards it)`,
        caution:
          `A running ${server.image.server} has its data in its container, and applying this replaces that container. ` +
          "Dump the data first, and restore it afterwards. Whatever the claim already holds is not moved or upgraded.",
        edits: repair.edits,
        changes: [server.container.workload],
        holds: serverBecomes(
          graph,
          server,
          (edited) =>
            edited.data?.on === "claim" &&
            edited.data.mount.volumeName === claimed.mount.volumeName &&
            !(unprivilegedUserOf(edited) && needsOwnDirectory(edited, edited.data)),
        ),
      }
    );
  },
});

interface Repair {
  readonly how: string;
  readonly edits: Edit[];
}

/** For a mount above the image's VOLUME. The subPath keeps the place where a runtime that ignores VOLUME has written. */
function uncovering({ container }: Server, data: Data, mount: VolumeMount): Repair | undefined {
  const volume = data.on === "container" ? data.imageVolume : undefined;
  const place = volume && mount.path && isInside(mount.path, volume) ? mount.placeOf(volume) : undefined;
  if (!volume || !place || container.mounts.some(({ path }) => path === volume)) return undefined;
  const subPath = place.slice(1);
  return {
    how: `mountPath: ${volume} and subPath: ${subPath}`,
    edits: [replace(mount.pathValue, volume), setSubPath(mount, subPath)],
  };
}

/** What the server writes under such a path would stop reaching the claim, and its data would land among those files. */
const OTHER_USE = /backup|dump|archive|snapshot|import|export|upload|plugin|dashboard|\bwal\b/i;

function moving(graph: Graph, server: Server, data: Data, claimed: ClaimMount): Repair | undefined {
  const { mount } = claimed;
  const hasOtherUse =
    OTHER_USE.test(mount.path ?? "") || isMentioned(server, mount) || isMountedByOthers(graph, server, claimed);
  if (mount.directory === undefined || hasOtherUse) return undefined;
  const target = (data.on === "container" ? data.imageVolume : undefined) ?? data.path;
  const remount = { how: `mountPath: ${target}`, edits: [replace(mount.pathValue, target)] };
  if (!server.image.refusesLostAndFound || target !== data.path) return remount;
  if (server.image.movedBy?.some((mover) => "variable" in mover)) return intoSubdirectory(server, mount);
  const subPath = join(mount.directory, "data").slice(1);
  return { how: `${remount.how} and subPath: ${subPath}`, edits: [...remount.edits, setSubPath(mount, subPath)] };
}
