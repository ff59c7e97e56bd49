import { generatedPrefix } from "../../kubernetes/binding";
import type { KubeObject } from "../../kubernetes/object";
import { isOperated, OperatorClaim } from "../../kubernetes/operated";
import { Claim } from "../../kubernetes/storage";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import type { Graph } from "../../graph/graph";
import { podCountOf } from "../../graph/pods";
import { resolve } from "../../graph/references";
import type { HeldClaim } from "./claim-change";

const MOST_PODS = 1000;

/** Where the index keeps all that can hold claims. */
export const HOLDER_KEYS = [KEY.all("PersistentVolumeClaim"), KEY.workloads, KEY.operated];

/** The claims that applying an object leaves in the cluster. */
export function claimsHeldBy(graph: Graph, holder: KubeObject): HeldClaim[] {
  if (holder instanceof Claim) return [{ name: holder.displayName, claim: holder, holder }];
  if (isOperated(holder)) {
    return holder.claims
      .filter(({ storage }) => !storage.isScratch)
      .flatMap((claim) => claim.names.map((name) => ({ name, claim, holder })))
      .filter(({ name }) => !isWrittenOut(graph, holder, name));
  }
  if (!isWorkload(holder) || holder.claimTemplates.length === 0) return [];
  return claimsOfPods(graph, holder, 0, podCountOf(graph, holder)?.initial ?? 1);
}

/** The claims of a StatefulSet's pods, from one place in their order up to another. */
export function claimsOfPods(graph: Graph, holder: Workload, from: number, to: number): HeldClaim[] {
  const start = (holder.spec("ordinals", "start")?.integer ?? 0) + from;
  const length = Math.min(to - from, MOST_PODS);
  return holder.claimTemplates
    .flatMap((claim) => {
      const prefix = generatedPrefix(claim) ?? `${claim.displayName}-${holder.displayName}`;
      return Array.from({ length }, (_, index) => ({ name: `${prefix}-${start + index}`, claim, holder }));
    })
    .filter(({ name }) => !isWrittenOut(graph, holder, name));
}

/** A StatefulSet adopts a claim that has a manifest of its own. */
export function isWrittenOut(graph: Graph, holder: KubeObject, name: string): boolean {
  return resolve(graph, holder, "PersistentVolumeClaim", name).matches.some(({ site }) => !site.isLive);
}

/** Whether a claim is deleted along with its holder, or with its pod. */
export function goesWith({ claim, holder }: HeldClaim, when: "whenDeleted" | "whenScaled"): boolean {
  if (claim instanceof OperatorClaim) return claim.storage[when] === "deleted";
  return holder.spec("persistentVolumeClaimRetentionPolicy", when)?.text === "Delete";
}
