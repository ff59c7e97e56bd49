import { isOperated, type Operated } from "../../kubernetes/operated";
import type { Claim } from "../../kubernetes/storage";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { canSee } from "../../graph/graph";
import { mountsOf, usersOf, type Mount } from "../../storage/mounts";
import { operatedUsersOf } from "../../storage/operators";
import type { ClaimChange } from "../claims/claim-change";
import type { Comparison } from "../matching/comparison";
import { replacementsOf, operatedReplacementsOf } from "../matching/replacements";
import { isReached, carriesDataOver, diskOfClaim, disksOf } from "./disks";

/** A claim that the manifests no longer have, and a workload that lives on without its data. */
export interface Drop {
  readonly claimChange: ClaimChange;
  readonly workload: Workload | Operated;
  /** The workload's volume in the place of the old one. */
  readonly mount: Mount | undefined;
  /** The new claim or claim template in its place. */
  readonly replacement: Claim | undefined;
}

export function dropsAmong(comparison: Comparison, claimChanges: readonly ClaimChange[]): Drop[] {
  const { before, after } = comparison;
  const isDropped = ({ successor, cause, action }: ClaimChange) =>
    (!successor && action !== "create") || cause === "template-gone";
  return claimChanges.filter(isDropped).flatMap((claimChange) => {
    const { claim: old, holder } = claimChange;
    if (isOperated(holder)) return dropsOfOperator(comparison, claimChange, holder);
    const users = isWorkload(holder)
      ? [{ workload: holder, name: old.name }]
      : usersOf(before, old).map(({ workload, volume }) => ({ workload, name: volume.name }));
    const ofWorkloads = users.flatMap((user) =>
      replacementsOf(comparison, user.workload).flatMap((workload): Drop | [] => {
        const mounts = mountsOf(after, workload);
        const isUnreadable = [workload.podSpec, workload.spec("volumeClaimTemplates")].some(
          (value) => value?.isUnknown,
        );
        if (isUnreadable || mounts.some((mount) => keepsData(comparison, claimChange, mount))) return [];
        if (hasSameDisk(comparison, claimChange, workload)) return [];
        const isNew = (claim: Claim | undefined): claim is Claim =>
          !!claim && !claim.site.isLive && !comparison.predecessorOf(claim);
        const mount =
          mounts.find(({ volume }) => volume.name === user.name) ?? mounts.find(({ claim }) => isNew(claim));
        if (mount?.claimName.isUnknown) return [];
        const oldNames = user.workload.claimTemplates.map(({ name }) => name);
        const template =
          workload.claimTemplates.find(({ name }) => name === user.name) ??
          workload.claimTemplates.find(({ name }) => !oldNames.includes(name));
        return { claimChange, workload, mount, replacement: isNew(mount?.claim) ? mount.claim : template };
      }),
    );
    return [...ofWorkloads, ...dropsOfNamedClaim(comparison, claimChange)];
  });
}

/** The claim is one that an operator made. A resource that restores from elsewhere does not start empty. */
function dropsOfOperator(comparison: Comparison, claimChange: ClaimChange, resource: Operated): Drop[] {
  const { operator } = resource;
  if (operator.isMover) return [];
  return operatedReplacementsOf(comparison, resource).flatMap((next): Drop | [] => {
    const isStillUsed =
      next.claims.some((claim) => claim.makes(claimChange.name)) ||
      next.claimNames.some(({ text }) => text === claimChange.name);
    if (operator.restoresFrom?.(next) || (claimChange.action === "orphan" && isStillUsed && canSee(resource, next)))
      return [];
    const isNew = ({ name }: Claim) => !claimChange.successor || resource.claims.every((claim) => claim.name !== name);
    return { claimChange, workload: next, mount: undefined, replacement: next.claims.find(isNew) };
  });
}

/** The claim was written out, and a custom resource that lives on ran on it. */
function dropsOfNamedClaim(comparison: Comparison, claimChange: ClaimChange): Drop[] {
  return operatedUsersOf(comparison.before, claimChange.claim)
    .flatMap(({ resource }) => (resource.operator.isMover ? [] : operatedReplacementsOf(comparison, resource)))
    .filter(
      ({ claimNames }) => claimChange.action !== "orphan" || !claimNames.some(({ text }) => text === claimChange.name),
    )
    .map((workload) => ({ claimChange, workload, mount: undefined, replacement: undefined }));
}

/** Whether a mount still leads to the old claim's data. Under its old name, it does only if nothing deletes the claim. */
function keepsData(comparison: Comparison, { action, name, claim: old }: ClaimChange, mount: Mount): boolean {
  const { claimName, workload, matches } = mount;
  // A name that is spelled out may be the very one that a chart derived from its release's.
  const mayBeSame = claimName.text === name || claimName.origin.isMadeUp !== old.nameValue?.origin.isMadeUp;
  if (action === "orphan" && mayBeSame && canSee(old, workload) && !matches.some((one) => one.name !== name))
    return true;
  return matches.some((claim) =>
    carriesDataOver(comparison, { name, claim: old, isDestroyed: action === "destroy" }, claim),
  );
}

/** Whether the workload reaches the old claim's export or disk by another way, or its data through a claim template. */
function hasSameDisk(comparison: Comparison, { action, name, claim }: ClaimChange, workload: Workload): boolean {
  const { address } = diskOfClaim(comparison.before, claim, name);
  const old = { name, claim, isDestroyed: action === "destroy" };
  return disksOf(comparison.after, workload).some(
    (disk) =>
      (address !== undefined && disk.address === address && !old.isDestroyed && isReached(comparison, disk)) ||
      (disk.claim !== undefined && carriesDataOver(comparison, old, disk.claim)),
  );
}
