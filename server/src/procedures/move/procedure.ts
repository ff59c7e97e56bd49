import { distinctBy, groupBy } from "../../source/collections";
import { withoutOrdinal } from "../../kubernetes/binding";
import type { KubeObject } from "../../kubernetes/object";
import { Claim } from "../../kubernetes/storage";
import { mentionsOf } from "../../storage/custom-resources";
import type { Explorer } from "../../graph/explorer";
import { isNeighbour, neighbourhoodOf } from "../../graph/graph";
import { sourceOf } from "../../editor/locate";
import { isWorkload } from "../../kubernetes/workload";
import { editsFor, type Step } from "./edits";
import { findClaim, parseReference } from "./find";
import { groupOf, type Group, type Member } from "./group";
import { fileAndLine, isPrinted, namespaceSettingOf } from "./places";
import { moveReadme } from "./readme";
import { CannotPlan, NamesNeeded } from "./refusal";
import type { MoveRequest, MoveTarget, WorkloadName } from "./request";
import { moveScript } from "./script";
import { checkTarget, completed, isObjectName, placementOf } from "./target";

export { CannotPlan };

export interface MoveOptions {
  /** Paths are shown relative to it. */
  readonly home: string;
  /** Chooses among claims of one name. */
  readonly isWanted?: (claim: Claim) => boolean;
  /** The name in the cluster, for each name that holds the stand-in for a chart's release. */
  readonly liveNames?: ReadonlyMap<string, string>;
}

/** A move whose manifest edits have yet to be planned. */
export interface MoveDraft {
  readonly request: MoveRequest;
  readonly steps: readonly Step[];
  /** The revision that describes the cluster, and what moves in it. */
  readonly live: Explorer;
  readonly group: Group;
}

/** Works out what moves, what must stop and what must be edited. `reference` is `NAME` or `NAMESPACE/NAME`. */
export function planMove(graph: Explorer, reference: string, asked: MoveTarget, options: MoveOptions): MoveDraft {
  const { home, isWanted = () => true, liveNames = new Map<string, string>() } = options;
  const { name, namespace: given } = parseReference(reference);
  const hasArrived = (claim: Claim) => asked.kind === "namespace" && claim.namespace === asked.namespace;
  const { claim, live } = findClaim(graph, { name, namespace: given, isWanted, hasArrived }, home);
  const namespace = given ?? claim.namespace;
  checkTarget(live, claim, namespace, asked);
  const target = asked.kind === "class" ? completed(asked, claim) : asked;

  const group = groupOf(live, claim, name, target, home);
  if (target.kind === "namespace") checkIsOneCluster(claim, group, home);
  const [first, ...companions] = withLiveNames(group.members, liveNames);
  const nameOf = ({ kind, displayName, nameValue }: KubeObject): WorkloadName => {
    if (!nameValue?.origin.isMadeUp) return { kind, name: displayName };
    return { kind, name: liveNames.get(displayName) ?? displayName, isMadeUp: !liveNames.has(displayName) };
  };
  const mentions = mentionsIn(live, group, home);
  const steps = editsFor(graph, live, group, target, home);
  const request = {
    claim: first?.name ?? name,
    namespace,
    target,
    companions: companions.map(({ name, isNumbered, reason }) => ({ name, isNumbered, reason })),
    doubts: target.kind === "namespace" ? [...doubtsAbout(group, home), ...mentions] : [],
    mentions,
    workloads: distinctBy(group.users, ({ title }) => title).map(nameOf),
    ...(target.kind === "class" && {
      replacedSet: claim.owner && nameOf(claim.owner),
      placement: placementOf(group.users),
    }),
    manifests: steps.map(({ manifest }) => manifest),
  };
  return { request, steps, live, group };
}

/** The files of a plan, by name. `folder` is where they go, relative to the `home` that it was made for. */
export function planFiles(request: MoveRequest, folder: string): Record<string, string> {
  return { "README.md": moveReadme(request, folder), "move.sh": moveScript(request) };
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
  const liveNameOf = ({ name, isNumbered, isMadeUp }: Member) =>
    isMadeUp ? (isNumbered ? prefixes : liveNames).get(name) : name;
  const invalid = [...liveNames.values()].find((name) => !isObjectName(name));
  if (invalid !== undefined) throw new CannotPlan(`"${invalid}" is not a valid name`);
  const unchanged = [...liveNames].flatMap(([standIn, name]) => (standIn === name ? standIn : []));
  const missing = members.filter((member) => liveNameOf(member) === undefined);
  const standIns = new Set([...missing.map(({ name, isNumbered }) => (isNumbered ? `${name}-0` : name)), ...unchanged]);
  if (standIns.size > 0) throw new NamesNeeded([...standIns]);
  return members.map((member) => ({ ...member, name: liveNameOf(member) ?? member.name }));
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
