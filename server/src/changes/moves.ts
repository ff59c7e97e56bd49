import { distinctBy } from "../source/collections";
import { containersOf } from "../kubernetes/container";
import { onlyNode } from "../kubernetes/nodes";
import { couldBeEqual, type KubeObject } from "../kubernetes/object";
import { OperatorClaim } from "../kubernetes/operated";
import { Claim, Volume } from "../kubernetes/storage";
import { isWorkload, type Workload } from "../kubernetes/workload";
import type { Graph } from "../graph/graph";
import { claimsAround } from "../storage/claims";
import { classOf } from "../storage/classes";
import { hasFixedSize } from "../storage/volumes";
import { isFailing, type ClaimChange } from "./claims/claim-change";
import { claimsHeldBy } from "./claims/held-claims";
import type { Edit } from "./delivery/updates";
import type { Comparison } from "./matching/comparison";
import { replacementsOf } from "./matching/replacements";
import { counterpartOf } from "./mounts/containers";
import { carriesDataOver, diskOf, disksOf } from "./mounts/disks";

/** What is to be different about a claim. All else stays. */
export interface MoveTarget {
  readonly name?: string | undefined;
  readonly namespace?: string | undefined;
  readonly node?: string | undefined;
  /** The data is copied to a new volume of this class, which may be the present one. */
  readonly className?: string | undefined;
  readonly size?: string | undefined;
}

/** A change of the manifests that keeps its data only if somebody makes this move in the cluster first. */
export interface NeededMove {
  /** In the cluster. Of a template's claims it is the first, and the others go along. */
  readonly name: string;
  /** The manifest or the template of the past, and of the present. */
  readonly claim: Claim;
  readonly next: Claim | undefined;
  readonly target: MoveTarget;
}

export function movesNeededBy(
  comparison: Comparison,
  edits: readonly Edit[],
  claimChanges: readonly ClaimChange[],
): NeededMove[] {
  const olds = comparison.units.before.flatMap(({ objects }) => objects).filter(isWorkload);
  const moves = [
    ...olds.flatMap((workload) => movesOfMounts(comparison, workload)),
    ...claimChanges.flatMap((one) => moveOfClaim(comparison, one, claimChanges) ?? []),
    ...edits.flatMap((edit) => movesOfVolume(comparison.before, edit)),
  ];
  return distinctBy(moves, ({ claim }) => claim).filter(
    ({ claim }) => !(claim instanceof OperatorClaim) && !claim.site.isLive,
  );
}

/** Where a container finds a new claim in the very place where it had an old one. */
function movesOfMounts(comparison: Comparison, workload: Workload): NeededMove[] {
  const { before, after } = comparison;
  if (comparison.successorOf(workload) === workload) return [];
  const [replacement] = disksOf(before, workload).length > 0 ? replacementsOf(comparison, workload) : [];
  if (!replacement) return [];
  return containersOf(workload).flatMap((container) =>
    container.mounts.flatMap((mount) => {
      const there = counterpartOf(comparison, container, replacement)?.mounts.find(
        ({ path, directory }) => path === mount.path && directory === mount.directory,
      );
      const { claim, claimName: name } = diskOf(before, workload, mount.volumeName) ?? {};
      const next = there && diskOf(after, replacement, there.volumeName);
      if (!claim || name === undefined || next?.claimName === undefined) return [];
      const namespace = couldBeEqual(workload.namespace, replacement.namespace) ? undefined : replacement.namespace;
      if (next.claimName === name && namespace === undefined) return [];
      const hasData =
        next.claim &&
        (isLive(comparison, next.claim) ||
          carriesDataOver(comparison, { name, claim, isDestroyed: false }, next.claim));
      const address = { name: next.claimName === name ? undefined : next.claimName, namespace };
      return (!hasData && moveTo(comparison, name, claim, next.claim, address)) || [];
    }),
  );
}

function isLive(comparison: Comparison, claim: Claim): boolean {
  const former = comparison.predecessorOf(claim.owner ?? claim);
  return claim.site.isLive === true || (former !== undefined && formOf(former, claim) !== undefined);
}

/** The claim itself, or the template of its name. */
const formOf = (holder: KubeObject, { name }: Claim) =>
  holder instanceof Claim
    ? holder
    : isWorkload(holder)
      ? holder.claimTemplates.find((one) => one.name === name)
      : undefined;

/** Where the claim keeps its name, and is refused, re-created by force or made again in another namespace. */
function moveOfClaim(comparison: Comparison, change: ClaimChange, all: readonly ClaimChange[]): NeededMove | undefined {
  const { action, cause, name, claim, holder, successor } = change;
  if (!isFailing(action)) return undefined;
  if (cause === "refused" || cause === "forced" || cause === "uninstalled") {
    const next = successor && formOf(successor, claim);
    return next && moveTo(comparison, name, claim, next, {});
  }
  const made = all.find(
    (one) =>
      one.action === "create" &&
      one.name === name &&
      one.holder.namespace !== holder.namespace &&
      comparison.formerSelfOf(one.holder) === holder,
  );
  return made && moveTo(comparison, name, claim, made.claim, { namespace: made.holder.namespace });
}

function movesOfVolume(
  graph: Graph,
  { before: { object: old }, after: { object: next }, refusals }: Edit,
): NeededMove[] {
  const node = next instanceof Volume && next.nodeLimit ? onlyNode([next.nodeLimit])?.string : undefined;
  if (node === undefined || refusals.length === 0 || refusals.some(({ field }) => field !== "nodeAffinity")) return [];
  return claimsAround(graph, old).flatMap((claim) =>
    claim.owner
      ? []
      : claimsHeldBy(graph, claim).map(({ name }) => ({ name, claim, next: undefined, target: { node } })),
  );
}

function moveTo(
  { before, after }: Comparison,
  name: string,
  claim: Claim,
  next: Claim | undefined,
  address: MoveTarget,
): NeededMove | undefined {
  const isReaddressed = (address.name ?? address.namespace) !== undefined;
  const size = next?.bytes === claim.bytes ? undefined : next?.size?.string;
  if (next && needsCopy(before, claim, after, next)) {
    const className = classOf(after, next).name;
    const isPossible =
      className &&
      address.namespace === undefined &&
      claim.volumeMode === "Filesystem" &&
      next.volumeMode === "Filesystem";
    return isPossible ? { name, claim, next, target: { ...address, className, size } } : undefined;
  }
  if (isReaddressed) return { name, claim, next, target: address };
  return claim.owner && size !== undefined ? { name, claim, next, target: { size } } : undefined;
}

/** Whether the volume of an old claim cannot serve what a new manifest asks for. */
export function needsCopy(before: Graph, old: Claim, after: Graph, next: Claim): boolean {
  const growth = (next.bytes ?? NaN) - (old.bytes ?? NaN);
  const className = next.className?.string;
  return (
    (className !== undefined && className !== classOf(before, old).name) ||
    growth < 0 ||
    (growth > 0 && hasFixedSize(after, next)) ||
    !couldBeEqual(old.accessModes?.join(), next.accessModes?.join())
  );
}
