import { isSameValue, type Value } from "../source/value";
import { listed } from "../source/wording";
import { differencesAt } from "../kubernetes/differences";
import type { KubeObject } from "../kubernetes/object";
import { isWorkload } from "../kubernetes/workload";
import type { Resource } from "../files/manifest-file";
import type { RenderedBuild } from "../builds/build";
import { KEY } from "../index/keys";
import type { Graph, Located } from "../graph/graph";
import { podCountOf } from "../graph/pods";
import { coverageOf, isBackup, titleOf, unreadSchedulersOf, type Backup } from "../storage/backups/protection";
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
  /** Where it is not certain: what may still cover it, as a clause. */
  readonly unless: string | undefined;
  /** The new or changed parts that could not be read, and that may have its schedule now. */
  readonly unread: readonly RenderedBuild[];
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
  // A volume policy and an ObjectStore are in no index, so no edit of one is among the pairs.
  const hasPolicy = before.everywhere(KEY.all("Schedule")).some((one) => one.spec("template", "resourcePolicy"));
  const holders =
    hasPolicy || changed.some(steersBackups)
      ? HOLDER_KEYS.flatMap((key) => before.everywhere(key))
      : [
          ...changed.flatMap((one) => [
            one,
            ...(isWorkload(one) ? claimsMountedBy(before, one).map(({ claim }) => claim) : []),
          ]),
          ...before.everywhere(KEY.all("Cluster")),
        ];
  const changedUnread = new Set(comparison.unread.after.map(({ unit }) => unit.id));

  return [...new Set(holders)].filter(live.before.has).flatMap((holder) => {
    const successor = comparison.successorOf(holder);
    const nexts = successor && live.after.has(successor) ? claimsHeldBy(after, successor) : [];
    return claimsHeldBy(before, holder).flatMap(({ claim, name }): DroppedBackup | [] => {
      const next = nexts.find((one) => one.name === name);
      const had = next ? coverageOf(before, claim, { name, isDeployed: live.before.has }).filter(isBackup) : [];
      const lost = had.find(({ is }) => is === "copy") ?? had[0];
      if (!next || !lost) return [];
      const has = coverageOf(after, next.claim, { name, isDeployed: live.after.has }).filter(
        (one) => !isBackup(one) || !lacksWhatItHad(comparison, holder, one),
      );
      if (has.some(({ is }) => is === lost.is || is === "copy")) return [];
      const users = isWorkload(holder) ? [] : usersOf(before, claim).map(({ workload }) => workload);
      const cause = [lost.schedule, holder, ...users].flatMap((one) => editIn(comparison, one) ?? [])[0];
      const open = has.find((one) => one.is === "unknown");
      // An app that is stopped writes nothing, and its backups go on when it does.
      if (open && cause && isWorkload(cause.within) && podCountOf(after, cause.within)?.max === 0) return [];
      const unread = unreadSchedulersOf(after, next.claim).filter(({ id }) => changedUnread.has(id));
      const ofUnread =
        unread.length > 0
          ? `${listed(unread.map(({ label }) => label))}, which could not be read, may cover it`
          : undefined;
      const unless = open ? `${titleOf(open)} may cover it, but ${open.why}` : ofUnread;
      return {
        next,
        lost,
        hasSnapshot: has.some(isBackup),
        unless,
        unread,
        within: next.holder,
        at: next.claim.heading,
        ...cause,
      };
    });
  });
}

function lacksWhatItHad({ before, after }: Comparison, holder: KubeObject, { needs, schedule }: Backup): boolean {
  if (!needs) return false;
  const isIn = (graph: Graph, user: KubeObject) =>
    graph.resourcesAppliedWith(user, needs.kind).some(({ resource }) => isIt(resource));
  const isIt = ({ kind, value }: Resource) => kind === needs.kind && value.get("metadata", "name")?.text === needs.name;
  const isElsewhere = ({ site }: Located) =>
    site.cluster === schedule.site.cluster && site.folder !== holder.site.folder;
  return isIn(before, holder) && !isIn(after, schedule) && !after.resourcesEverywhere(isIt).some(isElsewhere);
}

/** The first value that an object has anew, outside its containers. */
function editIn(comparison: Comparison, old: KubeObject): Pick<DroppedBackup, "within" | "at"> | undefined {
  const within = comparison.successorOf(old);
  const differences = within ? differencesAt([], old.value, within.value) : [];
  const [first] = differences.filter(({ path }) => !path.includes("containers"));
  return within && first && { within, at: first.after ?? within.heading };
}
