import { firstWriterOf, placeOf } from "../source/origin";
import { supportsMode } from "../kubernetes/provisioners";
import type { Claim } from "../kubernetes/storage";
import { provisionersOf } from "../storage/classes";
import type { Graph } from "../graph/graph";
import { usersOf, type ResolvedMount } from "../storage/mounts";
import { volumesOf } from "../storage/volumes";
import { possibleSingleWriterOf } from "../databases/writers";
import { replace } from "./editing";
import { defineFix } from "./fix";
import { inEveryBuild } from "./postconditions";

export const useRwx = defineFix({
  id: "use-rwx",
  description:
    "Changes the claim to ReadWriteMany. Offered only where the provisioner is known to support that for a " +
    "filesystem, which a migratable or strict-local Longhorn class does not. A claim's modes are immutable, so a live claim must be re-created and its data copied, which [`claimcheck move --to-class`](../move.md#to-another-class-or-a-smaller-size) does. " +
    "The program must bear two writers, so it is not offered for a single-writer server.",
  propose(graph: Graph, mounts: readonly ResolvedMount[]) {
    if (mounts.length === 0 || !mounts.every((mount) => canBeShared(graph, mount))) return undefined;
    const users = mounts.flatMap((mount) => [mount, ...usersOf(graph, mount.claim)]);
    if (users.some(({ workload }) => possibleSingleWriterOf(graph, workload))) return undefined;
    const claims = mounts.map(({ claim }) => claim);
    const titles = claims.map(({ title }) => title).join(" and ");
    const modes = claims.flatMap((claim) => claim.spec("accessModes")?.items ?? []);
    return {
      title: `Make ${titles} ReadWriteMany (a live claim must be re-created)`,
      caution:
        `Access modes are immutable, and re-creating ${titles} gives an empty volume. Before you apply this, ` +
        "run `claimcheck move --to-class` with the present class, which plans a copy of the data.",
      edits: modes.filter(({ text }) => text === "ReadWriteOnce").map((mode) => replace(mode, "ReadWriteMany")),
      changes: claims,
      holds: inEveryBuild(
        graph,
        claims,
        ({ edited, after }) =>
          edited.accessModes?.includes("ReadWriteMany") === true && getsSharedFilesystem(after, edited),
      ),
    };
  },
});

function canBeShared(graph: Graph, { claim, matches }: ResolvedMount): boolean {
  const isOneManifest = new Set(matches.map(({ value }) => placeOf(firstWriterOf(value.origin)))).size === 1;
  return isOneManifest && !claim.site.isLive && getsSharedFilesystem(graph, claim);
}

function getsSharedFilesystem(graph: Graph, claim: Claim): boolean {
  if (claim.volumeName) return false;
  const provisioners = provisionersOf(graph, claim);
  const { volumes, pairing } = volumesOf(graph, claim);
  // Several nodes writing to one raw device would corrupt it, unless the application was made for that.
  return (
    claim.volumeMode === "Filesystem" &&
    (volumes.length === 0 || pairing === "live") &&
    provisioners.length > 0 &&
    provisioners.every(({ driver }) => supportsMode(driver, "ReadWriteMany", "Filesystem"))
  );
}
