import { dirname } from "node:path/posix";
import { distinctBy, groupBy } from "../../source/collections";
import { SourceText } from "../../source/text";
import { couldBeEqual } from "../../kubernetes/object";
import { Claim } from "../../kubernetes/storage";
import { withoutCheckout } from "../../files/other-checkouts";
import type { SkipCause, Skipped } from "../../files/skipped";
import type { RenderedBuild } from "../../builds/build";
import { awaitsFetch, CURED_BY_REMOTES } from "../../builds/checkout-uses";
import type { Delivery } from "../../builds/recipe";
import { usersOf } from "../../storage/mounts";
import { isWorkload } from "../../kubernetes/workload";
import { Mapping } from "../../source/value";
import { changedLineNear } from "../causes/changed-lines";
import type { ClaimChange } from "../claims/claim-change";
import { bearsOnData } from "../claims/stakes";
import { nextBuildOf } from "../delivery/owners";
import type { Removal } from "../delivery/removal";
import type { Removals } from "../delivery/removals";
import type { Comparison } from "../matching/comparison";
import { replacementsOf } from "../matching/replacements";
import { unitOf, type Unit } from "../matching/units";
import { isChart, type UnreadPart } from "../matching/unread-parts";
import type { Gap } from "./gap";
import { toolOf } from "../../builds/sources";
import { isPrinted } from "../../kubernetes/build-role";

const FETCH = "Run `claimcheck fetch` with the same --since, and plan again.";
const BY_HAND = "Compare what the two versions deploy by hand.";

const REMEDIES: Record<SkipCause, string> = {
  "chart-not-fetched": `${FETCH} A copy under \`charts:\` in .claimcheck.yaml serves too.`,
  "helm-unavailable": "Install helm, and plan again.",
  "chart-failed": "Fix the chart or its values, so that `helm template` works on both revisions.",
  "unknown-values": "Keep the values that bear on storage in the repository, in plain text.",
  "missing-file": "Put the file back, or take it off the list.",
  "unreadable-file": `Make the file readable in both revisions. Otherwise: ${BY_HAND}`,
  "invalid-manifest": `Fix the file. If it is a template, or was broken before: ${BY_HAND}`,
  "not-evaluated": `Fix the step, or write it in a plainer way. Otherwise: ${BY_HAND}`,
  "remote-resource": `Copy the resource into the repository. Otherwise: ${BY_HAND}`,
  "other-repository": "Run the plan in that repository, between the two revisions.",
  plugin: `Commit what it prints. Otherwise: ${BY_HAND}`,
  "outside-repository": "Move the file into the repository.",
  unused: BY_HAND,
  excluded: BY_HAND,
  "not-compared": BY_HAND,
};

/** The unread parts that the change reaches, and that may have held data. */
export function gapsInUnreadParts(comparison: Comparison, removals: Removals): Gap[] {
  const { units, unread } = comparison;
  const olds = groupBy(unread.before, ({ unit }) => unit);
  const nexts = groupBy(unread.after, ({ unit }) => unit);
  const deleted = deletedBuilds(comparison, removals);
  const ofUnits = units.before.flatMap((unit) => {
    const partner = units.partners.get(unit);
    const gone = olds.get(unit) ?? [];
    if (unit.build && unit.build.partial && deleted.has(unit.build)) return [];
    if (partner) return changedParts(comparison, unit, partner, gone, nexts.get(partner) ?? []);
    // What an owner takes along is found below. One that lives on prunes a source that it no longer has.
    const next = unit.build && nextBuildOf(comparison, unit.build);
    return unit.build?.owner && !next ? [] : prunedParts(comparison, gone.filter(hasObjects), next?.recipe.delivery);
  });
  return distinctBy(
    [
      ...ofUnits,
      ...deletedWithOwners(comparison, deleted),
      ...noLongerReadable(comparison),
      ...unreadFolders(comparison),
    ],
    ({ file, reason, unit }) => [file, reason, unit?.site.cluster].join("\n"),
  );
}

const hasObjects = ({ cause }: Skipped) => cause !== "missing-file";

/** Equal for two versions of one part. */
function identityOf(part: UnreadPart): string {
  if (isPrinted(part.unit.build)) return "";
  if (isChart(part)) return part.name ?? "";
  const file = withoutCheckout(part.file);
  return part.cause === "remote-resource" ? dirname(file) : `${part.cause} ${part.name ?? file}`;
}

function changedParts(
  comparison: Comparison,
  before: Unit,
  after: Unit,
  olds: readonly UnreadPart[],
  nexts: readonly UnreadPart[],
): Gap[] {
  const wasUnread = new Set(olds.filter(hasObjects).map(identityOf));
  const isUnread = new Set(nexts.filter(hasObjects).map(identityOf));
  // A part that is only added has no data to lose, unless it took the place of something that had.
  const takesOver = () => after.build?.role === "unread" || losesSightOfData(comparison, before);
  const changed = nexts.filter((part) => wasUnread.has(identityOf(part)) || identityOf(part) === "" || takesOver());
  const gone = olds.filter((part) => hasObjects(part) && !isUnread.has(identityOf(part)));
  // What could not be read then may be what can be read now.
  const mayLiveOn = (part: UnreadPart) => identityOf(part) === "" || comparison.come.some(({ unit }) => unit === after);
  return [
    ...changed.map((part) => gapOf(comparison, part, part.reason, [after, before])),
    ...(changed.length > 0 ? [] : gone.filter(mayLiveOn)).map((part) =>
      gapOf(comparison, part, `before the change, ${part.reason}`, [after, before]),
    ),
    ...prunedParts(
      comparison,
      gone.filter((part) => !mayLiveOn(part) && part.cause !== "not-evaluated"),
      after.delivery,
    ),
  ];
}

/** `next` is the delivery of the same owner in the present. */
function prunedParts(comparison: Comparison, parts: readonly UnreadPart[], next: Delivery | undefined): Gap[] {
  return parts.flatMap((part) => {
    const tool = toolOf(part.unit.delivery);
    const isSpared = tool.sparesFromPruning(unmarkedClaimIn(part.unit), next) !== undefined;
    return isSpared ? [] : removed(comparison, part, `${tool.title} ${tool.verb} what it gave.`);
  });
}

/** A file or a set that gave builds, and of which that can no longer be worked out. */
function noLongerReadable(comparison: Comparison): Gap[] {
  const { units, unread } = comparison;
  const gaveBuilds = ({ entry }: RenderedBuild) =>
    units.before.some((old) => old.build?.entry === entry && !units.partners.has(old));
  return unread.after
    .filter(({ unit }) => unit.build?.recipe.standsForSeveral && !units.partners.has(unit) && gaveBuilds(unit.build))
    .map((part) => gapOf(comparison, part, part.reason, [part.unit]));
}

/** Whether something that bears on data has left a unit, or can no longer be read. */
function losesSightOfData(comparison: Comparison, unit: Unit): boolean {
  return unit.objects.some((object) => {
    const successor = comparison.successorOf(object);
    const isOutOfSight = !successor || (successor.spec()?.isUnknown === true && !object.spec()?.isUnknown);
    return isOutOfSight && bearsOnData(comparison.before, object);
  });
}

/** The builds that cannot be read in full, and whose objects are deleted along with their owner or their namespace. */
function deletedWithOwners(comparison: Comparison, deleted: ReadonlyMap<RenderedBuild, Removal>): Gap[] {
  return [...deleted].flatMap(([build, { reason }]): Gap | [] => {
    const part = build.partial ? build.output.skipped.find((one) => !one.holdsNoStorage) : undefined;
    return part ? removed(comparison, { ...part, unit: unitOf(build) }, reason) : [];
  });
}

/** What deletes a claim of this build that has no marker. */
function deletionOfAllIn(build: RenderedBuild, removals: Removals): Removal | undefined {
  const removal = removals.ofAllIn(build);
  const unit = unitOf(build);
  if (!removal || toolOf(unit.delivery).sparesWithOwner(unmarkedClaimIn(unit)) === undefined) return removal;
  return removals.withNamespace({ namespace: build.recipe.namespace, site: build.site });
}

/** The live builds of the past of which that holds. */
export function deletedBuilds({ past, live, units }: Comparison, removals: Removals): Map<RenderedBuild, Removal> {
  const builds = removals.reachesFar ? past.buildSet.builds : units.before.flatMap(({ build }) => build ?? []);
  return new Map(
    builds.flatMap((build) => {
      const removal = live.before.isLive(build.id) ? deletionOfAllIn(build, removals) : undefined;
      return removal ? [[build, removal] as const] : [];
    }),
  );
}

/** Stands for the claims that an unread part may have. */
function unmarkedClaimIn({ site }: Unit): Claim {
  const document = { source: new SourceText(site.folder, ""), start: 0, end: 0 };
  return new Claim(new Mapping({ document, start: 0, end: 0, keyStart: 0 }, new Map()), site);
}

function removed(comparison: Comparison, part: UnreadPart, why: string): Gap {
  const reason = `before the change, ${part.reason}, and the change may delete its claims. ${why.replace(/\.$/, "")}`;
  return gapOf(comparison, part, reason, [part.unit]);
}

function gapOf(comparison: Comparison, part: UnreadPart, reason: string, units: readonly (Unit | undefined)[]): Gap {
  const { cause, unit, file } = part;
  const uses = units.flatMap((one) => one?.build?.output.charts ?? []);
  const missing = uses.filter(({ from }) => from === "nowhere");
  const remotes = CURED_BY_REMOTES.includes(cause) ? units.flatMap((one) => one?.build?.checkoutUses ?? []) : [];
  const absent = remotes.filter(({ state }) => state === "not-fetched");
  const awaitsRemotes = absent.length > 0 && absent.every(awaitsFetch);
  return {
    ...changedLineNear(comparison, part, units),
    cause,
    reason,
    remedy: awaitsRemotes ? FETCH : REMEDIES[cause],
    awaitsRemotes,
    unit,
    namedIn: file,
    isSkipped: comparison.unread.after.includes(part),
    charts: cause === "chart-not-fetched" ? missing.map(({ request }) => request) : undefined,
  };
}

/** A workload goes, its claim stays behind, and something that cannot be read comes in its place. */
export function gapsInReplacements(comparison: Comparison, claimChanges: readonly ClaimChange[]): Gap[] {
  const { before, unread, units } = comparison;
  const wasUnread = new Set(
    unread.before.map((part) => `${units.partners.get(part.unit)?.id ?? ""} ${identityOf(part)}`),
  );
  const added = unread.after.filter(
    (part) => hasObjects(part) && !wasUnread.has(`${part.unit.id} ${identityOf(part)}`),
  );
  return claimChanges.flatMap(({ action, name, holder, claim }) => {
    if (added.length === 0 || (action !== "orphan" && action !== "release")) return [];
    const users = holder === claim ? usersOf(before, claim).map(({ workload }) => workload) : [holder];
    const user = users.find(
      (one) => !comparison.successorOf(one) && !(isWorkload(one) && replacementsOf(comparison, one).length > 0),
    );
    const part = added.find(({ unit: { site, build } }) => {
      const namespace = build?.recipe.namespace;
      const isNear =
        namespace === undefined ? site.folder === holder.site.folder : couldBeEqual(namespace, holder.namespace);
      return isNear && couldBeEqual(site.cluster, holder.site.cluster);
    });
    if (!user || !part) return [];
    const reason = `${part.reason}. It may take the place of ${user.title}, without the data in claim "${name}"`;
    return gapOf(comparison, part, reason, [part.unit]);
  });
}

/** Such as a submodule whose commit is not in the clone. */
function unreadFolders({ past, present }: Comparison): Gap[] {
  return [...past.discovery.unreadable.values()]
    .filter(({ file }) => !present.discovery.unreadable.has(file))
    .map(({ cause, file, reason }) => ({
      cause,
      file,
      isPast: true,
      reason,
      remedy: "Check it out in full, with `git submodule update --init` for a submodule, and plan again.",
    }));
}
