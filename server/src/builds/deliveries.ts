import type { KubeObject } from "../kubernetes/object";
import { argoSparing, argoTool } from "./argo/delivery";
import { buildOf } from "./build";
import { fluxSparing, fluxTool, helmReleaseTool } from "./flux/delivery";
import { helmTool } from "./helm/delivery";
import type { Delivery } from "./recipe";
import { PATCH, type Occasion, type Tool, type VersionTest } from "./tool";

const KUBECTL: Delivery = { tool: "kubectl" };

export const deliveryOf = (object: Pick<KubeObject, "site">): Delivery => buildOf(object)?.recipe.delivery ?? KUBECTL;

export const creates = (object: KubeObject, occasion: Occasion): boolean =>
  toolOf(deliveryOf(object)).creates?.(object, occasion) ?? occasion !== "after-pruning";

/** The table of delivery tools. */
export function toolOf(delivery: Delivery, isArgoAtLeast?: VersionTest): Tool {
  switch (delivery.tool) {
    case "kubectl":
      return unknownTool;
    case "helm":
      // Argo CD may install the chart from a repository that is not in sight.
      return {
        ...helmTool,
        sparesFromPruning: (object) => helmTool.sparesFromPruning(object, undefined) ?? argoSparing(object),
      };
    case "flux":
      return fluxTool(delivery.owner);
    case "flux-release":
      return helmReleaseTool(delivery.owner, delivery.target);
    case "argo":
      return argoTool(delivery.owner, delivery.set, isArgoAtLeast);
  }
}

/** Nothing in sight applies the manifests. A marker is taken to be meant for whatever does. */
const unknownTool: Tool = {
  title: "An unknown tool",
  verb: "is taken to prune",
  yields: true,
  marker: undefined,
  sparesFromPruning: (object) => fluxSparing(object) ?? argoSparing(object),
  sparesWithOwner: (object) => fluxSparing(object) ?? argoSparing(object),
  update(before, after) {
    const updates = [fluxTool(undefined), argoTool(undefined, undefined)].map((tool) => tool.update(before, after));
    return updates.find(({ mode }) => mode !== "patch") ?? PATCH;
  },
};
