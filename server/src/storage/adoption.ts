import { groupBy } from "../source/collections";
import { generatedPrefix, withoutOrdinal } from "../kubernetes/binding";
import { Claim } from "../kubernetes/storage";
import { isWorkload, type Workload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import { compareObjects } from "../index/object-index";
import { canSee, query, type Graph } from "../graph/graph";
import { templatesBehind } from "./mounts";
import { operatorClaimsNamed } from "./operators";
import { podCountOf } from "../graph/pods";
import { resolve } from "../graph/references";

// A StatefulSet makes a claim only if there is none of that name. It adopts one that is written out.

/** The claim templates that would take this claim for one of their own. */
export function templatesAdopting(graph: Graph, claim: Claim): Claim[] {
  const { name, kind, owner } = claim;
  if (owner || name === undefined) return [];
  return templatesBehind(graph, claim, name).filter((template) =>
    resolve(graph, template, kind, name).matches.includes(claim),
  );
}

/** The StatefulSets with a pod that mounts this claim, each with the template through which it does. */
export function adoptersOf(graph: Graph, claim: Claim): { workload: Workload; template: Claim }[] {
  const ordinal = Number(claim.name?.split("-").at(-1));
  return templatesAdopting(graph, claim).flatMap((template) => {
    const workload = template.owner;
    if (!isWorkload(workload)) return [];
    const index = ordinal - (workload.spec("ordinals", "start")?.integer ?? 0);
    return index >= 0 && index < (podCountOf(graph, workload)?.max ?? Infinity) ? { workload, template } : [];
  });
}

const claimsByPrefix = query((graph) => {
  const claims = graph.everywhere(KEY.all("PersistentVolumeClaim")).filter((claim) => claim instanceof Claim);
  return groupBy(claims, ({ name = "" }) => withoutOrdinal(name));
});

/** The written claims whose names are a prefix and an ordinal. */
export function claimsNumbered(graph: Graph, prefix: string | undefined): Claim[] {
  return prefix === undefined ? [] : (claimsByPrefix(graph, graph).get(prefix) ?? []).toSorted(compareObjects);
}

export function claimsAdoptedBy(graph: Graph, template: Claim): Claim[] {
  const claims = claimsNumbered(graph, generatedPrefix(template));
  return claims.filter((claim) => templatesAdopting(graph, claim).includes(template));
}

/** Whether a StatefulSet or an operator makes a claim of this name, or the cluster is said to have one. */
export function isMadeElsewhere(graph: Graph, claim: Claim): boolean {
  const { name, kind } = claim;
  if (name === undefined) return false;
  const live = graph.cluster(claim).live(KEY.named(kind, name));
  return (
    graph.config(claim).isExternalClaim(name) ||
    live.some((one) => canSee(claim, one)) ||
    templatesBehind(graph, claim, name).length + operatorClaimsNamed(graph, claim, name).length > 0
  );
}
