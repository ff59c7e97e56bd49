import { distinctBy } from "../source/collections";
import { generatedPrefix, withoutOrdinal } from "../kubernetes/binding";
import { isSample } from "../kubernetes/build-role";
import type { KubeObject } from "../kubernetes/object";
import { isOperated } from "../kubernetes/operated";
import { Claim } from "../kubernetes/storage";
import { isWorkload } from "../kubernetes/workload";
import { buildOf } from "../builds/build";
import { KEY } from "../index/keys";
import { inOrder, isNeighbour, type Graph } from "../graph/graph";
import { podCountOf } from "../graph/pods";

/** A manifest or a template, and how many claims the cluster surely gets from it. */
export interface CountedClaim {
  readonly claim: Claim;
  readonly count: number;
}

/** The claims that are certain to be in the namespace of a ResourceQuota or a LimitRange. */
export function claimsUnder(graph: Graph, limit: KubeObject): CountedClaim[] {
  const { namespace, site } = limit;
  // Two versions of one limit are alternatives.
  if (
    graph.beside(KEY.named(limit.kind, limit.name), limit).some((one) => one !== limit && one.namespace === namespace)
  )
    return [];
  const isUnder = (object: KubeObject) => {
    if (object.namespace !== namespace) return false;
    const isInCluster = namespace !== undefined && site.cluster !== undefined && object.site.cluster === site.cluster;
    return (
      isNeighbour(limit, object) || (isInCluster && !isSample(object.site.build) && !buildOf(object)?.recipe.isPreview)
    );
  };
  const objects = [KEY.all("PersistentVolumeClaim"), KEY.workloads, KEY.operated].flatMap((key) =>
    site.cluster === undefined ? graph.beside(key, limit) : graph.everywhere(key),
  );
  const counted = distinctBy(inOrder(objects.filter(isUnder)), ({ title }) => title).flatMap(
    (object): CountedClaim[] => {
      if (object instanceof Claim) return [{ claim: object, count: 1 }];
      if (isOperated(object))
        return object.claims
          .filter(({ storage }) => !storage.isScratch)
          .map((claim) => ({ claim, count: claim.count ?? 0 }));
      if (!isWorkload(object) || object.isBatch || object.kind === "DaemonSet") return [];
      return object.ownClaims.map((claim) => ({ claim, count: podCountOf(graph, object)?.min ?? 0 }));
    },
  );
  // A StatefulSet or an operator adopts a claim that has a manifest of its own.
  const written = counted.flatMap(({ claim }) => (claim.owner ? [] : (withoutOrdinal(claim.displayName) ?? [])));
  const adoptedBy = (claim: Claim) => written.filter((prefix) => prefix === generatedPrefix(claim)).length;
  return counted
    .map(({ claim, count }) => ({ claim, count: count - adoptedBy(claim) }))
    .filter(({ count }) => count > 0);
}
