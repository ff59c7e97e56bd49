import { Claim } from "../../kubernetes/storage";
import { deliveryOf } from "../../builds/deliveries";
import type { Graph } from "../../graph/graph";
import { reclaimOf } from "../../storage/reclaim";
import type { Declaration } from "../links";
import { toolOf } from "../../builds/sources";

// What becomes of the data under the old name. Where the builds differ, the worst of them speaks.

export function fateOfOldClaim(graph: Graph, copies: readonly Declaration[]): string | undefined {
  const claimChanges = copies.flatMap(({ object }) => (object instanceof Claim ? fateOf(graph, object) : []));
  return claimChanges.toSorted((a, b) => b.danger - a.danger)[0]?.text;
}

function fateOf(graph: Graph, claim: Claim): { danger: number; text: string } {
  const tool = toolOf(deliveryOf(claim));
  const sparing = tool.sparesFromPruning(claim, undefined);
  if (sparing !== undefined) return { danger: 0, text: `The data stays in the old claim, since ${sparing}.` };

  const { title, verb, marker } = tool;
  const deletion = marker
    ? `The old claim leaves the manifests, and ${title} ${verb} it`
    : "The old claim leaves the manifests, so a tool that prunes deletes it";
  const { policy } = reclaimOf(graph, claim);
  if (policy === "Retain") return { danger: 1, text: `${deletion}. Its volume keeps the data, and is left Released.` };
  const loss = `That destroys its data${policy === undefined ? ", unless the volume's reclaim policy is Retain" : ""}.`;
  const route = marker
    ? ` To keep it, first merge the annotation ${marker.key}: ${marker.value} on it, in a change of its own.`
    : "";
  return { danger: marker ? 3 : 2, text: `${deletion}. ${loss}${route}` };
}

export function fateOfGenerated(copies: readonly Declaration[]): string | undefined {
  const isDeleting = ({ object }: Declaration) =>
    object.spec("persistentVolumeClaimRetentionPolicy", "whenDeleted")?.text === "Delete";
  return copies.some(isDeleting) ? "Deleting it deletes the old claims too, since whenDeleted is Delete." : undefined;
}
