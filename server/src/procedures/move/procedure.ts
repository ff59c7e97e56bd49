import { distinctBy, groupBy } from "../../source/collections";
import { withoutOrdinal } from "../../kubernetes/binding";
import { parseQuantity } from "../../kubernetes/quantity";
import { RELEASE_NAME } from "../../builds/helm/helm";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { Claim } from "../../kubernetes/storage";
import { mentionsOf } from "../../storage/custom-resources";
import type { Explorer } from "../../graph/explorer";
import { isNeighbour, neighbourhoodOf } from "../../graph/graph";
import { sourceOf } from "../../editor/locate";
import { isWorkload } from "../../kubernetes/workload";
import { editedFormOf } from "../../graph/edited";
import { misfitOf, rivalOf, type MoveTarget, type NeededMove } from "../../changes/moves";
import { editsFor, type ListedEdit } from "./edits";
import { findClaim, parseReference } from "./find";
import { groupOf, type Group, type Member } from "./group";
import { claimCalled, sampleOf } from "./names";
import { fileAndLine, isPrinted, namespaceSettingOf } from "./places";
import { CannotPlan, NamesNeeded } from "./refusal";
import { kindOf, type MoveRequest, type WorkloadName } from "./request";
import { checkFits, checkGrowth, checkSuits, checkTarget, completed, isObjectName, placementOf } from "./target";

export interface MoveOptions {
  /** Paths are shown relative to it. */
  readonly home: string;
  /** Chooses among claims of one name. */
  readonly isWanted?: (claim: Claim) => boolean;
  /** The name in the cluster, for each name that holds the stand-in for a chart's release. */
  readonly liveNames?: ReadonlyMap<string, string>;
  /** What the edits since the git revision ask for. */
  readonly moves?: readonly NeededMove[];
  /** That revision, as it was given. */
  readonly since?: string | undefined;
}

/** A move whose manifest edits have yet to be planned. */
export interface MoveDraft {
  readonly request: MoveRequest;
  readonly edits: readonly ListedEdit[];
  /** The revision that describes the cluster, and what moves in it. */
  readonly live: Explorer;
  readonly group: Group;
  /** Each member with its names in the cluster, in place of any stand-in. */
  readonly inCluster: ReadonlyMap<Member, Member>;
}

/** Works out what moves, what must stop and what must be edited. `reference` is `NAME` or `NAMESPACE/NAME`. */
export function planMove(graph: Explorer, reference: string, asked: MoveTarget, options: MoveOptions): MoveDraft {
  const { home, isWanted = () => true, liveNames = new Map<string, string>(), moves = [], since } = options;
  const { name, namespace: given } = parseReference(reference);
  checkTarget(asked);
  const hasArrived = (claim: Claim) =>
    (asked.namespace !== undefined && claim.namespace === asked.namespace) ||
    moves.some((move) => move.name === name && move.claim.site.folder === claim.site.folder);
  const { claim, live } = findClaim(graph, { name, namespace: given, isWanted, hasArrived }, home);
  const namespace = given ?? claim.namespace;
  checkSuits(live, claim, name, namespace, asked);
  const kind = kindOf(asked);
  const arrival = asked.name === undefined ? undefined : claimCalled(graph, asked.name, claim, asked.namespace);
  const now = arrival ?? (live === graph ? claim : editedFormOf(live, graph, claim));
  if (kind === "grow") {
    checkGrowth(graph, claim, now, asked);
    checkNewSize(graph, claim, name, asked);
  }
  if (asked.name !== undefined) {
    checkNewName(graph, claim, asked.name, asked);
    checkNoRival(moves, { name, claim, next: arrival, target: asked });
  }
  const next = asked.name === undefined ? now : arrival;
  // A claim that has left the manifests is put back by the edits, or with its release's name.
  if (next ?? asked.name) checkFits(misfitOf(live, claim, graph, next), next, asked);
  const target = kind === "copy" ? completed(asked, now ?? claim) : asked;

  const group = groupOf(live, { graph, moves }, claim, name, target, home);
  if (target.namespace !== undefined) checkIsOneCluster(claim, group, home);
  const inCluster = withLiveNames(group.members, liveNames);
  const [first, ...companions] = inCluster.values();
  const nameOf = ({ kind, displayName, nameValue }: KubeObject): WorkloadName => {
    if (!nameValue?.origin.isMadeUp) return { kind, name: displayName };
    return { kind, name: liveNames.get(displayName) ?? displayName, isMadeUp: !liveNames.has(displayName) };
  };
  const mentions = mentionsIn(live, group, home);
  const edits = editsFor(graph, live, group, target, home);
  const request = {
    claim: first?.name ?? name,
    namespace,
    since,
    target: { ...target, name: first?.newName },
    companions: companions.map(({ name, isNumbered, reason }) => ({ name, isNumbered, reason })),
    doubts: target.namespace === undefined ? [] : [...doubtsAbout(group, home), ...mentions],
    mentions,
    workloads: distinctBy(group.users, ({ title }) => title).map(nameOf),
    template: claim.owner && {
      name: claim.displayName,
      set: withoutOrdinal(first?.name ?? name)?.slice(claim.displayName.length + 1) ?? "",
    },
    placement: placementOf(group.users),
    manifests: edits.map(({ manifest }) => manifest),
  };
  return { request, edits, live, group, inCluster };
}

function checkNewSize({ past }: Explorer, claim: Claim, name: string, { size = "" }: MoveTarget): void {
  const committed = past && claimCalled(past, name, claim, undefined);
  if (committed && committed.bytes === parseQuantity(size))
    throw new CannotPlan(
      `${committed.title} has the size ${size} in the git revision already. Choose a larger size, or a revision from before it grew`,
    );
}

function checkNoRival(moves: readonly NeededMove[], move: NeededMove): void {
  const rival = rivalOf(moves, move);
  if (rival)
    throw new CannotPlan(
      `the manifests look for the data of claim "${rival.name}" in "${rival.target.name ?? ""}", and a claim has only one volume. Give "${move.name}" a name of its own`,
    );
}

/** A claim that has been merged may hold data of its own. */
function checkNewName(
  { past }: Explorer,
  claim: Claim,
  name: string,
  { namespace = claim.namespace }: MoveTarget,
): void {
  const rival = past && claimCalled(past, name, claim, namespace);
  if (!rival || !couldBeEqual(rival.namespace, namespace)) return;
  const fact = rival.owner
    ? `${rival.owner.title} of the git revision gives the name "${name}" to a pod's claim, so the cluster may have one`
    : `the git revision has a claim "${name}" already, so the cluster may too`;
  throw new CannotPlan(`${fact}. Choose another name, or a revision from before it came`);
}

/** Two builds that make the same object serve two environments. One script cannot move the claims of both. */
function checkIsOneCluster(claim: Claim, { objects }: Group, home: string): void {
  const sameness = (object: KubeObject) => (isPrinted(object) ? object.title : sourceOf(object.value));
  for (const copies of groupBy(objects, sameness).values()) {
    if (distinctBy(copies, ({ site }) => neighbourhoodOf(site)).length === 1) continue;
    const other = copies.find((copy) => !isNeighbour(claim, copy)) ?? copies[0];
    const [own, theirs] = [claim, other].map(({ site }) => site.build?.label ?? site.folder);
    throw new CannotPlan(
      `the edit at ${fileAndLine(namespaceSettingOf(other).at, home)} would also move ${other.title} of ${theirs ?? ""}, ` +
        `which may run in another cluster and lose its data. First set the present namespace in ${own ?? ""} itself`,
    );
  }
}

function withLiveNames(members: readonly Member[], liveNames: ReadonlyMap<string, string>): Map<Member, Member> {
  // A template's claims are all named alike, so the name of one gives those of the rest.
  const prefixes = new Map([...liveNames].map(([standIn, name]) => [withoutOrdinal(standIn), withoutOrdinal(name)]));
  const invalid = [...liveNames.values()].find((name) => !isObjectName(name));
  if (invalid !== undefined) throw new CannotPlan(`"${invalid}" is not a valid name`);
  const standIns = new Set([...liveNames].flatMap(([standIn, name]) => (standIn === name ? standIn : [])));
  const liveNameOf = (member: Member, name: string, isMadeUp: boolean) => {
    const found = isMadeUp ? (member.isNumbered ? prefixes : liveNames).get(name) : name;
    if (found === undefined) standIns.add(sampleOf(name, member));
    return found ?? name;
  };
  const named = members.map((member): [Member, Member] => {
    const { name, newName, isMadeUp } = member;
    const live = {
      ...member,
      name: liveNameOf(member, name, isMadeUp),
      newName: newName && liveNameOf(member, newName, newName.includes(RELEASE_NAME)),
    };
    return [member, live];
  });
  if (standIns.size > 0) throw new NamesNeeded([...standIns]);
  return new Map(named);
}

/** Their pods cannot be seen, and may mount other claims too. */
function mentionsIn(graph: Explorer, { members }: Group, home: string): string[] {
  const claims = new Set(members.flatMap(({ claim }) => claim ?? []));
  return [...claims].flatMap((claim) =>
    mentionsOf(graph, claim).map(({ title, at }) => `${title} names ${claim.title} at ${fileAndLine(at, home)}`),
  );
}

/** A build may hold a HelmRelease, an operator's resource or the Namespace itself, and claims go with each of those. */
function doubtsAbout({ objects }: Group, home: string): string[] {
  const settings = objects.map(namespaceSettingOf).flatMap(({ kind, at }) => {
    if (kind === "release") return "the whole release moves";
    return kind === "shared" ? `${fileAndLine(at, home)} sets the namespace of a whole build` : [];
  });
  const unnamed = objects.filter((object) =>
    isWorkload(object)
      ? (object.podSpec?.get("volumes")?.isUnknown ?? false) ||
        object.volumes.some(({ claimName }) => claimName?.isUnknown) ||
        object.claimTemplates.some((template) => template.name === undefined || object.name === undefined)
      : object instanceof Claim && object.name === undefined,
  );
  return [...new Set([...settings, ...unnamed.map(({ title }) => `${title} leaves a claim's name to be filled in`)])];
}
