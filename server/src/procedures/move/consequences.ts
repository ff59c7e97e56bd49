import { withoutOrdinal } from "../../kubernetes/binding";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { KEY } from "../../index/keys";
import type { Explorer } from "../../graph/explorer";
import { neighbourhoodOf } from "../../graph/graph";
import type { Change } from "../../changes/change";
import { claimsHeldBy } from "../../changes/claims/held-claims";
import type { ClaimChange } from "../../changes/claims/claim-change";
import { idOfClaim, type ClaimId } from "../../changes/claims/stakes";
import type { MoveTarget } from "../../changes/moves";
import { moveFor } from "../../plan/moves";
import type { Group, Member } from "./group";
import { namespaceSettingOf } from "./places";
import type { Bystander } from "./request";

/** The member that a claim is: where it is now, or where it arrives. */
export function memberAt(
  { members }: Group,
  target: MoveTarget,
  { name, namespace, site }: ClaimId,
): Member | undefined {
  const isNamed = (member: Member) =>
    [member.name, member.newName].includes(member.isNumbered ? (withoutOrdinal(name) ?? "") : name);
  const isInPlace = ({ holder: own }: Member) =>
    (neighbourhoodOf(own.site) === neighbourhoodOf(site) || site.folder === own.site.folder) &&
    [own.namespace, target.namespace ?? own.namespace].some((one) => couldBeEqual(one, namespace));
  return members.find((member) => isNamed(member) && isInPlace(member));
}

const ownerOf = ({ kind, title, site }: KubeObject) =>
  [kind === "PersistentVolumeClaim" ? undefined : title, site.build?.label].filter(Boolean).join(" in ");

/** The claims in the plan of a guide's own edits that its script does not move. */
export function bystandersIn(change: Change, group: Group, target: MoveTarget): Bystander[] {
  // Where nothing else is lost, a new claim beside a renamed one is only that of a further pod.
  const isNew = ({ action }: ClaimChange) => action === "create" || action === "grow";
  const others = change.claimChanges.filter(
    (one) => !memberAt(group, target, idOfClaim(one.name, one.holder)) && !(target.name !== undefined && isNew(one)),
  );
  // A claim that is lost and made again elsewhere is listed once, for its loss.
  const lost = new Set(others.flatMap(({ action, name }) => (action === "create" ? [] : name)));
  return others
    .filter(({ action, name }) => action !== "create" || !lost.has(name))
    .map(({ action, name, holder, reason }) => ({
      name,
      owner: ownerOf(holder),
      outcome: `${action}. ${reason}`,
      hasMove: moveFor(change, idOfClaim(name, holder)) !== undefined,
    }));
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
      hasMove: false,
    }));
}
