import type { Json, Value } from "../../source/value";
import { parseQuantity } from "../../kubernetes/quantity";
import { REQUIRED } from "../../kubernetes/pod-terms";
import { ACCESS_MODES, type Claim } from "../../kubernetes/storage";
import type { Workload } from "../../kubernetes/workload";
import { backendOf } from "../../storage/backend";
import type { Graph } from "../../graph/graph";
import { CannotPlan } from "./refusal";
import { destinationOf, type ClassTarget, type MoveTarget } from "./request";

export const isObjectName = (name: string): boolean => /^[a-z\d]([-a-z\d.]{0,251}[a-z\d])?$/.test(name);

const isLabel = (name: string) => /^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/.test(name);

const isSize = (text: string) => !/\s/.test(text) && (parseQuantity(text) ?? 0) >= 1;

/** Refuses a target that no cluster could have, or that does not suit the claim. `from` is the claim's namespace. */
export function checkTarget(graph: Graph, claim: Claim, from: string | undefined, target: MoveTarget): void {
  const name = destinationOf(target);
  if (!(target.kind === "namespace" ? isLabel(name) : isObjectName(name))) {
    throw new CannotPlan(`"${name}" is not a valid ${target.kind} name. Use lower-case letters, digits and dashes`);
  }
  if (target.kind === "namespace" && name === from) {
    throw new CannotPlan(
      `${claim.title} is in namespace "${name}" already. To move it there, give its old one as NAMESPACE/NAME`,
    );
  }
  const backend = target.kind === "node" ? backendOf(graph, claim) : undefined;
  if (backend && !backend.isAssumed && backend.kind !== "node-local") {
    throw new CannotPlan(`${claim.title} is not pinned to a node, since ${backend.evidence}`);
  }
  if (target.kind !== "class") return;
  if (target.size !== undefined && !isSize(target.size)) {
    throw new CannotPlan(`"${target.size}" is not a valid size. Write it like 5Gi`);
  }
  if (claim.volumeMode === "Block")
    throw new CannotPlan(`${claim.title} is a raw block device, and a move copies files`);
}

/** The new claim is made as the manifest describes it, so that the next apply finds nothing to refuse. */
export function completed(target: ClassTarget, { size, accessModes = [] }: Claim): ClassTarget {
  const hasModes = accessModes.length > 0 && accessModes.every((mode) => ACCESS_MODES.includes(mode));
  return {
    ...target,
    size: target.size ?? (isSize(size?.string ?? "") ? size?.string : undefined),
    accessModes: hasModes ? accessModes : undefined,
  };
}

/** A new volume may be pinned to where its first pod runs, so that has to be where the workload can. */
export function placementOf(users: readonly Workload[]): Json {
  const { podSpec, nodeName } = users.find(({ isBatch }) => !isBatch) ?? users[0] ?? {};
  const known = (value: Value | undefined) => (value?.hasUnknown ? undefined : value?.toJSON());
  // A pod with a nodeName skips the scheduler, and a class that waits for a pod would wait for ever.
  const onNamedNode = nodeName?.string && {
    nodeSelectorTerms: [{ matchFields: [{ key: "metadata.name", operator: "In", values: [nodeName.string] }] }],
  };
  const required = onNamedNode ?? known(podSpec?.get("affinity", "nodeAffinity", REQUIRED));
  return {
    nodeSelector: known(podSpec?.get("nodeSelector")),
    tolerations: known(podSpec?.get("tolerations")),
    affinity: required ? { nodeAffinity: { [REQUIRED]: required } } : undefined,
  };
}
