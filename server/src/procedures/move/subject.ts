import type { Value } from "../../source/value";
import { generatedPrefix } from "../../kubernetes/binding";
import type { KubeObject } from "../../kubernetes/object";
import { OperatorClaim } from "../../kubernetes/operated";
import { referenceOf } from "../../plan/gate";
import { Claim, StorageClass } from "../../kubernetes/storage";
import { Workload } from "../../kubernetes/workload";
import { claimsAround } from "../../storage/claims";
import type { Explorer } from "../../graph/explorer";

export interface Subject {
  /** `NAME` or `NAMESPACE/NAME`. */
  readonly reference: string;
  readonly claim: Claim;
}

/**
 * The claims that a move could be about when it starts from this object. The cluster has what was committed,
 * so that version is the one to ask.
 */
export function movableClaimsOf(graph: Explorer, object: KubeObject): Subject[] {
  if (object instanceof StorageClass) return [];
  const { past } = graph;
  const committed = past && graph.committedVersionOf(object);
  if (committed) return claimsAround(past, committed).flatMap(subjectOf);
  const isCommitted = (claim: Claim) => !past || graph.committedVersionOf(claim.owner ?? claim) !== undefined;
  return claimsAround(graph, object).filter(isCommitted).flatMap(subjectOf);
}

/** The claims and claim templates that an object defines. */
export function claimsIn(object: KubeObject): readonly Claim[] {
  return object instanceof Workload ? object.claimTemplates : object instanceof Claim ? [object] : [];
}

/** An ephemeral claim goes with its pod, so it has nothing to move. */
export function subjectOf(claim: Claim): Subject[] {
  const isEphemeral = claim.owner instanceof Workload && !claim.owner.claimTemplates.includes(claim);
  const names = claim instanceof OperatorClaim ? claim.names : isEphemeral ? [] : [nameInCluster(claim) ?? []].flat();
  return names.map((name) => ({ reference: referenceOf({ name, namespace: claim.namespace }), claim }));
}

/** For a StatefulSet's template, that of its first pod's claim. */
export function nameInCluster(claim: Claim): string | undefined {
  const prefix = generatedPrefix(claim);
  return claim.owner ? prefix && `${prefix}-${claim.owner.spec("ordinals", "start")?.integer ?? 0}` : claim.name;
}

/** The claim that a workload means by the volume, the mount or the template that `isPointedAt` picks. */
export function claimNameAt(workload: Workload, isPointedAt: (value: Value) => boolean): string | undefined {
  const mounted = workload.mounts.find(isPointedAt)?.get("name")?.text;
  const isMeant = (value: Value, name: string | undefined) =>
    isPointedAt(value) || (name !== undefined && name === mounted);
  const template = workload.claimTemplates.find(({ value, name }) => isMeant(value, name));
  if (template) return nameInCluster(template);
  return workload.volumes.find(({ written, name }) => isMeant(written, name))?.claimName?.string;
}
