import { asWritten } from "../../source/value";
import type { KubeObject } from "../../kubernetes/object";
import { KEY } from "../../index/keys";
import { claimsNumbered } from "../../storage/adoption";
import type { Explorer } from "../../graph/explorer";
import { canSee, isNeighbour } from "../../graph/graph";
import { templatesBehind } from "../../storage/mounts";
import { declarationsOf, type Declaration, type Link, type Sort } from "../links";
import { linksTo, makesClaims, namedAlike } from "../navigation";
import { CannotRename } from "./refusal";

export function checkValid(sort: Sort, name: string): void {
  const isLabel = sort === "pod volume";
  const most = isLabel ? 63 : 253;
  const parts = isLabel ? [name] : name.split(".");
  if (name.length <= most && parts.every((part) => /^[a-z\d]([-a-z\d]*[a-z\d])?$/.test(part))) return;
  throw new CannotRename(
    `"${name}" is not a valid name. Use up to ${most} lower-case letters, digits${isLabel ? " and dashes" : ", dashes and dots"}, ` +
      "with a letter or digit at each end.",
  );
}

/** `links` are the declaration's own references. */
export function checkFree(graph: Explorer, declaration: Declaration, links: readonly Link[], name: string): void {
  const { sort, object, at } = declaration;
  const refuse = (what: string) => new CannotRename(`There is a ${what} already.`);
  if (sort !== "pod volume") {
    if (isTaken(graph, declaration, links, name)) throw refuse(`${sort} named "${name}"`);
    const [template] = sort === "claim" ? templatesBehind(graph, object, name) : [];
    if (template) throw refuse(`${template.title} that makes a claim named "${name}"`);
    return;
  }
  if (declarationsOf(object).some((other) => other.sort === sort && other.at.text === name)) {
    throw refuse(`${sort} named "${name}"`);
  }
  const numbered = makesClaims(object, at.text ?? "") ? claimsNumbered(graph, `${name}-${object.displayName}`) : [];
  const adoptable = numbered.find((claim) => canSee(object, claim));
  if (adoptable) throw refuse(`claim named "${adoptable.displayName}"`);
}

/** Taken by an object that would collide with this one on a cluster, or that either one's references could mistake. */
function isTaken(graph: Explorer, { sort, object }: Declaration, links: readonly Link[], name: string): boolean {
  const key = KEY.named(object.kind, name);
  const collides = (other: KubeObject) =>
    isNeighbour(object, other) ||
    (other.namespace === object.namespace &&
      (sort !== "claim" || other.namespace !== undefined) &&
      !(other.site.build && object.site.build));
  const captures = (taker: KubeObject, owner: KubeObject, owned: readonly Link[]) =>
    owned.some(({ holder }) => !holder.site.isLive && isAsNear(holder, taker, owner));
  const isConfusable = (other: KubeObject) =>
    captures(other, object, links) ||
    captures(
      object,
      other,
      linksTo(graph, namedAlike(graph, declarationsOf(other), asWritten(other.nameValue ?? other.value) ?? name)),
    );
  const namesakes = [...graph.revision.index.everywhere(key), ...graph.cluster(object).live(key)];
  return namesakes.some((other) => (canSee(object, other) && collides(other)) || isConfusable(other));
}

/** Whether a reference from `holder` finds `rival` no later than `target`. The snapshot is looked in last. */
function isAsNear(holder: KubeObject, rival: KubeObject, target: KubeObject): boolean {
  const distanceTo = ({ site }: KubeObject) => {
    const index = site.isLive ? -1 : holder.site.scopes.findIndex((scope) => site.scopes.includes(scope));
    return index === -1 ? Infinity : index;
  };
  return canSee(holder, rival) && distanceTo(rival) < Infinity && distanceTo(rival) <= distanceTo(target);
}
