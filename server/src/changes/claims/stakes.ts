import type { KubeObject, Site } from "../../kubernetes/object";
import { StorageClass, Volume } from "../../kubernetes/storage";
import { definitionOf } from "../../builds/sources";
import type { Graph } from "../../graph/graph";
import { isWorkload } from "../../kubernetes/workload";
import { claimsHeldBy } from "./held-claims";

/** A claim that a change puts at risk, as an approval names it. For a volume or a class that no claim is known to use, its own name. */
export interface ClaimId {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly site: Site;
}

export const idOfClaim = (name: string, { namespace, site }: KubeObject): ClaimId => ({ name, namespace, site });

/** The storage that an object is, makes or mounts. */
export function claimsAtStake(graph: Graph, object: KubeObject): ClaimId[] {
  if (object instanceof Volume || object instanceof StorageClass) {
    const claim = object instanceof Volume ? object.claimRef : undefined;
    const name = claim?.get("name")?.text ?? object.displayName;
    return [{ name, namespace: claim?.get("namespace")?.string, site: object.site }];
  }
  const mounted = isWorkload(object) ? object.volumes.flatMap(({ claimName }) => claimName?.text ?? []) : [];
  return [...claimsHeldBy(graph, object).map(({ name }) => name), ...mounted].map((name) => idOfClaim(name, object));
}

/** Whether changing or deleting an object can reach a claim. */
export function bearsOnData(graph: Graph, object: KubeObject): boolean {
  const isOwner =
    definitionOf({ kind: object.kind, apiVersion: object.value.get("apiVersion")?.text ?? "" }) !== undefined;
  return isOwner || object.kind === "Namespace" || claimsAtStake(graph, object).length > 0;
}
