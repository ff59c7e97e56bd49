import { withoutOrdinal } from "../../kubernetes/binding";
import type { KubeObject } from "../../kubernetes/object";
import { KEY } from "../../index/keys";
import type { Explorer } from "../../graph/explorer";
import { isNeighbour } from "../../graph/graph";
import type { Change } from "../../changes/change";
import { claimsHeldBy } from "../../changes/claims/held-claims";
import type { Group, Member } from "./group";
import { namespaceSettingOf } from "./places";
import type { Bystander, MoveTarget } from "./request";

/** Whether a claim is one that the script moves: where it is now, or where it arrives. */
function isMember({ members }: Group, target: MoveTarget, name: string, holder: KubeObject): boolean {
  const isNamed = (member: Member) => member.name === (member.isNumbered ? withoutOrdinal(name) : name);
  const isInPlace = ({ holder: own }: Member) =>
    (isNeighbour(own, holder) || holder.site.folder === own.site.folder) &&
    [own.namespace, target.kind === "namespace" ? target.namespace : own.namespace].includes(holder.namespace);
  return members.some((member) => isNamed(member) && isInPlace(member));
}

const ownerOf = ({ kind, title, site }: KubeObject) =>
  [kind === "PersistentVolumeClaim" ? undefined : title, site.build?.label].filter(Boolean).join(" in ");

/** The claims in the plan of a guide's own edits that its script does not move. */
export function bystandersIn({ claimChanges }: Change, group: Group, target: MoveTarget): Bystander[] {
  const others = claimChanges.filter(({ name, holder }) => !isMember(group, target, name, holder));
  // A claim that is lost and made again elsewhere is listed once, for its loss.
  const lost = new Set(others.flatMap(({ action, name }) => (action === "create" ? [] : name)));
  return others
    .filter(({ action, name }) => action !== "create" || !lost.has(name))
    .map(({ action, name, holder, reason }) => ({ name, owner: ownerOf(holder), outcome: `${action}. ${reason}` }));
}

/** Each is a clause of plain text. */
export const uncomparedIn = ({ gaps, after }: Change): string[] =>
  gaps.map(({ unit, file, reason }) => `${unit?.build?.label ?? after.label(file)}: ${reason}`);

/** Nothing in the repository says where a chart on its own is installed, so no plan can show what moves with it. */
export function bystandersInRelease(live: Explorer, { objects }: Group): Bystander[] {
  const settings = objects.map(namespaceSettingOf).filter(({ kind }) => kind === "release");
  return live
    .everywhere(KEY.operated)
    .filter((resource) => settings.some(({ id }) => id === namespaceSettingOf(resource).id))
    .flatMap((resource) => claimsHeldBy(live, resource))
    .map(({ name, holder }) => ({
      name,
      owner: ownerOf(holder),
      outcome:
        "The release starts with an empty one in the new namespace, and uninstalling the old release may delete this one.",
    }));
}
