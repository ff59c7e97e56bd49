import { fileOf } from "../../source/origin";
import type { Value } from "../../source/value";
import { isFetchedPath } from "../../files/other-checkouts";
import { isWithin } from "../../files/paths";
import { dataOf } from "../catalog";
import { field, itemsAt } from "../kustomize/values";
import type { Context, Define, Variables } from "../recipe";
import { openFolder } from "../repository";
import { clusterOf, filesSource, idOf, referredTo } from "./sources";

/** A Flux Kustomization builds one folder. */
export const defineKustomization: Define = (object, context) => {
  const [spec, label = ""] = [field(object, "spec"), object.get("metadata", "name")?.text];
  if (!spec) return [];
  const path = spec.isUnknown ? spec : field(spec, "path");
  const { url, ignore, checkout, source: origin, ...named } = filesSource(field(spec, "sourceRef"), object, context);
  const { located, obstacle } = openFolder(named, path, spec, context);
  const folder = located?.folder ?? context.home.folder;
  const isOurs = located !== undefined && !isFetchedPath(located.path);
  const cluster = clusterOf(object, context) ?? (isOurs ? bootstrappedCluster(object, folder, context) : undefined);
  const delivery = { tool: "flux", owner: object } as const;
  const common = {
    id: idOf(object, cluster, folder),
    label,
    folder,
    cluster,
    delivery,
    namespace: spec.get("targetNamespace")?.string,
  };
  if (obstacle) {
    const { cause, reason } = obstacle;
    return [
      {
        ...common,
        renderer: {
          type: "unread",
          inputs: origin?.get("spec"),
          at: path ?? spec,
          cause,
          reason: `Kustomization "${label}" ${reason}`,
        },
      },
    ];
  }
  const source = { root: located.root, ignore };
  const variables = variablesOf(object, context);
  const sealed = itemsAt(spec.get("postBuild"), "substituteFrom")
    .flatMap((reference) => referredTo(reference, object, context) ?? [])
    .filter((holder) => !dataOf(holder));
  return [
    {
      ...common,
      repository: isOurs ? url : undefined,
      checkouts: [checkout],
      renderer: { type: "flux", folder: located.path, spec, source, variables, sealed },
    },
  ];
};

/** Bootstrapping writes a Kustomization into the very folder that it builds, which is all that one cluster runs. */
function bootstrappedCluster(object: Value, folder: string, { reader }: Context): string | undefined {
  const isBootstrap = object.get("metadata", "name")?.text === "flux-system" && isWithin(fileOf(object.origin), folder);
  return isBootstrap ? reader.layout.inRepository(folder) : undefined;
}

function variablesOf(object: Value, context: Context): Variables {
  const postBuild = object.get("spec", "postBuild");
  if (field(postBuild, "substituteFrom")?.isUnknown) return [undefined];
  return itemsAt(postBuild, "substituteFrom").map((reference) => dataOf(referredTo(reference, object, context)));
}
