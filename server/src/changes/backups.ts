import { isSameValue, type Value } from "../source/value";
import { differencesAt } from "../kubernetes/differences";
import type { KubeObject } from "../kubernetes/object";
import { isWorkload } from "../kubernetes/workload";
import { KEY } from "../index/keys";
import { coverageOf, isBackup, unreadSchedulersOf, type Backup } from "../storage/backups/protection";
import { BACKUP_KINDS, BACKUP_TOOLS } from "../storage/backups/tools";
import { claimsMountedBy, usersOf } from "../storage/mounts";
import type { HeldClaim } from "./claims/claim-change";
import { claimsHeldBy, HOLDER_KEYS } from "./claims/held-claims";
import type { Comparison } from "./matching/comparison";

/** A claim that lives on, and that no copy is made of any more. */
export interface DroppedBackup {
  readonly next: HeldClaim;
  readonly lost: Backup;
  /** A snapshot is still taken, where there was a copy. */
  readonly hasSnapshot: boolean;
  /** The object and the value of the present that bring it about, as far as one can be told. */
  readonly within: KubeObject;
  readonly at: Value;
}

/** Whether an edit of it can change what is backed up beyond its own claims. */
const steersBackups = ({ kind, displayName }: KubeObject): boolean =>
  [...BACKUP_KINDS, "Namespace", "StorageClass"].includes(kind) || /velero|k8up|^node-agent$/.test(displayName);

export function droppedBackupsOf(comparison: Comparison): DroppedBackup[] {
  const { before, after, live, pairs, gone } = comparison;
  if (BACKUP_TOOLS.every(({ kind }) => before.everywhere(KEY.all(kind)).length === 0)) return [];
  const edited = pairs.filter((pair) => !isSameValue(pair.before.object.value, pair.after.object.value));
  const changed = [...edited.map((pair) => pair.before), ...gone].map(({ object }) => object);
  const holders = changed.some(steersBackups)
    ? HOLDER_KEYS.flatMap((key) => before.everywhere(key))
    : changed.flatMap((one) => [
        one,
        ...(isWorkload(one) ? claimsMountedBy(before, one).map(({ claim }) => claim) : []),
      ]);

  return [...new Set(holders)].filter(live.before.has).flatMap((holder) => {
    const successor = comparison.successorOf(holder);
    const nexts = successor && live.after.has(successor) ? claimsHeldBy(after, successor) : [];
    return claimsHeldBy(before, holder).flatMap(({ claim, name }): DroppedBackup | [] => {
      const next = nexts.find((one) => one.name === name);
      const had = next ? coverageOf(before, claim, { name, isDeployed: live.before.has }).filter(isBackup) : [];
      const lost = had.find(({ is }) => is === "copy") ?? had[0];
      if (!next || !lost) return [];
      const has = coverageOf(after, next.claim, { name, isDeployed: live.after.has });
      if (has.some(({ is }) => [lost.is, "copy", "unknown"].includes(is))) return [];
      // What could not be read before either is taken to stay as it was.
      const unread = new Set(unreadSchedulersOf(before, claim).map(({ id }) => id));
      if (unreadSchedulersOf(after, next.claim).some(({ id }) => !unread.has(id))) return [];
      const users = isWorkload(holder) ? [] : usersOf(before, claim).map(({ workload }) => workload);
      const cause = [lost.schedule, holder, ...users].flatMap((one) => editIn(comparison, one) ?? [])[0];
      return { next, lost, hasSnapshot: has.some(isBackup), within: next.holder, at: next.claim.heading, ...cause };
    });
  });
}

/** The first value that an object has anew, outside its containers. */
function editIn(comparison: Comparison, old: KubeObject): Pick<DroppedBackup, "within" | "at"> | undefined {
  const within = comparison.successorOf(old);
  const differences = within ? differencesAt([], old.value, within.value) : [];
  const [first] = differences.filter(({ path }) => !path.includes("containers"));
  return within && first && { within, at: first.after ?? within.heading };
}
