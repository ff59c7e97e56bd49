import { generatedPrefix, withoutOrdinal } from "../../kubernetes/binding";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { Claim } from "../../kubernetes/storage";
import { isWorkload, type Workload } from "../../kubernetes/workload";
import { KEY } from "../../index/keys";
import type { Explorer } from "../../graph/explorer";
import { isNeighbour } from "../../graph/graph";
import { templatesBehind } from "../../storage/mounts";
import { rivalOf, type MoveTarget } from "../../changes/moves";
import type { Member, Present } from "./group";

interface Rename {
  readonly claim: Claim;
  readonly name: string;
  readonly newName: string;
  /** It is of every claim of a template, so both names lack the ordinal. */
  readonly isOfAll: boolean;
}

/** What else gets a new name when a claim does: the rest of its template, and what the same change renames nearby. */
export function renamesOf(
  { graph, moves }: Present,
  claim: Claim,
  name: string,
  target: MoveTarget,
  isNear: (other: Claim) => boolean,
): Rename[] {
  const { name: newName = name, namespace } = target;
  const renameOf = (one: Claim, from: string, to: string, isToTemplate: boolean): Rename => {
    const prefix = generatedPrefix(one);
    const newPrefix = withoutOrdinal(to);
    const isOfAll =
      isToTemplate &&
      prefix !== undefined &&
      newPrefix !== undefined &&
      from.slice(prefix.length) === to.slice(newPrefix.length);
    return isOfAll
      ? { claim: one, name: prefix, newName: newPrefix, isOfAll }
      : { claim: one, name: from, newName: to, isOfAll };
  };
  const arrival = claimCalled(graph, newName, claim, namespace);
  const isEdited = arrival !== undefined || mountersOf(graph, newName, claim, namespace).length > 0;
  const own = renameOf(claim, name, newName, !isEdited || arrival?.owner !== undefined);
  if (!isEdited) {
    const set = own.isOfAll ? newSetName(claim, own.newName) : undefined;
    const templates = set !== undefined && isWorkload(claim.owner) ? claim.owner.claimTemplates : [];
    const others = templates.map((one) => ({
      claim: one,
      name: generatedPrefix(one) ?? "",
      newName: `${one.displayName}-${set ?? ""}`,
      isOfAll: true,
    }));
    return [own, ...others];
  }
  // One script copies to one size, so a copy takes no other claim along.
  const alike =
    target.className === undefined
      ? moves.filter((move) => move.target.className === undefined && isNear(move.claim) && !rivalOf(moves, move))
      : [];
  return [
    own,
    ...alike.flatMap((move) =>
      move.target.name === undefined
        ? []
        : renameOf(move.claim, move.name, move.target.name, move.next?.owner !== undefined),
    ),
  ];
}

/** The name that a StatefulSet needs for its template to make claims with this prefix, where only a new one would do. */
export function newSetName(template: Claim, prefix: string): string | undefined {
  const start = `${template.displayName}-`;
  return prefix.startsWith(start) ? prefix.slice(start.length) : undefined;
}

/** Those that are applied where `old` was: in its build, or else in its folder, or else in its namespace and cluster. */
function inPlaceOf<T extends KubeObject>(objects: readonly T[], old: KubeObject, movedTo: string | undefined): T[] {
  const namespaces = [old.namespace, movedTo ?? old.namespace];
  const near = objects.filter(
    (one) =>
      !one.site.isLive &&
      namespaces.some((namespace) => couldBeEqual(namespace, one.namespace)) &&
      couldBeEqual(old.site.cluster, one.site.cluster),
  );
  const choices = [
    near.filter((one) => isNeighbour(old, one)),
    near.filter((one) => one.site.folder === old.site.folder),
    near.filter((one) => one.namespace !== undefined && (one.site.cluster !== undefined || near.length === 1)),
  ];
  return choices.find(({ length }) => length > 0) ?? [];
}

/** The manifest or the template that gives a claim this name, in the place of `old`. */
export function claimCalled(
  graph: Explorer,
  name: string,
  old: KubeObject,
  movedTo: string | undefined,
): Claim | undefined {
  const written = graph.everywhere(KEY.named("PersistentVolumeClaim", name)).filter((one) => one instanceof Claim);
  const sets = graph.everywhere(KEY.generates(withoutOrdinal(name) ?? ""));
  const made = sets.flatMap((set) => templatesBehind(graph, set, name).filter(({ owner }) => owner === set));
  return inPlaceOf([...written, ...made], old, movedTo)[0];
}

/** The workloads in the place of `old` that mount a claim of this name. */
export function mountersOf(graph: Explorer, name: string, old: KubeObject, movedTo: string | undefined): Workload[] {
  return inPlaceOf(graph.everywhere(KEY.mounts(name)).filter(isWorkload), old, movedTo);
}

/** A name that one of a member's claims has. */
export const sampleOf = (name: string, { isNumbered, claim }: Member): string =>
  isNumbered ? `${name}-${claim?.owner?.spec("ordinals", "start")?.integer ?? 0}` : name;

/** The name after the move, of the member's claim that is now called `name`. */
export const newNameOf = (member: Member, name: string): string =>
  member.newName === undefined ? name : member.newName + name.slice(member.name.length);
