import { generatedPrefix, withoutOrdinal } from "../../kubernetes/binding";
import { isOperated } from "../../kubernetes/operated";
import { couldBeEqual, type KubeObject } from "../../kubernetes/object";
import { parseQuantity } from "../../kubernetes/quantity";
import type { Claim } from "../../kubernetes/storage";
import type { Container } from "../../kubernetes/container";
import { isWorkload } from "../../kubernetes/workload";
import type { Explorer } from "../../graph/explorer";
import type { Graph } from "../../graph/graph";
import { serversOf } from "../../databases/servers";
import type { Change } from "../../changes/change";
import { claimsHeldBy, goesWith } from "../../changes/claims/held-claims";
import { idOfClaim, type ClaimId } from "../../changes/claims/stakes";
import { misfitOf, remountsIn, type MoveTarget, type Remount } from "../../changes/moves";
import { moveFor } from "../../plan/moves";
import { memberAt } from "./consequences";
import type { Group, Member } from "./group";
import { claimCalled, mountersOf, newNameOf } from "./names";
import type { MoveDraft } from "./procedure";
import { kindOf } from "./request";

/** What goes wrong with a claim only once it has moved, so that the plan has no line for it. */
export interface Hazard {
  readonly claims: readonly ClaimId[];
  readonly message: string;
}

/** Whether the cluster, as the script leaves it, is what the edited manifests describe. */
export class MoveOutcome {
  readonly target: MoveTarget;
  readonly #group: Group;
  readonly #live: Explorer;

  constructor(
    private readonly change: Change,
    private readonly edited: Explorer,
    { request, group, live }: MoveDraft,
  ) {
    this.target = request.target;
    this.#group = group;
    this.#live = live;
  }

  memberOf(claim: ClaimId): Member | undefined {
    return memberAt(this.#group, this.target, claim);
  }

  /** The script moves it, and the manifests want it just as it then is. */
  arrives(claim: ClaimId): boolean {
    const { change, edited, target } = this;
    const member = this.memberOf(claim);
    if (!member) return false;
    if (target.node !== undefined) return moveFor(change, claim)?.target.node === target.node;
    const name = newNameOf(member, claim.name);
    const next = claimCalled(edited, name, member.holder, target.namespace);
    const wanters = next ? [next] : mountersOf(edited, name, member.holder, target.namespace);
    if (!wanters.some((one) => this.isInNamespace(one))) return false;
    return this.fits(member, next) && (!next || this.isAsMade(next));
  }

  /** Whether a workload or a custom resource of the edited manifests has the claim at its new address. */
  isFoundBy(user: KubeObject, claim: ClaimId): boolean {
    const member = this.memberOf(claim);
    if (!member || !this.isInNamespace(user)) return false;
    const name = newNameOf(member, claim.name);
    if (isOperated(user)) return user.claimNames.some(({ text }) => text === name);
    if (!isWorkload(user)) return false;
    return (
      user.volumes.some(({ claimName }) => claimName?.text === name) ||
      user.claimTemplates.some((template) => generatedPrefix(template) === (withoutOrdinal(name) ?? ""))
    );
  }

  get hazards(): Hazard[] {
    return [...this.unusedData(), ...this.remadeClaims(), ...this.scaledAway()];
  }

  private isInNamespace({ namespace }: KubeObject): boolean {
    return this.target.namespace === undefined || couldBeEqual(namespace, this.target.namespace);
  }

  private fits({ claim }: Member, next: Claim | undefined): boolean {
    const misfit = claim && misfitOf(this.#live, claim, this.edited, next);
    return !misfit || (kindOf(this.target) === "copy" && !misfit.isFinal);
  }

  private isAsMade({ className: written, bytes }: Claim): boolean {
    const { className, size } = this.target;
    return couldBeEqual(written?.string, className) && (size === undefined || parseQuantity(size) === bytes);
  }

  /** At a new address the plan sees an empty claim, and so cannot tell whether each container would use the old data there. */
  private unusedData(): Hazard[] {
    const { change, target } = this;
    if ((target.name ?? target.namespace ?? target.node) === undefined) return [];
    return remountsIn(change).flatMap((remount) => {
      const { name, claim, containers, path, next } = remount;
      const id = idOfClaim(name, claim ?? containers.before.workload);
      const member = this.memberOf(id);
      if (!member) return [];
      const newName = newNameOf(member, name);
      const message =
        next?.claimName === newName
          ? doubtAboutServer(change, remount)
          : `${containers.after.workload.title} had claim "${name}" at ${path ?? "a path"}, and will not find that data there, which goes to "${newName}".`;
      // A StatefulSet's first pod stands for the rest.
      const others = claim?.owner ? claimsHeldBy(change.before, claim.owner).filter((one) => one.claim === claim) : [];
      return message ? { claims: [id, ...others.map((one) => idOfClaim(one.name, one.holder))], message } : [];
    });
  }

  private remadeClaims(): Hazard[] {
    return this.#group.members.flatMap(({ name, newName, holder }) => {
      const old = newName === undefined ? undefined : claimCalled(this.edited, name, holder, undefined);
      if (!old || old.owner) return [];
      const message = `The manifests still have ${old.title}, so the next apply makes it again, empty. Remove it.`;
      return { claims: [idOfClaim(name, holder)], message };
    });
  }

  /** The plan may expect a tool to re-create the StatefulSet. Once it has grown, the tool only scales it down. */
  private scaledAway(): Hazard[] {
    const { change, target } = this;
    if (kindOf(target) !== "grow") return [];
    return change.edits
      .filter(({ isForced }) => isForced)
      .flatMap(({ before, after: { object: set } }) => {
        const kept = claimsHeldBy(change.after, set).map(({ name }) => name);
        const olds = claimsHeldBy(change.before, before.object);
        if (!olds.some(({ name, holder }) => this.memberOf(idOfClaim(name, holder)))) return [];
        return olds
          .filter((held) => !kept.includes(held.name) && goesWith({ ...held, holder: set }, "whenScaled"))
          .map(({ name, holder }) => ({
            claims: [idOfClaim(name, holder)],
            message: `${set.title} is scaled down under whenScaled: Delete, which deletes claim "${name}".`,
          }));
      });
  }
}

const serverIn = (graph: Graph, { workload, written }: Container) =>
  serversOf(graph, workload).find(({ container }) => container.written === written);

function doubtAboutServer({ before, after }: Change, { containers, name }: Remount): string | undefined {
  const old = serverIn(before, containers.before);
  const data = old?.likelyData;
  if (!old || (data && (data.on !== "claim" || data.claimName !== name))) return undefined;
  const next = serverIn(after, containers.after);
  const { title } = containers.after.workload;
  const was = containers.before.image?.text ?? "";
  const is = containers.after.image?.text ?? "";
  const isKnownToOpen =
    next?.image.server === old.image.server &&
    [old, next].every(({ image }) => image.version.length > 0) &&
    next.image.refuses?.(old.image.version) === undefined;
  if (was !== is && !isKnownToOpen)
    return `${title} goes from ${was} to ${is}. Make sure that it can open the old data.`;
  const now = next?.likelyData;
  if (!data || !now || (now.on === "claim" && now.place === data.place)) return undefined;
  return `${title} will look for its data in another directory than it has on claim "${name}".`;
}
