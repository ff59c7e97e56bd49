import { supportsMode } from "../../kubernetes/provisioners";
import type { Claim } from "../../kubernetes/storage";
import { attachesToOneNode, backendOf } from "../../storage/backend";
import { provisionersOf } from "../../storage/classes";
import type { Graph } from "../../graph/graph";
import { accessModeUnsupported } from "../../rules/access-mode-unsupported";

/** What becomes of a claim's wish to be on many nodes: its driver refuses it, grants it, or is not known to do either. */
export interface ManyNodes {
  readonly outcome: "refused" | "granted" | "open";
  readonly mode: string;
}

/** Nothing where the claim has no such wish, or the kind of its backend says it all. */
export function manyNodesOf(graph: Graph, claim: Claim): ManyNodes | undefined {
  const [refusal] = accessModeUnsupported.check.claim?.(graph, claim) ?? [];
  if (refusal && refusal.severity !== "info") return { outcome: "refused", mode: refusal.at.text ?? "" };
  if (backendOf(graph, claim)?.kind !== "attached" || claim.isOnePod || attachesToOneNode(graph, claim))
    return undefined;
  // Kubernetes reads the volume's modes, which may be wider than the claim's.
  const mode = claim.accessModes?.find((one) => one.endsWith("Many")) ?? "its volume's access modes";
  const provisioners = provisionersOf(graph, claim);
  const isGranted =
    provisioners.length > 0 &&
    provisioners.every(({ driver }) => supportsMode(driver, mode, claim.volumeMode) === true);
  return { outcome: isGranted ? "granted" : "open", mode };
}
