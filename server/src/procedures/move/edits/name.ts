import type { Edit } from "../../../source/edit/edit";
import { asWritten, type Value } from "../../../source/value";
import { withoutOrdinal } from "../../../kubernetes/binding";
import type { KubeObject } from "../../../kubernetes/object";
import { Claim, type Volume } from "../../../kubernetes/storage";
import { isWorkload } from "../../../kubernetes/workload";
import { KEY } from "../../../index/keys";
import type { Explorer } from "../../../graph/explorer";
import { removeObject, replace } from "../../../fixes/editing";
import { declarationsOf } from "../../../editor/links";
import { namedAlike } from "../../../editor/navigation";
import { isOperated } from "../../../kubernetes/operated";
import { isNeighbour } from "../../../graph/graph";
import { editsOf } from "../../../editor/rename/edits";
import { rename } from "../../../editor/rename";
import { selectorsOf } from "../../../editor/rename/patches";
import { CannotRename } from "../../../editor/rename/refusal";
import { mayBeDeployed } from "../../../graph/deployed";
import type { Member } from "../group";
import { claimCalled, mountersOf, newSetName, sampleOf } from "../names";
import { CannotPlan } from "../refusal";
import type { ManifestChange } from "./manifest-change";

/** A member that gets a new name, as the manifests have it now. */
export interface Renamed {
  readonly member: Member;
  readonly newName: string;
  /** What still gives it its old name. */
  readonly old: Claim | undefined;
  /** What gives it its new name already. */
  readonly arrival: Claim | undefined;
  /** The manifests have been edited to look for it under its new name. */
  readonly isAwaited: boolean;
}

export function renamedAmong(graph: Explorer, members: readonly Member[], movedTo: string | undefined): Renamed[] {
  return members.flatMap((member) => {
    const { name, newName, holder, claim } = member;
    const isCovered =
      claim?.owner && !member.isNumbered && members.some((one) => one.isNumbered && one.claim === claim && one.newName);
    if (newName === undefined || isCovered) return [];
    const arrival = claimCalled(graph, sampleOf(newName, member), holder, movedTo);
    const isAwaited = arrival !== undefined || mountersOf(graph, newName, holder, movedTo).length > 0;
    return { member, newName, old: claimCalled(graph, sampleOf(name, member), holder, movedTo), arrival, isAwaited };
  });
}

export function changesForName(
  graph: Explorer,
  renamed: Renamed,
  volumes: readonly Volume[],
  movedTo: string | undefined,
): ManifestChange[] {
  const { member, newName, old, isAwaited } = renamed;
  const references = referencesTo(graph, renamed, volumes, movedTo);
  if (isAwaited) return [...(old && !old.owner ? [removalOf(graph, old)] : []), ...references];
  const set = old?.owner && member.isNumbered ? newSetName(old, newName) : undefined;
  if (old?.owner && set !== undefined) return [renamingOfSet(graph, old.owner, set), ...references];
  const suffix = old?.owner ? `-${old.owner.displayName}` : "";
  if (!old || (old.owner && !member.isNumbered) || !newName.endsWith(suffix))
    throw new CannotPlan(
      `nothing in the manifests makes or mounts a claim "${sampleOf(newName, member)}". ${EDIT_FIRST}`,
    );
  const name = newName.slice(0, newName.length - suffix.length);
  return [[old.heading, `rename ${old.title} to ${name}, with its references`, renamingOf(graph, old, name)]];
}

const EDIT_FIRST = "Make that edit first, without applying it, and plan the move again";

/** Left in the manifests, it would be made again, empty. */
function removalOf(graph: Explorer, claim: Claim): ManifestChange {
  const words = `remove ${claim.title}, which the script deletes`;
  const isShared = graph
    .everywhere(KEY.copies(claim))
    .some((one) => one.site.folder !== claim.site.folder && mayBeDeployed(graph, one));
  return isShared
    ? [claim.heading, `${words}, once no other build needs it`]
    : [claim.heading, words, removeObject(claim.value)];
}

function referencesTo(
  graph: Explorer,
  { member, newName }: Renamed,
  volumes: readonly Volume[],
  movedTo: string | undefined,
): ManifestChange[] {
  const isOld = (text = "") => (member.isNumbered ? withoutOrdinal(text) : text) === member.name;
  const pointing = (at: Value | undefined, title: string): ManifestChange[] => {
    if (at?.text === undefined || !isOld(at.text)) return [];
    const name = newName + at.text.slice(member.name.length);
    return [[at, `point ${title} at claim "${name}"`, asWritten(at) === at.text ? [replace(at, name)] : []]];
  };
  const mounted = graph
    .everywhere(KEY.workloads)
    .filter(isWorkload)
    .flatMap((one) => one.volumes.map(({ claimName }) => claimName?.text ?? ""));
  const users = [...new Set(mounted.filter(isOld))].flatMap((name) => mountersOf(graph, name, member.holder, movedTo));
  const mentions = member.isNumbered
    ? []
    : graph
        .everywhere(KEY.operatorNames(member.name))
        .filter(isOperated)
        .filter((one) => isNeighbour(member.holder, one));
  return [
    ...users.flatMap((user) => user.volumes.flatMap(({ claimName }) => pointing(claimName, user.title))),
    ...mentions.flatMap((one) => one.claimNames.flatMap((name) => pointing(name, one.title))),
    ...volumes.flatMap(({ claimRef, title }) => pointing(claimRef?.get("name"), `the claimRef of ${title}`)),
  ];
}

/** What to write for a build to make `name` of it, since a kustomization may add a prefix and a suffix. */
function spellingOf(
  { nameValue: at, title }: KubeObject,
  name: string,
): { at: Value; written: string; spelling: string } {
  const written = at && !at.origin.indirect ? asWritten(at) : undefined;
  const start = written === undefined ? -1 : (at?.string?.indexOf(written) ?? -1);
  const prefix = at?.string?.slice(0, start) ?? "";
  const suffix = at?.string?.slice(start + (written?.length ?? 0)) ?? "";
  if (!at || written === undefined || start < 0 || !name.startsWith(prefix) || !name.endsWith(suffix))
    throw new CannotPlan(
      `a template or a build makes the name of ${title}, so Claimcheck cannot change it to "${name}". ${EDIT_FIRST}`,
    );
  return { at, written, spelling: name.slice(prefix.length, name.length - suffix.length) };
}

function renamingOf(graph: Explorer, claim: Claim, name: string): readonly Edit[] {
  const { at, written, spelling } = spellingOf(claim, name);
  const declarations = declarationsOf(claim.owner ?? claim).filter((one) => one.at === at);
  try {
    return rename(graph, { name: written, copies: namedAlike(graph, declarations, written) }, spelling).edits;
  } catch (error) {
    throw error instanceof CannotRename
      ? new CannotPlan(`${claim.title} cannot be renamed. ${error.message} ${EDIT_FIRST}`)
      : error;
  }
}

function renamingOfSet(graph: Explorer, set: KubeObject, name: string): ManifestChange {
  const { at, written, spelling } = spellingOf(set, name);
  const scalers = graph.everywhere(KEY.scales(set.kind, set.displayName)).filter((one) => isNeighbour(set, one));
  const values = [
    at,
    ...selectorsOf(graph.revision, [set], written),
    ...scalers.flatMap((one) => one.spec("scaleTargetRef", "name") ?? []),
  ];
  return [
    at,
    `rename ${set.title} to ${name}. Its pods get new host names too`,
    values.flatMap((value) => editsOf(value, (text) => (text === written ? spelling : text))),
  ];
}
