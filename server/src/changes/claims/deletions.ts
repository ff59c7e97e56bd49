import type { KubeObject } from "../../kubernetes/object";
import { Volume } from "../../kubernetes/storage";
import { KEY } from "../../index/keys";
import { canSee } from "../../graph/graph";
import { reclaimOf } from "../../storage/reclaim";
import { lineThatRemoves } from "../causes/triggers";
import type { Removal } from "../delivery/removal";
import type { Comparison } from "../matching/comparison";
import type { ClaimChange, HeldClaim } from "./claim-change";
import { goesWith, isWrittenOut } from "./held-claims";

/** What deleting a claim does to its disk. `reason` is why it is deleted. */
export function deletionOf(
  comparison: Comparison,
  { claim, name }: HeldClaim,
  reason: string,
): Pick<ClaimChange, "action" | "reason"> {
  const { policy, deciders, isOfClass } = reclaimOf(comparison.before, claim, name);
  const [decider] = deciders;
  // A volume's new policy is applied before anything is pruned. One that turns to Retain may come too late.
  const exposed = deciders
    .map((one) => (one instanceof Volume ? nextManifestOf(comparison, one) : undefined))
    .find((next) => next instanceof Volume && next.reclaimPolicy !== "Retain");
  if (policy === "Retain" && exposed) {
    const effect = `This change also takes the reclaim policy Retain from ${exposed.title}, which destroys the disk.`;
    return { action: "destroy", reason: `${reason} ${effect}` };
  }
  if (policy === "Retain") {
    const proviso =
      isOfClass && decider
        ? ` That is the present policy of ${decider.title}. An older volume may differ, so check it with kubectl get pv.`
        : "";
    return { action: "release", reason: `${reason} Its volume is retained, and left Released.${proviso}` };
  }
  const effect =
    decider && policy !== undefined
      ? `The reclaim policy of ${decider.title} is ${policy}, which destroys the disk.`
      : "Its reclaim policy is not known, and is taken to destroy the disk.";
  return { action: "destroy", reason: `${reason} ${effect}` };
}

const nextManifestOf = (comparison: Comparison, volume: Volume) =>
  volume.site.isLive
    ? comparison.after.everywhere(KEY.named(volume.kind, volume.name)).find((one) => canSee(volume, one))
    : comparison.successorOf(volume);

export const delayed = (claimChange: ClaimChange, until: string | undefined): ClaimChange =>
  until === undefined
    ? claimChange
    : { ...claimChange, isDelayed: true, reason: `${claimChange.reason} The deletion waits until ${until}.` };

/** What the removal of a holder does to one of its claims. Nothing where the claim outlives it, and is still wanted. */
export function changeAfterRemoval(
  comparison: Comparison,
  held: HeldClaim,
  removal: Removal,
  successor: KubeObject | undefined,
  isWanted: boolean,
  /** The removal is the claim's own, and not its holder's. */
  isOwn = false,
): ClaimChange | undefined {
  const { holder, claim, name } = held;
  const { outcome, cause, at: trigger, first = holder } = removal;
  const common = { ...held, cause, at: trigger?.origin ?? lineThatRemoves(comparison, first), trigger, successor };
  const isDirect = isOwn || holder === claim || cause === "namespace-deleted";
  if (outcome === "kept" || !(isDirect || goesWith(held, "whenDeleted"))) {
    if (isWanted || (holder !== claim && isWrittenOut(comparison.after, holder, name))) return undefined;
    const reason = outcome === "kept" ? removal.reason : `${holder.title} is deleted, and leaves its claims behind.`;
    return { ...common, action: "orphan", reason };
  }
  const why = isDirect ? removal.reason : `It is deleted with ${holder.title}. ${removal.reason}`;
  if (outcome === "deleted") return delayed({ ...common, ...deletionOf(comparison, held, why) }, removal.waitsUntil);
  const { reason } = deletionOf(comparison, held, `${why} It survives only if the new owner applies it first.`);
  return { ...common, action: "race", reason };
}
