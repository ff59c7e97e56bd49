import type { Json, Value } from "../../source/value";
import { OperatorClaim, ownWayOf } from "../../kubernetes/operated";
import { parseQuantity } from "../../kubernetes/quantity";
import { REQUIRED } from "../../kubernetes/pod-terms";
import { ACCESS_MODES, type Claim } from "../../kubernetes/storage";
import type { Workload } from "../../kubernetes/workload";
import { backendOf } from "../../storage/backend";
import { hasFixedSize } from "../../storage/volumes";
import type { Graph } from "../../graph/graph";
import type { Misfit, MoveTarget } from "../../changes/moves";
import { CannotPlan } from "./refusal";
import { kindOf, type MoveRequest } from "./request";

export const isObjectName = (name: string): boolean => /^[a-z\d]([-a-z\d.]{0,251}[a-z\d])?$/.test(name);

const isLabel = (name: string) => /^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/.test(name);

const isSize = (text: string) => !/\s/.test(text) && (parseQuantity(text) ?? 0) >= 1;

/** Refuses a target that no cluster could have, or whose parts do not go together. */
export function checkTarget({ name, namespace, node, className, size }: MoveTarget): void {
  for (const [noun, text] of Object.entries({ claim: name, namespace, node, class: className })) {
    if (text !== undefined && !(noun === "namespace" ? isLabel(text) : isObjectName(text)))
      throw new CannotPlan(`"${text}" is not a valid ${noun} name. Use lower-case letters, digits and dashes`);
  }
  if (size !== undefined && !isSize(size)) throw new CannotPlan(`"${size}" is not a valid size. Write it like 5Gi`);
  if (node !== undefined && (name ?? namespace ?? className ?? size) !== undefined)
    throw new CannotPlan("a move to another node cannot change anything else. Make one move after the other");
  if (namespace !== undefined && className !== undefined)
    throw new CannotPlan("a copy stays in its namespace. Make one move after the other");
  if (size !== undefined && className === undefined && (name ?? namespace) !== undefined)
    throw new CannotPlan("a volume that is only bound again keeps its size. Give a class too, or grow it afterwards");
}

export function checkIsMovable(claim: Claim, name: string): void {
  if (!(claim instanceof OperatorClaim)) return;
  const { operator, title } = claim.owner;
  throw new CannotPlan(
    `claim "${name}" belongs to ${title}, and ${operator.name} would undo a move. ${ownWayOf(operator).slice(0, -1)}`,
  );
}

/** Refuses a target that does not suit the claim, which is now called `name` and is in namespace `from`. */
export function checkSuits(
  graph: Graph,
  claim: Claim,
  name: string,
  from: string | undefined,
  target: MoveTarget,
): void {
  checkIsMovable(claim, name);
  if (target.namespace !== undefined && target.namespace === from)
    throw new CannotPlan(
      `${claim.title} is in namespace "${from}" already. To move it there, give its old one as NAMESPACE/NAME`,
    );
  if (target.name === name) throw new CannotPlan(`the claim is called "${name}" already`);
  const kind = kindOf(target);
  const backend = kind === "repin" ? backendOf(graph, claim) : undefined;
  if (backend && !backend.isAssumed && backend.kind !== "node-local")
    throw new CannotPlan(`${claim.title} is not pinned to a node, since ${backend.evidence}`);
  if (kind === "copy" && claim.volumeMode === "Block")
    throw new CannotPlan(`${claim.title} is a raw block device, and a move copies files`);
}

/** Refuses a move after which the manifests could not be applied, or would not lead to the data. */
export function checkFits(misfit: Misfit | undefined, next: Claim | undefined, target: MoveTarget): void {
  if (!misfit) return;
  const { why, wantsCopy, isFinal } = misfit;
  const kind = kindOf(target);
  if (isFinal) throw new CannotPlan(`${why}. No move can change that`);
  // Only a new claim on the old volume is at stake. A StatefulSet takes a claim that exists as it is.
  if (kind !== "rebind" || (wantsCopy && next?.owner)) return;
  if (!wantsCopy) throw new CannotPlan(`${why}. Keep the old volume under its name, and give it to the new claim`);
  throw new CannotPlan(
    `${why}. ${target.namespace === undefined ? "Give a class too, for a copy" : "Make one change after the other"}`,
  );
}

/** `claim` is as the cluster has it, and `now` as the manifests do, which may have made its class able to grow. */
export function checkGrowth(graph: Graph, claim: Claim, now: Claim | undefined, { size = "" }: MoveTarget): void {
  const copying = `To copy it to a volume of that size, give its class${claim.className?.string ? `, ${claim.className.string},` : ""} too`;
  if ((parseQuantity(size) ?? 0) < (claim.bytes ?? 0))
    throw new CannotPlan(`${claim.title} cannot shrink in place. ${copying}`);
  if (hasFixedSize(graph, now ?? claim))
    throw new CannotPlan(`the class of ${claim.title} does not have allowVolumeExpansion: true. ${copying}`);
  if (!claim.owner) throw new CannotPlan(`${claim.title} needs no script to grow. Raise the size in its manifest`);
}

/** The new claim is made as its manifest describes it, so that the next apply finds nothing to refuse. */
export function completed(target: MoveTarget, { size, accessModes = [] }: Claim): MoveRequest["target"] {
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
