import type { Maybe } from "../../kubernetes/maybe";
import { buildOf } from "../../builds/build";
import { deliveryOf } from "../../builds/deliveries";
import { toolOf } from "../../builds/sources";
import type { Graph } from "../../graph/graph";
import { reclaimOf } from "../../storage/reclaim";
import type { HeldClaim } from "./claim-change";
import { goesWith } from "./held-claims";

/** Whether a claim's disk would outlive a merge that takes the claim, or its whole app, out of the manifests. */
export function survivalOf(graph: Graph, held: HeldClaim): { readonly survives: Maybe; readonly why: string } {
  const { claim, holder, name } = held;
  if (holder !== claim && !goesWith(held, "whenDeleted"))
    return { survives: true, why: `${holder.title} leaves its claims behind` };
  const delivery = deliveryOf(holder);
  const tool = toolOf(delivery);
  const spared = tool.sparesFromPruning(holder, delivery);
  if (spared !== undefined && (!buildOf(holder)?.owner || tool.sparesWithOwner(holder) !== undefined))
    return { survives: true, why: spared };
  const { policy } = reclaimOf(graph, claim, name);
  return {
    survives: policy === undefined ? undefined : policy === "Retain",
    why: `its reclaim policy is ${policy ?? "not known"}`,
  };
}
