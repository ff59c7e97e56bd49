import { generatedPrefix, withoutOrdinal } from "../../kubernetes/binding";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { Claim } from "../../kubernetes/storage";
import { isWorkload } from "../../kubernetes/workload";
import type { Graph } from "../../graph/graph";
import { liveClaimsBeside } from "../../storage/live";
import type { Removals } from "../delivery/removals";
import type { Comparison } from "../matching/comparison";
import type { ClaimChange, HeldClaim } from "./claim-change";
import { changeAfterRemoval } from "./deletions";
import { isWrittenOut } from "./held-claims";

// The claims that only the snapshot shows, and that a change takes along.

/** A StatefulSet's claims beyond those of its manifest, as after it was scaled by hand. */
export function furtherClaimsOf(graph: Graph, holder: KubeObject, known: readonly HeldClaim[]): HeldClaim[] {
  if (!isWorkload(holder) || holder.claimTemplates.length === 0) return [];
  return liveClaimsBeside(graph, holder).flatMap(({ displayName: name }) => {
    const claim = holder.claimTemplates.find((one) => generatedPrefix(one) === withoutOrdinal(name));
    const isKnown = known.some((held) => held.name === name) || isWrittenOut(graph, holder, name);
    return claim && !isKnown ? { name, claim, holder } : [];
  });
}

/** Those in a deleted namespace that `known` does not account for. */
export function strayDeletions(
  comparison: Comparison,
  removals: Removals,
  known: readonly ClaimChange[],
): ClaimChange[] {
  return removals.namespaces.flatMap(({ name: namespace, site }) => {
    const removal = removals.withNamespace({ namespace, site });
    if (!removal) return [];
    const isKnown = (name: string) =>
      known.some(
        (one) =>
          one.name === name &&
          one.holder.namespace === namespace &&
          couldBeEqual(one.holder.site.cluster, site.cluster),
      );
    return liveClaimsBeside(comparison.before, { namespace, site })
      .filter(({ displayName }) => !isKnown(displayName))
      .flatMap(({ value }) => {
        // The plan shows it in the build and the cluster of its namespace.
        const claim = new Claim(value, { ...site, isLive: true });
        const held = { name: claim.displayName, claim, holder: claim };
        const reason = `The snapshot shows it, though no manifest does. ${removal.reason}`;
        return changeAfterRemoval(comparison, held, { ...removal, reason }, undefined, false) ?? [];
      });
  });
}
