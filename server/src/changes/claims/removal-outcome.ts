import type { Maybe } from "../../kubernetes/maybe";
import type { KubeObject } from "../../kubernetes/object";
import { buildOf } from "../../builds/build";
import { deliveryOf } from "../../builds/deliveries";
import { toolOf } from "../../builds/sources";
import { KEY } from "../../index/keys";
import type { Graph } from "../../graph/graph";
import { reclaimOf } from "../../storage/reclaim";
import type { HeldClaim } from "./claim-change";
import { goesWith } from "./held-claims";

export interface Survival {
  /** Whether a claim's disk would outlive a merge that takes the claim, or what makes it, out of the manifests. */
  readonly survives: Maybe;
  readonly why: string;
  /** It would, but not one that also takes out the Namespace which is applied with it. */
  readonly goesWithNamespace?: boolean;
}

export function survivalOf(graph: Graph, held: HeldClaim): Survival {
  const { claim, holder, name } = held;
  const { policy } = reclaimOf(graph, claim, name);
  const isLeft = holder !== claim && !goesWith(held, "whenDeleted");
  const why = isLeft ? `${holder.title} leaves its claims behind` : whySpared(holder);
  if (why === undefined)
    return {
      survives: policy === undefined ? undefined : policy === "Retain",
      why: `its reclaim policy is ${policy ?? "not known"}`,
    };
  const namespaces =
    holder.namespace === undefined ? [] : graph.beside(KEY.named("Namespace", holder.namespace), holder);
  return { survives: true, why, goesWithNamespace: policy !== "Retain" && namespaces.some((one) => !whySpared(one)) };
}

function whySpared(object: KubeObject): string | undefined {
  const delivery = deliveryOf(object);
  const tool = toolOf(delivery);
  const goesWithOwner = buildOf(object)?.owner && tool.sparesWithOwner(object) === undefined;
  return goesWithOwner ? undefined : tool.sparesFromPruning(object, delivery);
}

/** What becomes of the disk, in a word or a few. */
export function fateOf({ survives, goesWithNamespace }: Survival): string {
  if (survives === undefined) return "unknown";
  return survives ? `kept${goesWithNamespace ? ", unless with its Namespace" : ""}` : "destroyed";
}
