import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { lineThatRemoves } from "../causes/triggers";
import { HOLDER_KEYS } from "../claims/held-claims";
import type { Removals } from "../delivery/removals";
import type { Comparison } from "../matching/comparison";
import { sourceFileOf } from "../matching/replacements";
import { placeAt, type Gap } from "./gap";

/** A namespace that is deleted takes along whatever others put there. Its own app's claims have fates of their own. */
export function gapsInNamespaces(comparison: Comparison, removals: Removals): Gap[] {
  const { before, past, live } = comparison;
  return removals.namespaces.flatMap((namespace): Gap | [] => {
    const { name, site, title } = namespace;
    const isInside = (one: Pick<KubeObject, "namespace" | "site">) =>
      (one.namespace === name || (one.namespace === undefined && one.site.folder === site.folder)) &&
      couldBeEqual(one.site.cluster, site.cluster) &&
      live.before.isLive(one.site.scopes[0] ?? "");
    const isKnown =
      HOLDER_KEYS.some((key) => before.everywhere(key).some(isInside)) ||
      past.buildSet.builds.some(
        ({ partial, recipe, site: own }) => partial && isInside({ namespace: recipe.namespace, site: own }),
      );
    if (isKnown || !removals.withNamespace({ namespace: name, site })) return [];
    const { reason = "", first = namespace } = removals.of(namespace) ?? {};
    return {
      ...placeAt(comparison, lineThatRemoves(comparison, first)),
      cause: "unknown-contents",
      reason: `${title} is deleted with all that is in it, and these manifests do not show what runs there. ${reason.replace(/\.$/, "")}`,
      remedy: `Look at \`kubectl get pvc --namespace ${namespace.displayName}\`.`,
      unit: comparison.units.before.find(({ id }) => id === site.scopes[0]),
      namedIn: sourceFileOf(namespace),
    };
  });
}
