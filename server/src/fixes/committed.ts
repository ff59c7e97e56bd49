import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import { canSee, type Graph } from "../graph/graph";

/** The git revision's claim of this name within the holder's reach. */
export function committedClaim({ past }: Graph, holder: KubeObject, name: string | undefined): Claim | undefined {
  const isInReach = (claim: KubeObject): claim is Claim => claim instanceof Claim && canSee(holder, claim);
  return past?.nearest(holder.site.scopes, [KEY.named("PersistentVolumeClaim", name)], isInReach).matches[0];
}

/** Whether it has one. Nothing where there is no revision. */
export const isClaimCommitted = (graph: Graph, holder: KubeObject, name: string | undefined): boolean | undefined =>
  graph.past && committedClaim(graph, holder, name) !== undefined;
