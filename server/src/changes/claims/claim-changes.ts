import { distinctBy } from "../../source/collections";
import type { KubeObject } from "../../kubernetes/object";
import { OperatorClaim } from "../../kubernetes/operated";
import { Claim } from "../../kubernetes/storage";
import { creates } from "../../builds/deliveries";
import { templatesBehind } from "../../storage/mounts";
import { volumesOf } from "../../storage/volumes";
import { isWorkload } from "../../kubernetes/workload";
import { occasionOf } from "../delivery/owners";
import { recreationOf } from "../delivery/recreations";
import type { Removal } from "../delivery/removal";
import type { Removals } from "../delivery/removals";
import { keepsFormerValues } from "../delivery/reused-values";
import type { Edit } from "../delivery/updates";
import type { Comparison } from "../matching/comparison";
import type { Placed } from "../matching/pairs";
import { takenVolumeOf } from "../mounts/disks";
import { fatesByAutoscalers } from "./autoscalers";
import { changeAfterRemoval } from "./deletions";
import { ACTIONS, type ClaimChange, type HeldClaim } from "./claim-change";
import { claimsHeldBy, HOLDER_KEYS, isWrittenOut } from "./held-claims";
import { InPlace } from "./in-place";
import { furtherClaimsOf, strayDeletions } from "./live-claims";

const worstFirst = (a: ClaimChange, b: ClaimChange) =>
  ACTIONS.indexOf(a.action) - ACTIONS.indexOf(b.action) || Number(a.isDelayed ?? false) - Number(b.isDelayed ?? false);

/** For each claim that a change reaches, the worst of all that happens to it. */
export class ClaimChanges {
  readonly #edits: ReadonlyMap<KubeObject, Edit>;

  constructor(
    private readonly comparison: Comparison,
    private readonly removals: Removals,
    private readonly edits: readonly Edit[],
  ) {
    this.#edits = new Map(edits.map((edit) => [edit.before.object, edit]));
  }

  all(): ClaimChange[] {
    const { before, units, come, live } = this.comparison;
    const isReached = (one: KubeObject) => live.before.has(one) && this.removals.of(one) !== undefined;
    const distant = this.removals.reachesFar
      ? HOLDER_KEYS.flatMap((key) => before.everywhere(key)).filter(isReached)
      : [];
    const olds = new Set([...units.before.flatMap(({ objects }) => objects), ...distant]);
    const claimChanges = [
      ...[...olds].flatMap((holder) => this.ofOld(holder)),
      ...come.flatMap((one) => this.ofNew(one)),
      ...fatesByAutoscalers(this.comparison),
    ];
    return distinctBy(
      [...claimChanges, ...strayDeletions(this.comparison, this.removals, claimChanges)],
      ({ action, name, holder }) =>
        [action, name, holder.namespace, holder.site.build?.id ?? holder.site.folder].join(),
    );
  }

  private ofNew({ object, unit }: Placed): ClaimChange[] {
    // Half of a broken document is no claim yet.
    const claims = object.nameValue?.text !== undefined ? claimsHeldBy(this.comparison.after, object) : [];
    if (claims.length === 0 || !creates(object, occasionOf(this.comparison, unit))) return [];
    const former = this.comparison.units.partners.get(unit);
    if (former && keepsFormerValues(this.comparison, former)) return [];
    return claims.filter((held) => !this.wasHeld(held)).flatMap((held) => this.created(held));
  }

  private ofOld(holder: KubeObject): ClaimChange[] {
    const { comparison, removals } = this;
    const successor = comparison.successorOf(holder);
    const olds = claimsHeldBy(comparison.before, holder);
    const nexts = successor ? claimsHeldBy(comparison.after, successor) : [];
    const further = furtherClaimsOf(comparison.before, holder, [...olds, ...nexts]);
    if (olds.length + nexts.length + further.length === 0) return [];
    const edit = this.#edits.get(holder);
    const recreation = edit && recreationOf(comparison, edit, this.edits);
    const events = [removals.of(holder), removals.withNamespace(holder), recreation].flatMap((one) => one ?? []);
    const isFinal = events.some((removal) => removal.isFinal);
    const update = recreation ? undefined : edit;

    const worstFor = (held: HeldClaim, next: HeldClaim | undefined, inPlace: Edit | undefined) =>
      [
        inPlace && new InPlace(comparison, inPlace, held, next).claimChange,
        ...events.map((removal) => this.afterRemoval(held, removal, successor, next !== undefined)),
      ]
        .flatMap((one) => one ?? [])
        .sort(worstFirst)[0];

    const claimChanges = olds.flatMap((held, index) => {
      const next = edit?.how === "renamed" ? nexts[index] : nexts.find(({ name }) => name === held.name);
      const claimChange = worstFor(held, next, update);
      return claimChange
        ? [
            claimChange,
            ...(next && !isFinal && this.isMadeAgain(claimChange, next) ? this.created(next, claimChange.trigger) : []),
          ]
        : [];
    });
    const scaleDown = nexts.length < olds.length ? update : undefined;
    for (const held of further) {
      const claimChange = worstFor(held, undefined, scaleDown);
      if (claimChange && ["destroy", "race", "release"].includes(claimChange.action)) claimChanges.push(claimChange);
    }
    if (edit?.how === "renamed" || update?.update.mode === "skip") return claimChanges;
    // More pods come once a refusal is undone, and a new template never does.
    const isRefused = ({ claim }: HeldClaim) => update?.refusals.length && !hasTemplate(holder, claim);
    const added = nexts.filter(
      (next) => !olds.some(({ name }) => name === next.name) && !this.wasHeld(next) && !isRefused(next),
    );
    return [...claimChanges, ...added.flatMap((next) => this.created(next))];
  }

  private afterRemoval(
    held: HeldClaim,
    removal: Removal,
    successor: KubeObject | undefined,
    isWanted: boolean,
  ): ClaimChange | undefined {
    const { holder, claim } = held;
    const claimChange = changeAfterRemoval(this.comparison, held, removal, successor, isWanted);
    const own =
      claimChange?.action === "orphan" && isWorkload(holder)
        ? this.removals.ofLeftClaim(holder, claim, removal)
        : undefined;
    return own ? changeAfterRemoval(this.comparison, held, own, successor, isWanted, true) : claimChange;
  }

  private isMadeAgain({ action, cause }: ClaimChange, { holder }: HeldClaim): boolean {
    if (action !== "destroy" && action !== "release") return false;
    const unit = this.comparison.pairOf(holder)?.after.unit;
    return !unit || creates(holder, cause === "made-a-hook" ? "after-pruning" : occasionOf(this.comparison, unit));
  }

  /** A StatefulSet of the past may have made the claim that is now written out, or the other way round. */
  private wasHeld({ holder, name }: HeldClaim): boolean {
    const { before } = this.comparison;
    if (!(holder instanceof Claim)) return isWrittenOut(before, holder, name);
    const sets = templatesBehind(before, holder, name).flatMap(({ owner }) => owner ?? []);
    return sets.some((set) => claimsHeldBy(before, set).some((held) => held.name === name));
  }

  /** Nothing in a namespace that is deleted for good. */
  private created(held: HeldClaim, trigger = held.claim.heading): ClaimChange[] {
    const { claim, holder } = held;
    const isForGood = (one: KubeObject) => one.name === holder.namespace && !this.comparison.successorOf(one);
    if (this.removals.namespaces.some(isForGood) && this.removals.withNamespace(holder)) return [];
    return [
      {
        ...held,
        action: "create",
        cause: "new",
        reason: this.contentsOf(claim),
        at: trigger.origin,
        trigger,
        successor: holder,
      },
    ];
  }

  private contentsOf(claim: Claim): string {
    const taken = takenVolumeOf(this.comparison, claim);
    if (taken) return `It does not get ${taken.title}, which another claim has had.`;
    const volume =
      claim.volumeName?.text ?? (claim.owner ? undefined : volumesOf(this.comparison.after, claim).volumes[0]?.name);
    if (volume) return `It binds to volume "${volume}".`;
    const source = (claim.spec("dataSource") ?? claim.spec("dataSourceRef"))?.get("name")?.text;
    if (source) return `It is filled from "${source}".`;
    return claim instanceof OperatorClaim ? `It is made for ${claim.owner.title}.` : "It starts empty.";
  }
}

const hasTemplate = (set: KubeObject, template: Claim) =>
  isWorkload(set) && set.claimTemplates.some(({ name }) => name === template.name);
