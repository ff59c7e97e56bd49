import { distinctBy } from "../source/collections";
import { containersOf, type Container } from "../kubernetes/container";
import { onlyNode } from "../kubernetes/nodes";
import { couldBeEqual, type KubeObject } from "../kubernetes/object";
import { OperatorClaim } from "../kubernetes/operated";
import { Claim, Volume } from "../kubernetes/storage";
import { isWorkload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import type { Graph } from "../graph/graph";
import { claimsAround } from "../storage/claims";
import { classOf } from "../storage/classes";
import { hasFixedSize, volumesOf } from "../storage/volumes";
import { isFailing, type ClaimChange } from "./claims/claim-change";
import { claimsHeldBy } from "./claims/held-claims";
import type { Edit } from "./delivery/updates";
import type { Comparison } from "./matching/comparison";
import { replacementsOf } from "./matching/replacements";
import { counterpartOf, type BeforeAndAfter } from "./mounts/containers";
import { carriesDataOver, diskOf, disksOf, type Disk } from "./mounts/disks";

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
  const moves = [
    ...remountsIn(comparison).flatMap((remount) => moveOfMount(comparison, remount) ?? []),
    ...claimChanges.flatMap((one) => moveOfClaim(comparison, one, claimChanges) ?? []),
    ...edits.flatMap((edit) => movesOfVolume(comparison.before, edit)),
  ];
  return distinctBy(moves, ({ claim }) => claim).filter(
    ({ claim }) => !(claim instanceof OperatorClaim) && !claim.site.isLive,
  );
}

/** Another claim whose data the manifests look for under the name that this move gives. One name takes one volume. */
export function rivalOf(
  moves: readonly NeededMove[],
  { name, claim, next, target }: NeededMove,
): NeededMove | undefined {
  const isInSamePlace = (other: NeededMove) =>
    other.next === next && (next !== undefined || other.claim.site.folder === claim.site.folder);
  return target.name === undefined
    ? undefined
    : moves.find((other) => other.target.name === target.name && other.name !== name && isInSamePlace(other));
}

/** A place where a container had a claim, in a workload that the change edits or replaces. */
export interface Remount {
  readonly containers: BeforeAndAfter<Container>;
  readonly name: string;
  readonly claim: Claim | undefined;
  readonly path: string | undefined;
  /** What it now has at that path, from the same directory of the volume. */
  readonly next: Disk | undefined;
}

export function remountsIn(comparison: Comparison): Remount[] {
  const { before, after, units } = comparison;
  const olds = units.before.flatMap(({ objects }) => objects).filter(isWorkload);
  return olds.flatMap((workload) => {
    if (comparison.successorOf(workload) === workload || disksOf(before, workload).length === 0) return [];
    const [replacement] = replacementsOf(comparison, workload);
    if (!replacement) return [];
    return containersOf(workload).flatMap((container) => {
      const counterpart = counterpartOf(comparison, container, replacement);
      if (!counterpart) return [];
      return container.mounts.flatMap((mount) => {
        const { claim, claimName: name } = diskOf(before, workload, mount.volumeName) ?? {};
        if (name === undefined) return [];
        const there = counterpart.mounts.find(
          ({ path, directory }) => path === mount.path && directory === mount.directory,
        );
        const next = there && diskOf(after, replacement, there.volumeName);
        return { containers: { before: container, after: counterpart }, name, claim, path: mount.path, next };
      });
    });
  });
}

/** Where a container finds a new claim in the very place where it had an old one. */
function moveOfMount(comparison: Comparison, { containers, name, claim, next }: Remount): NeededMove | undefined {
  if (!claim || next?.claimName === undefined) return undefined;
  const { namespace: now } = containers.after.workload;
  const namespace = couldBeEqual(containers.before.workload.namespace, now) ? undefined : now;
  if (next.claimName === name && namespace === undefined) return undefined;
  const hasData =
    next.claim &&
    (isLive(comparison, next.claim) || carriesDataOver(comparison, { name, claim, isDestroyed: false }, next.claim));
  const address = { name: next.claimName === name ? undefined : next.claimName, namespace };
  return hasData ? undefined : moveTo(comparison, name, claim, next.claim, address);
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
  const misfit = misfitOf(before, claim, after, next);
  if (misfit) {
    const className = next && classOf(after, next).name;
    const isPossible = misfit.wantsCopy && className && address.namespace === undefined;
    return isPossible ? { name, claim, next, target: { ...address, className, size } } : undefined;
  }
  if (isReaddressed) return { name, claim, next, target: address };
  return claim.owner && size !== undefined ? { name, claim, next, target: { size } } : undefined;
}

/** Why the volume of an old claim cannot be that of a new one. */
export interface Misfit {
  /** A clause of plain text. */
  readonly why: string;
  /** The manifests ask for a volume of another kind, to which the files can be copied. */
  readonly wantsCopy: boolean;
  /** No volume at all could hold the old data and serve the new claim. */
  readonly isFinal: boolean;
}

/**
 * Whether the old volume can serve the new claim, and the manifests still have that volume under its name. A claim that is only
 * mounted has no `next`.
 */
export function misfitOf(before: Graph, old: Claim, after: Graph, next: Claim | undefined): Misfit | undefined {
  if (next && !couldBeEqual(old.volumeMode, next.volumeMode)) {
    const why = `${next.title} has the volumeMode ${next.volumeMode ?? ""}, and the old volume has ${old.volumeMode ?? ""}`;
    return { why, wantsCopy: false, isFinal: true };
  }
  if (next && asksForOtherKind(before, old, after, next)) {
    const hasFiles = old.volumeMode === "Filesystem" && next.volumeMode === "Filesystem";
    const why = `${next.title} asks for another class, size or mode than the old volume has`;
    return { why, wantsCopy: hasFiles, isFinal: !hasFiles };
  }
  const why = goneVolumeOf(before, old, after) ?? (next && otherVolumeOf(before, old, after, next));
  return why === undefined ? undefined : { why, wantsCopy: false, isFinal: false };
}

function asksForOtherKind(before: Graph, old: Claim, after: Graph, next: Claim): boolean {
  const growth = (next.bytes ?? NaN) - (old.bytes ?? NaN);
  const className = next.className?.string;
  return (
    (className !== undefined && className !== classOf(before, old).name) ||
    growth < 0 ||
    (growth > 0 && hasFixedSize(after, next)) ||
    !couldBeEqual(old.accessModes?.join(), next.accessModes?.join())
  );
}

const hasVolume = (graph: Graph, name: string | undefined, { site }: Claim) =>
  graph
    .everywhere(KEY.named("PersistentVolume", name))
    .some((one) => !one.site.isLive && couldBeEqual(one.site.cluster, site.cluster));

/** An apply that prunes would delete it. Under a new name it is a second volume on the same disk. */
function goneVolumeOf(before: Graph, old: Claim, after: Graph): string | undefined {
  const { volumes, pairing } = volumesOf(before, old);
  const gone = volumes.filter(({ name, site }) => !site.isLive && !hasVolume(after, name, old));
  // A claim that names no volume may have any of those that fit.
  const mayHaveAnother = pairing === "unnamed" && gone.length < volumes.length;
  return gone[0] && !mayHaveAnother ? `the manifests no longer have ${gone[0].title}, which holds the data` : undefined;
}

function otherVolumeOf(before: Graph, old: Claim, after: Graph, next: Claim): string | undefined {
  const namesFor = (graph: Graph, claim: Claim) =>
    claim.volumeName ? [claim.volumeName.string] : volumesOf(graph, claim).volumes.map(({ name }) => name);
  const isPaired = next.volumeName !== undefined || volumesOf(after, next).pairing === "volume-names-claim";
  const wanted = isPaired ? namesFor(after, next) : [];
  const olds = namesFor(before, old);
  // The name of a provisioned volume is not known, so it can be any that the manifests did not have.
  const mayBeOld = (name: string | undefined) =>
    olds.length > 0 ? olds.some((one) => couldBeEqual(one, name)) : !hasVolume(before, name, old);
  if (wanted.length === 0 || wanted.some(mayBeOld)) return undefined;
  return `${next.title} is to get volume "${wanted[0] ?? ""}", which is not the one that holds the data`;
}
