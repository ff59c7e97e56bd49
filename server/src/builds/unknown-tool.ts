import { argoSparing, argoTool } from "./argo/delivery";
import { fluxSparing, fluxTool } from "./flux/delivery";
import { helmTool } from "./helm/delivery";
import { PATCH, type Tool } from "./tool";

/** Nothing in sight applies the manifests. A marker is taken to be meant for whatever does. */
export const unknownTool: Tool = {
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

/** For a chart that nothing in sight installs. Argo CD may do so, from another repository. */
export const unknownInstaller: Tool = {
  ...helmTool,
  sparesFromPruning: (object) => helmTool.sparesFromPruning(object, undefined) ?? argoSparing(object),
};
