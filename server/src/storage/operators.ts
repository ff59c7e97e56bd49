import type { Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import { isOperated, type Operated, type OperatorClaim } from "../kubernetes/operated";
import type { Claim } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import { canSee, type Graph, type Holder } from "../graph/graph";
import { referrersOf } from "../graph/references";

/** The claims of this name that the nearest custom resources have their operators make. */
export function operatorClaimsNamed(graph: Graph, holder: Holder, name: string): OperatorClaim[] {
  const makesIt = (object: KubeObject): object is Operated =>
    isOperated(object) && canSee(holder, object) && object.claims.some((claim) => claim.makes(name));
  const { matches } = graph.nearest(holder.site.scopes, [KEY.operatorMakes(name)], makesIt);
  return matches.flatMap(({ claims }) => claims.filter((claim) => claim.makes(name)));
}

/** The custom resources that name a written claim, each with the value that does. */
export function operatedUsersOf(graph: Graph, claim: Claim): { resource: Operated; at: Value }[] {
  if (claim.owner || claim.name === undefined) return [];
  return referrersOf(graph, claim, KEY.operatorNames(claim.name), "uncontested").flatMap(({ holder: resource }) =>
    isOperated(resource)
      ? resource.claimNames.filter(({ text }) => text === claim.name).map((at) => ({ resource, at }))
      : [],
  );
}
