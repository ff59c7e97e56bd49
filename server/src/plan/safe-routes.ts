import { isOperated, ownWayOf } from "../kubernetes/operated";
import { deliveryOf } from "../builds/deliveries";
import type { Change } from "../changes/change";
import { isFailing, type ClaimChange } from "../changes/claims/claim-change";
import { toolOf } from "../builds/sources";

const RETAIN = "set its volume's reclaim policy to Retain";

/** How to get what the change is after, and keep the data. Where a procedure can do that, only the other way out is given. */
export function safeRouteOf(
  change: Change,
  { action, cause, holder, claim, successor }: ClaimChange,
  canBeMoved: boolean,
): string | undefined {
  if (!isFailing(action)) return undefined;
  if (canBeMoved) return "Undo the edit, or move the data before you merge it.";
  const tool = toolOf(deliveryOf(holder));
  // An annotation on an object that the tool never sends would protect nothing.
  const marker = tool.update(holder, holder).mode === "skip" ? undefined : tool.marker;
  const protect =
    marker && holder === claim
      ? `merge the annotation ${marker.key}: ${marker.value} on it, in a change of its own`
      : RETAIN;
  switch (cause) {
    case "left":
    case "owner-deleted":
    case "owner-changed":
    case "reinstalled":
      return successor
        ? `First ${protect}.`
        : `To keep the data, put ${holder === claim ? "the claim" : holder.title} back, or first ${protect}.`;
    case "namespace-deleted":
      return `Keep the Namespace, or first ${RETAIN}.`;
    case "definition-deleted":
      return `Keep the CustomResourceDefinition, or first ${RETAIN}.`;
    case "scaled-down": {
      const setting = isOperated(holder) ? holder.operator.keepsScaledBy : "whenScaled: Retain";
      return setting ? `First merge ${setting}, in a change of its own.` : `Keep one member, or first ${RETAIN}.`;
    }
    case "rolled-back":
      return "Merge the refused edit in a change of its own, or give the claim helm.sh/resource-policy: keep in the chart.";
    case "made-a-hook":
      return "Leave it an ordinary claim.";
    case "recreated":
      return "Make it an ordinary claim.";
    case "forced":
    case "uninstalled":
    case "refused":
      if (isOperated(holder)) return `Undo the edit. ${ownWayOf(holder.operator)}`;
      // Made again around its pods, it would restart them on whatever it now mounts.
      if (successor && holder !== claim && change.losesData(successor))
        return `Undo the edit. If you re-create ${holder.title}, its pods start without their data.`;
      return "Undo the edit. A claim that exists cannot be changed so: copy its data to a new one, with `claimcheck move --to-class`.";
    default:
      return undefined;
  }
}
