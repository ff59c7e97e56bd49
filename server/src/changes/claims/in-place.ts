import { isDeepStrictEqual } from "node:util";
import type { Value } from "../../source/value";
import { isOperated, OperatorClaim } from "../../kubernetes/operated";
import { podCountOf } from "../../graph/pods";
import { liveClaimOf } from "../../storage/live";
import { isWorkload } from "../../kubernetes/workload";
import type { Comparison } from "../matching/comparison";
import { delayed, deletionOf } from "./deletions";
import type { Action, Cause, ClaimChange, HeldClaim } from "./claim-change";
import { goesWith, isWrittenOut } from "./held-claims";
import { actionOf } from "../delivery/operators";
import { keepsOwner } from "../delivery/owners";
import { hasSameObjects } from "../matching/units";
import { SIZE_PATH, type Edit } from "../delivery/updates";
import { toolOf } from "../../builds/sources";

/** What the update of a holder that lives on does to one of its claims. `next` is that claim in the present. */
export class InPlace {
  constructor(
    private readonly comparison: Comparison,
    private readonly edit: Edit,
    private readonly held: HeldClaim,
    private readonly next: HeldClaim | undefined,
  ) {}

  get claimChange(): ClaimChange | undefined {
    const { held, next, edit } = this;
    if (edit.update.mode === "skip") return undefined;
    if (isOperated(held.holder)) return this.operated();
    if (!next) return this.scaledDown() ?? this.refused() ?? this.withoutTemplate();
    if (edit.refusals.length > 0) return this.refused();
    return next.holder === next.claim ? (this.refusedByTool(next) ?? this.grown(next)) : undefined;
  }

  /** The holder is a custom resource, so its operator decides. */
  private operated(): ClaimChange | undefined {
    const { comparison, held, next, edit } = this;
    const { object } = edit.after;
    if (!(held.claim instanceof OperatorClaim) || !isOperated(object)) return undefined;
    const isWanted = next !== undefined || isWrittenOut(comparison.after, object, held.name);
    const outcome = actionOf(held.claim, isWanted, object, edit.storageEdits);
    if (!outcome) return undefined;
    const { action, reason } =
      outcome.action === "delete"
        ? deletionOf(comparison, held, outcome.reason)
        : { ...outcome, action: outcome.action };
    return { ...this.as(action, outcome.cause, reason, outcome.trigger), ...(action === "grow" && next) };
  }

  private refused(): ClaimChange | undefined {
    const {
      held: { holder, claim },
      next,
      edit,
    } = this;
    const refusal = edit.refusals.find(({ field }) => holder === claim || field === "volumeClaimTemplates");
    const isAnothers =
      holder !== claim && next && isDeepStrictEqual(claim.spec()?.toJSON(), next.claim.spec()?.toJSON());
    if (!refusal || isAnothers) return undefined;
    const trigger = refusal.differences.find((one) => one.after)?.after ?? edit.after.object.heading;
    return this.as("refuse", "refused", `The API server refuses the change, since ${refusal.why}.`, trigger);
  }

  /** The ways in which a claim fails to apply although no field of it is at fault. */
  private refusedByTool({ claim }: HeldClaim): ClaimChange | undefined {
    const { update, before, after } = this.edit;
    const { refusesToAdopt, title } = toolOf(after.unit.delivery);
    if (refusesToAdopt && before.unit.build?.owner && !keepsOwner(before.object, claim))
      return this.as(
        "refuse",
        "refused",
        `It has had another owner, and ${title} does not take over what others have made.`,
        refusesToAdopt,
      );
    if (update.mode !== "replace" || !update.at || claim.volumeName || hasSameObjects(before.unit, after.unit))
      return undefined;
    const reason = "A replace leaves out the volumeName of a bound claim, so the API server refuses it.";
    return this.as("refuse", "refused", reason, update.at);
  }

  private grown({ claim }: HeldClaim): ClaimChange | undefined {
    const old = liveClaimOf(this.comparison.before, this.held.claim) ?? this.held.claim;
    const isGrown = (claim.bytes ?? NaN) > (old.bytes ?? NaN);
    if (!isGrown || !claim.size || toolOf(this.edit.after.unit.delivery).keepsLive?.(claim, SIZE_PATH))
      return undefined;
    return { ...this.as("grow", "grown", `It grows from ${old.size?.text ?? ""}.`, claim.size), claim };
  }

  private scaledDown(): ClaimChange | undefined {
    const { held, comparison, edit, leavingSet: set } = this;
    const count = set && podCountOf(comparison.after, set);
    if (!count || !set.claimTemplates.some(({ name }) => name === held.claim.name)) return undefined;
    const trigger = set.spec("replicas") ?? count.cause;
    // The controller goes by the policy that comes with the new count.
    if (!goesWith({ ...held, holder: set }, "whenScaled"))
      return this.as(
        "orphan",
        "scaled-down",
        `${set.title} is scaled down, and keeps the claim for when its pod returns.`,
        trigger,
      );
    const { action, reason } = deletionOf(comparison, held, `${set.title} is scaled down under whenScaled: Delete.`);
    const until = edit.refusals.length > 0 ? `the refused change to ${set.title} is undone` : undefined;
    return delayed(this.as(action, "scaled-down", reason, trigger), until);
  }

  private withoutTemplate(): ClaimChange | undefined {
    const set = this.leavingSet;
    if (!set || set.claimTemplates.some(({ name }) => name === this.held.claim.name)) return undefined;
    return this.as("orphan", "template-gone", `${set.title} no longer has its template.`, set.heading);
  }

  /** The StatefulSet of the present, where it is known to have no use for the claim. */
  private get leavingSet() {
    const { object } = this.edit.after;
    const isKnown = isWorkload(object) && !object.spec("volumeClaimTemplates")?.isUnknown;
    return isKnown && !isWrittenOut(this.comparison.after, object, this.held.name) ? object : undefined;
  }

  private as(action: Action, cause: Cause, reason: string, trigger: Value): ClaimChange {
    return { ...this.held, action, cause, reason, at: trigger.origin, trigger, successor: this.edit.after.object };
  }
}
