import type { Value } from "../source/value";
import { BINDING_ANNOTATIONS } from "../kubernetes/binding";
import { Volume, type Claim } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import type { Graph } from "../graph/graph";
import { follow } from "../graph/references";

/** The uid of a claim that will not exist when the volume is created again. */
export function staleUidOf(volume: Volume): Value | undefined {
  const uid = volume.claimRef?.get("uid");
  return uid?.string && !volume.site.isLive ? uid : undefined;
}

/** The annotation that would leave a re-created claim Lost. A volume that is reserved for nobody takes it back. */
export function staleCompletionOf(graph: Graph, claim: Claim): Value | undefined {
  const completed = claim.owner ? undefined : claim.annotation(BINDING_ANNOTATIONS.completed);
  if (!completed || completed.isUnknown || !claim.volumeName) return completed?.isUnknown ? undefined : completed;
  const { matches, isUnknown } = follow(graph, claim, "PersistentVolume", Volume, claim.volumeName);
  return isUnknown || matches.some(({ claimRef }) => !claimRef) ? undefined : completed;
}

/** The node that an unbound claim is tied to, unless the snapshot shows that it exists. */
export function staleNodeOf(graph: Graph, claim: Claim): Value | undefined {
  const node = claim.owner || claim.volumeName ? undefined : claim.annotation(BINDING_ANNOTATIONS.selectedNode);
  return node?.string && graph.cluster(claim).live(KEY.named("Node", node.string)).length === 0 ? node : undefined;
}
