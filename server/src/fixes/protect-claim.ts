import type { KubeObject } from "../kubernetes/object";
import { deliveryOf } from "../builds/deliveries";
import type { Cause, ClaimChange } from "../changes/claims/claim-change";
import { set } from "./editing";
import { defineFix } from "./fix";
import { editedVersionOf } from "./invariants";
import { toolOf } from "../builds/sources";

/** No marker stops force, a scale-down or the deletion of a namespace. */
const PREVENTABLE: readonly Cause[] = ["owner-deleted", "owner-changed", "reinstalled", "uninstalled"];

const MERGE_FIRST =
  "Merge this annotation in a change of its own, and let it be applied, before the rest. In the same change it comes too " +
  "late, and the claim is still deleted. The finding stays until the git revision has it.";

export const protectClaim = defineFix({
  id: "protect-claim",
  description:
    "Adds the annotation that keeps a claim from the tool that would delete it: Flux's `prune: disabled`, Argo CD's " +
    "`Prune=false,Delete=false` beside any other sync options, or Helm's `resource-policy: keep`. It counts only once " +
    "it has been applied, so merge it first, in a change of its own; until then the finding stays. Not offered where " +
    "no annotation helps: under force, for a pruned Namespace, and for the claims of a StatefulSet or an operator.",
  propose({ claim, holder, cause, name }: ClaimChange, successor: KubeObject) {
    const tool = toolOf(deliveryOf(holder));
    if (!tool.marker || holder !== claim || !PREVENTABLE.includes(cause)) return undefined;
    const { key, value } = tool.marker;
    const isSpared = (one: KubeObject | undefined) =>
      one !== undefined &&
      tool.sparesWithOwner(one) !== undefined &&
      tool.sparesFromPruning(one, undefined) !== undefined;
    const written = successor.annotation(key);
    if (isSpared(successor) || written?.isUnknown) return undefined;
    return {
      title: `Protect claim "${name}" with ${key}: ${value} (merge this first)`,
      caution: MERGE_FIRST,
      edits: [set(successor.value, ["metadata", "annotations", key], merged(written?.text ?? "", value))],
      changes: [successor],
      mustBeMergedFirst: true,
      holds: (after) => isSpared(editedVersionOf(after, successor)),
    };
  },
});

/** A list of `Name=value` options keeps those that the marker does not set. A single word is replaced. */
function merged(written: string, marker: string): string {
  const optionsOf = (list: string) => list.split(",").map((option) => option.trim());
  const nameOf = (option: string) => option.split("=")[0];
  const names = optionsOf(marker).map(nameOf);
  return [
    ...optionsOf(written).filter((option) => option.includes("=") && !names.includes(nameOf(option))),
    marker,
  ].join();
}
