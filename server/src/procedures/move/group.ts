import { groupBy } from "../../source/collections";
import { generatedPrefix, withoutOrdinal } from "../../kubernetes/binding";
import { namespacesMeet, type KubeObject } from "../../kubernetes/object";
import { Claim } from "../../kubernetes/storage";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import { compareObjects } from "../../index/object-index";
import { adoptersOf, claimsAdoptedBy } from "../../storage/adoption";
import { backendOf } from "../../storage/backend";
import type { Explorer } from "../../graph/explorer";
import { isNeighbour, neighbourhoodOf } from "../../graph/graph";
import { claimsOf, mountsOf, templatesBehind, usersOf } from "../../storage/mounts";
import type { MoveTarget, NeededMove } from "../../changes/moves";
import { fileAndLine, namespaceSettingOf } from "./places";
import { renamesOf } from "./names";
import { kindOf, type Companion } from "./request";

/** A claim in the cluster, or all those of one template. */
export interface Member extends Companion {
  /** Its manifest or template. A claim that was made by hand has none. */
  readonly claim: Claim | undefined;
  /** The claim, or else a workload that mounts it. */
  readonly holder: KubeObject;
  /** The name holds the stand-in for a chart's release. */
  readonly isMadeUp: boolean;
  /** Where it gets another. It lacks the ordinal if `name` does. */
  readonly newName?: string | undefined;
}

/** What has to move together. */
export interface Group {
  /** The one that was asked for comes first. */
  readonly members: readonly Member[];
  /** The workloads that mount any of them. */
  readonly users: readonly Workload[];
  /** The claims and workloads whose manifests have to follow. */
  readonly objects: readonly KubeObject[];
}

/** The manifests as they are now, which may have been edited for the move already. */
export interface Present {
  readonly graph: Explorer;
  readonly moves: readonly NeededMove[];
}

/** `live` describes the cluster. */
export function groupOf(
  live: Explorer,
  present: Present,
  claim: Claim,
  name: string,
  target: MoveTarget,
  home: string,
): Group {
  const first = { ...memberFor(claim, name, ""), newName: target.name };
  if (kindOf(target) === "repin") return nodeGroup(live, first);
  const members = new Members(first);
  if (target.name !== undefined) members.add(renamedWith(live, present, claim, first, target));
  // A template has one class and one size for all its claims.
  else if (claim.owner && target.namespace === undefined)
    members.add(madeFrom(live, claim, "the same template makes it"));
  if (target.namespace !== undefined) return namespaceGroup(live, members, home);
  const users = new Set([...members].flatMap((member) => usersOfMember(live, member)));
  const claims = new Set([...members].flatMap((member) => member.claim ?? []));
  return { members: [...members], users: [...users], objects: [...claims] };
}

function renamedWith(live: Explorer, present: Present, claim: Claim, first: Member, target: MoveTarget): Member[] {
  const users = usersOfMember(live, first);
  const isNear = (other: Claim) =>
    (claim.site.build !== undefined && isNeighbour(claim, other)) ||
    users.some((user) => claimsOf(live, user).includes(other));
  return renamesOf(present, claim, first.name, target, isNear).flatMap(({ claim: other, name, newName, isOfAll }) => {
    const reason = other === claim ? "the same template makes it" : "the same change renames it";
    if (!isOfAll) return { ...memberFor(other, name, reason), newName };
    return madeFrom(live, other, reason).map((one) => ({ ...one, newName: newName + one.name.slice(name.length) }));
  });
}

/**
 * A pod mounts only claims of its own namespace, so a claim takes its workloads along, and they take their other claims.
 * So does a line that sets the namespace for several objects: what it leaves behind in the cluster is pruned.
 */
function namespaceGroup(graph: Explorer, members: Members, home: string): Group {
  const everything = [...graph.everywhere(KEY.all("PersistentVolumeClaim")), ...graph.everywhere(KEY.workloads)];
  const bySetting = groupBy(everything.sort(compareObjects), (object) => namespaceSettingOf(object).id);
  const users = new Set<Workload>();
  const objects = new Set<KubeObject>();

  const take = (object: KubeObject, reason: string) => {
    if (objects.has(object) || object.site.isLive) return;
    objects.add(object);
    if (isWorkload(object)) members.add(mountedBy(graph, object), templatesOf(graph, object));
    else if (object instanceof Claim && object.name !== undefined)
      members.add([memberFor(object, object.name, reason)]);
    const { id, at, kind } = namespaceSettingOf(object);
    const sharers = bySetting.get(id) ?? [];
    bySetting.delete(id);
    const why = kind === "release" ? "it is in the same release" : `${fileAndLine(at, home)} sets its namespace too`;
    // Workloads come first, since a mount is the plainer reason.
    for (const other of [...sharers.filter(isWorkload), ...sharers]) take(other, why);
  };
  for (const member of members) {
    for (const user of usersOfMember(graph, member)) {
      users.add(user);
      take(user, "");
    }
    if (member.claim && !member.claim.owner) take(member.claim, member.reason);
  }
  return { members: [...members], users: [...users], objects: [...objects] };
}

/** A pod runs on one node, so its other pinned volumes go along. The script passes over any that turns out not to be. */
function nodeGroup(graph: Explorer, first: Member): Group {
  const backendBehind = ({ claim }: Member) => claim && backendOf(graph, claim);
  const isPinned = (member: Member) => backendBehind(member)?.kind === "node-local";
  const mayBePinned = (member: Member) => {
    const backend = backendBehind(member);
    return !backend || backend.isAssumed === true || isPinned(member);
  };
  const members = new Members(first);
  const users = new Set<Workload>();
  for (const member of members) {
    for (const user of usersOfMember(graph, member)) {
      users.add(user);
      if (member !== first && !isPinned(member)) continue;
      members.add([...mountedBy(graph, user), ...besideInPod(graph, user, member)].filter(mayBePinned));
    }
  }
  const claims = [...members].flatMap(({ claim }) => claim ?? []);
  return { members: [...members], users: [...users], objects: [...claims, ...users] };
}

/** Each claim once. A loop over it also reaches those that are added meanwhile. */
class Members {
  private readonly byName = new Map<string, Member>();

  constructor(first: Member) {
    this.add([first]);
  }

  add(...lists: (readonly Member[])[]): void {
    for (const member of lists.flat()) {
      const key = member.isNumbered ? `${member.name}-*` : member.name;
      if (!this.byName.has(key)) this.byName.set(key, member);
    }
  }

  [Symbol.iterator]() {
    return this.byName.values();
  }
}

function memberFor(claim: Claim, name: string, reason: string, isNumbered = false): Member {
  const isMadeUp = [claim, claim.owner].some((object) => object?.nameValue?.origin.isMadeUp);
  return { name, isNumbered, reason, claim, holder: claim, isMadeUp };
}

function mountedBy(graph: Explorer, workload: Workload): Member[] {
  const reason = `${workload.title} mounts it`;
  return mountsOf(graph, workload).flatMap(({ claimName, matches }) => {
    const name = claimName.string;
    if (name === undefined) return [];
    const [claim] = matches.length > 0 ? matches : templatesBehind(graph, workload, name);
    if (claim) return memberFor(claim, name, reason);
    return { name, isNumbered: false, reason, claim, holder: workload, isMadeUp: claimName.origin.isMadeUp === true };
  });
}

function templatesOf(graph: Explorer, set: Workload): Member[] {
  return set.claimTemplates.flatMap((template) => madeFrom(graph, template, `${set.title} has one for each pod`));
}

/** The claims that a template makes, and those that are written out in their place. */
function madeFrom(graph: Explorer, template: Claim, reason: string): Member[] {
  const prefix = generatedPrefix(template);
  if (prefix === undefined) return [];
  const written = claimsAdoptedBy(graph, template).map((claim) => memberFor(claim, claim.displayName, reason));
  return [memberFor(template, prefix, reason, true), ...written];
}

/** The claims that a StatefulSet's templates give to the pods that mount this one. */
function besideInPod(graph: Explorer, set: Workload, member: Member): Member[] {
  const prefix = withoutOrdinal(member.name);
  const isOfOnePod = !member.isNumbered && set.claimTemplates.some((template) => generatedPrefix(template) === prefix);
  const all = templatesOf(graph, set);
  if (prefix === undefined || !isOfOnePod) return all;
  const ordinal = member.name.slice(prefix.length);
  const reason = `the same pod of ${set.title} mounts it`;
  const written = all.filter(({ name, isNumbered }) => !isNumbered && name.endsWith(ordinal));
  const made = all.filter(({ isNumbered }) => isNumbered).map((one) => ({ ...one, name: one.name + ordinal }));
  return [...written, ...made].map((one) => ({ ...one, isNumbered: false, reason }));
}

function usersOfMember(graph: Explorer, { name, isNumbered, claim, holder }: Member): Workload[] {
  if (claim && !claim.owner && !claim.site.isLive) {
    return [...usersOf(graph, claim), ...adoptersOf(graph, claim)].map(({ workload }) => workload);
  }
  const isMember = (text = "") => (isNumbered ? withoutOrdinal(text) : text) === name;
  const mountsIt = (workload: Workload) =>
    workload.volumes.some(({ claimName }) => isMember(claimName?.string)) &&
    mountsOf(graph, workload).some(
      ({ claimName, matches }) =>
        isMember(claimName.string) &&
        matches.every((match) => match.site.isLive === true || isNeighbour(holder, match)),
    );
  const owner = claim?.owner;
  const others = graph.everywhere(KEY.workloads).filter(isWorkload).filter(mountsIt);
  return [...(isWorkload(owner) ? [owner] : []), ...others.filter((one) => runsBeside(graph, one, owner ?? holder))];
}

/** Whether a claim's name means the same to both. Another overlay of the same base is taken to be another cluster. */
function runsBeside(graph: Explorer, workload: Workload, holder: KubeObject): boolean {
  if (holder.site.isLive || isNeighbour(holder, workload)) return namespacesMeet(workload.namespace, holder.namespace);
  const isOtherOverlay = graph.within(KEY.copies(holder), neighbourhoodOf(workload.site)).length > 0;
  return holder.namespace !== undefined && workload.namespace === holder.namespace && !isOtherOverlay;
}
