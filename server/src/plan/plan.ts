import { fileOf, headSpan } from "../source/origin";
import type { Span } from "../source/text";
import { listed } from "../source/wording";
import type { KubeObject, Site } from "../kubernetes/object";
import { compareText, isWithin } from "../files/paths";
import { buildOf, type RenderedBuild } from "../builds/build";
import { snapshotAgesOf, type SnapshotAge } from "../index/snapshot-age";
import { describeProtection, protectionOf } from "../storage/backups/protection";
import { realSizeOf } from "../storage/live";
import { originToShow } from "../changes/causes/other-checkouts";
import type { Change } from "../changes/change";
import { isFailing, type Action, type Cause, type ClaimChange } from "../changes/claims/claim-change";
import { claimsHeldBy, HOLDER_KEYS } from "../changes/claims/held-claims";
import { idOfClaim } from "../changes/claims/stakes";
import { hasSameObjects, unitOf, type Unit } from "../changes/matching/units";
import { gapsOfEmptyRun } from "../changes/unread/files";
import type { Gap, Place } from "../changes/unread/gap";
import { canBeFetched } from "../builds/helm/address";
import type { Comparing } from "../service/comparing";
import { plannedFindingsOf, type PlannedFinding } from "./findings";
import { Gate, PASSES, type Judgement } from "./gate";
import { moveFor, type SuggestedMove } from "./moves";
import { safeRouteOf } from "./safe-routes";

/** What a change will do to the data, and whether it may be merged, as plain data for any presentation. */
export interface DataPlan {
  readonly fails: boolean;
  readonly claims: readonly PlannedClaim[];
  readonly findings: readonly PlannedFinding[];
  readonly notCompared: readonly NotCompared[];
  /** The mounts that go although their app keeps the disk, each in words. */
  readonly spareMounts: readonly string[];
  /** The changed files and builds that hold claims, and that nothing deploys. */
  readonly notDeployed: readonly string[];
  /** The same for those that only a pinned app reads, which gets them when it is promoted. */
  readonly notPromoted: readonly string[];
  /** How many of the claims that were read stay as they are. */
  readonly unchanged: number;
  /** How many builds cannot be read, and are the same on both sides. */
  readonly unread: number;
  /** How many releases were not rendered, since the change does not reach them. */
  readonly notReached: number;
  readonly snapshots: readonly SnapshotAge[];
}

export interface PlannedClaim extends Judgement {
  readonly action: Action;
  readonly cause: Cause;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly build: string;
  readonly cluster: string | undefined;
  readonly size: string | undefined;
  readonly reason: string;
  /** A deletion that waits for something else, which the reason names. */
  readonly isDelayed?: boolean;
  /** For a disk that would be destroyed: whether a backup is set up, as a sentence. */
  readonly backup: string | undefined;
  readonly safeRoute: string | undefined;
  /** What keeps the data, where a procedure can. */
  readonly moves: readonly SuggestedMove[];
  readonly span: Span;
  /** The line is in the git revision, and the present file no longer has it. */
  readonly isPast: boolean;
}

export interface NotCompared extends Judgement, Place, Pick<Gap, "cause" | "reason" | "remedy"> {
  readonly build: string;
  readonly cluster: string | undefined;
  /** Whether `claimcheck fetch` brings all that it lacks. */
  readonly fetchable: boolean;
}

export interface PlanOptions {
  /** Narrows it to the builds and files below some paths. */
  readonly isAskedFor?: (path: string) => boolean;
  /** Claims that are approved for this one run, each as `[NAMESPACE/]CLAIM[@CLUSTER]`. */
  readonly allow?: readonly string[];
}

/** `verdict` is what the rules say of the change. */
export function planOf(
  { change, verdict }: Comparing,
  { isAskedFor = () => true, allow = [] }: PlanOptions = {},
): DataPlan {
  const { past, present, before, claimChanges, live, units } = change;
  const gate = new Gate(change, allow);
  // An overlay's release is written in a base, and a release's claim in a chart.
  const isOfAsked = (site: Site, file: string) =>
    [site.folder, file, buildOf({ site })?.entry ?? file].some(isAskedFor);
  const isWanted = ({ site, value }: KubeObject) => isOfAsked(site, fileOf(value.origin));

  const wanted = claimChanges.filter(({ holder, at }) => isWanted(holder) || isAskedFor(fileOf(at)));
  const claims = wanted.map((claimChange) => plannedClaimOf(change, claimChange, gate));
  const occurrences = verdict.all.filter(({ subject, at }) => isWanted(subject) || isAskedFor(fileOf(at.origin)));
  const findings = plannedFindingsOf(change, occurrences, gate);
  const gaps = change.gaps.filter(
    ({ unit, file, namedIn = file }) => isAskedFor(file) || (unit ? isOfAsked(unit.site, namedIn) : isAboveAsked(file)),
  );
  function isAboveAsked(path: string) {
    return [...past.members].some(([member]) => isWithin(member, path) && isAskedFor(member));
  }
  const notCompared = (gaps.length > 0 ? gaps : gapsOfEmptyRun(change, isAskedFor)).map((gap) =>
    notComparedOf(change, gap, gate),
  );

  const holders = HOLDER_KEYS.flatMap((key) => past.index.everywhere(key)).filter(isWanted);
  const all = holders.flatMap((one) => claimsHeldBy(before, one)).filter(({ holder }) => live.before.has(holder));
  const changed = new Set(change.gaps.map(({ unit }) => unit?.id));
  const isCounted = ({ id, site }: RenderedBuild) =>
    !changed.has(id) && isAskedFor(site.folder) && live.before.isLive(id);
  const isUnread = (build: RenderedBuild) =>
    build.coverage === "unread" && !build.output.pending?.length && isCounted(build);
  const idle = units.notDeployed.filter(({ objects }) =>
    objects.some((one) => isWanted(one) && claimsHeldBy(before, one).length > 0),
  );
  const isEdited = (unit: Unit) => {
    const next = live.after.lineage.build(unit.id);
    return next !== undefined && !hasSameObjects(unit, unitOf(next));
  };
  return {
    fails: [...claims, ...findings, ...notCompared].some(({ fails }) => fails),
    claims,
    findings,
    notCompared,
    spareMounts: change.spareMounts
      .filter(({ workloads }) => isWanted(workloads.after))
      .map(({ workloads, path }) => `${path} in ${workloads.after.title}`),
    notDeployed: foldersOf(idle.filter(({ id }) => !live.before.isPreview(id))),
    notPromoted: foldersOf(idle.filter((unit) => live.before.isPreview(unit.id) && isEdited(unit))),
    unchanged: Math.max(0, all.length - wanted.filter(({ action }) => action !== "create").length),
    unread: present.buildSet.builds.filter(isUnread).length,
    notReached: present.buildSet.pending.filter(isCounted).length,
    snapshots: snapshotAgesOf(present),
  };
}

const foldersOf = (units: readonly Unit[]) =>
  [...new Set(units.map(({ id, build }) => build?.site.folder ?? id))].sort(compareText);

const UNSTABLE = " The chart gives it another name at each upgrade, and the one shown here is a stand-in.";

function plannedClaimOf(change: Change, claimChange: ClaimChange, gate: Gate): PlannedClaim {
  const { action, cause, name, holder, claim, reason, isDelayed } = claimChange;
  const at = originToShow(change, claimChange.at, buildOf(holder));
  const { build, cluster, scopes } = holder.site;
  const users = change.drops.filter((drop) => drop.claimChange === claimChange).map(({ workload }) => workload.title);
  const move = isFailing(action) ? moveFor(change, idOfClaim(name, holder)) : undefined;
  const loss = users.length > 0 && isFailing(action) ? ` ${listed(users)} will run on without this data.` : "";
  return {
    action,
    cause,
    name,
    namespace: holder.namespace,
    build: build?.label ?? change.before.label(scopes[0] ?? ""),
    cluster,
    size: action === "create" || action === "grow" ? claim.size?.text : realSizeOf(change.before, claim, name),
    backup:
      action === "destroy" || action === "race"
        ? describeProtection(protectionOf(change.before, claim, { name, isDeployed: change.live.before.has }))
        : undefined,
    reason: reason + loss + (claim.nameValue?.origin.isUnstable ? UNSTABLE : ""),
    isDelayed,
    safeRoute: safeRouteOf(change, claimChange, move !== undefined),
    moves: move ? [move] : [],
    span: headSpan(at),
    isPast: !change.present.isCurrent(at.document.source),
    ...(isFailing(action) ? gate.judgeClaims([idOfClaim(name, holder)], action === "refuse") : PASSES),
  };
}

function notComparedOf({ after }: Change, gap: Gap, gate: Gate): NotCompared {
  const { cause, file, line, isPast, reason, remedy, unit, charts = [] } = gap;
  return {
    cause,
    build: unit?.build?.label ?? after.label(unit?.id ?? file),
    cluster: unit?.site.cluster,
    file,
    line,
    isPast,
    reason,
    remedy,
    fetchable: gap.awaitsRemotes === true || (charts.length > 0 && charts.every(canBeFetched)),
    ...gate.judgeGap(gap),
  };
}
