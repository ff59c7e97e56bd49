import { distinctBy, groupBy } from "../../source/collections";
import { withoutOrdinal } from "../../kubernetes/binding";
import { RELEASE_NAME } from "../../builds/helm/helm";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { Claim } from "../../kubernetes/storage";
import { mentionsOf } from "../../storage/custom-resources";
import type { Explorer } from "../../graph/explorer";
import { isNeighbour, neighbourhoodOf } from "../../graph/graph";
import { sourceOf } from "../../editor/locate";
import { isWorkload } from "../../kubernetes/workload";
import { editedFormOf } from "../../graph/edited";
import { needsCopy, type MoveTarget, type NeededMove } from "../../changes/moves";
import { editsFor, type ListedEdit } from "./edits";
import { findClaim, parseReference } from "./find";
import { groupOf, type Group, type Member } from "./group";
import { claimCalled, sampleOf } from "./names";
import { fileAndLine, isPrinted, namespaceSettingOf } from "./places";
import { CannotPlan, NamesNeeded } from "./refusal";
import { kindOf, type MoveRequest, type WorkloadName } from "./request";
import { checkGrowth, checkSuits, checkTarget, completed, isObjectName, placementOf } from "./target";

export interface MoveOptions {
  /** Paths are shown relative to it. */
  readonly home: string;
  /** Chooses among claims of one name. */
  readonly isWanted?: (claim: Claim) => boolean;
  /** The name in the cluster, for each name that holds the stand-in for a chart's release. */
  readonly liveNames?: ReadonlyMap<string, string>;
  /** What the edits since the git revision ask for. */
  readonly moves?: readonly NeededMove[];
}

/** A move whose manifest edits have yet to be planned. */
export interface MoveDraft {
  readonly request: MoveRequest;
  readonly edits: readonly ListedEdit[];
  /** The revision that describes the cluster, and what moves in it. */
  readonly live: Explorer;
  readonly group: Group;
  /** The same members, with their names in the cluster in place of any stand-in. */
  readonly liveGroup: Pick<Group, "members">;
}

/** Works out what moves, what must stop and what must be edited. `reference` is `NAME` or `NAMESPACE/NAME`. */
export function planMove(graph: Explorer, reference: string, asked: MoveTarget, options: MoveOptions): MoveDraft {
  const { home, isWanted = () => true, liveNames = new Map<string, string>(), moves = [] } = options;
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
  if (kind === "grow") checkGrowth(graph, claim, now, asked);
  if (asked.name !== undefined) checkNewName(graph, claim, asked.name, asked);
  if (kind === "rebind" && arrival && !arrival.owner && needsCopy(live, claim, graph, arrival))
    throw new CannotPlan(
      `${arrival.title} asks for another class, size or mode than the old volume has. Give a class too, for a copy`,
    );
  const target = kind === "copy" ? completed(asked, now ?? claim) : asked;

  const group = groupOf(live, { graph, moves }, claim, name, target, home);
  if (target.namespace !== undefined) checkIsOneCluster(claim, group, home);
  const members = withLiveNames(group.members, liveNames);
  const [first, ...companions] = members;
  const nameOf = ({ kind, displayName, nameValue }: KubeObject): WorkloadName => {
    if (!nameValue?.origin.isMadeUp) return { kind, name: displayName };
    return { kind, name: liveNames.get(displayName) ?? displayName, isMadeUp: !liveNames.has(displayName) };
  };
  const mentions = mentionsIn(live, group, home);
  const edits = editsFor(graph, live, group, target, home);
  const request = {
    claim: first?.name ?? name,
    namespace,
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
  return { request, edits, live, group, liveGroup: { members } };
}

/** A claim that has been merged may hold data of its own. */
function checkNewName(
  { past }: Explorer,
  claim: Claim,
  name: string,
  { namespace = claim.namespace }: MoveTarget,
): void {
  const rival = past && claimCalled(past, name, claim, namespace);
  if (rival && couldBeEqual(rival.namespace, namespace))
    throw new CannotPlan(
      `the git revision has a claim "${name}" already, so the cluster may too. Choose another name, or a revision from before it came`,
    );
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

function withLiveNames(members: readonly Member[], liveNames: ReadonlyMap<string, string>): Member[] {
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
  const named = members.map((member) => {
    const { name, newName, isMadeUp } = member;
    return {
      ...member,
      name: liveNameOf(member, name, isMadeUp),
      newName: newName && liveNameOf(member, newName, newName.includes(RELEASE_NAME)),
    };
  });
  if (standIns.size > 0) throw new NamesNeeded([...standIns]);
  return named;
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
