import { groupBy } from "../../source/collections";
import { headSpan } from "../../source/origin";
import type { Span } from "../../source/text";
import type { KubeObject } from "../../kubernetes/object";
import { Operated } from "../../kubernetes/operated";
import { Workload } from "../../kubernetes/workload";
import { usersOf } from "../../storage/mounts";
import { operatedUsersOf } from "../../storage/operators";
import type { Change } from "../../changes/change";
import type { ClaimChange } from "../../changes/claims/claim-change";
import { dotted } from "../summary";
import { appOf, describe } from "./describe";
import type { MapAction, MapNode } from "./model";

/** A claim of the git revision that the manifests no longer have. */
export interface GoneClaim {
  readonly node: Omit<MapNode<Span>, "id">;
  /** Those that used it, and are still there. */
  readonly users: readonly KubeObject[];
  readonly isAskedFor: boolean;
}

/** The plan, by the boxes that it belongs on. */
export interface PlannedActions {
  readonly onPresent: ReadonlyMap<KubeObject, readonly MapAction[]>;
  readonly gone: readonly GoneClaim[];
}

export const NO_ACTIONS: PlannedActions = { onPresent: new Map(), gone: [] };

export function plannedActions(change: Change | undefined, isAskedFor: (past: KubeObject) => boolean): PlannedActions {
  if (!change) return NO_ACTIONS;
  const onPresent = new Map<KubeObject, MapAction[]>();
  const gone: GoneClaim[] = [];
  for (const [claim, claimChanges] of groupBy(
    change.claimChanges,
    (claimChange) => presentClaimOf(claimChange) ?? claimChange.claim,
  )) {
    const [claimChange] = claimChanges;
    const actions = claimChanges.map(({ action, name, reason }) => ({ action, claim: name, reason }));
    if (presentClaimOf(claimChange)) onPresent.set(claim, actions);
    else gone.push({ ...goneClaim(change, claimChange, actions), isAskedFor: isAskedFor(claimChange.holder) });
  }
  return { onPresent, gone };
}

function presentClaimOf({ claim, successor }: ClaimChange): KubeObject | undefined {
  const isSame = ({ displayName }: KubeObject) => displayName === claim.displayName;
  if (successor instanceof Workload) return successor.claimTemplates.find(isSame);
  return successor instanceof Operated ? successor.claims.find(isSame) : successor;
}

function goneClaim(
  change: Change,
  { claim, at }: ClaimChange,
  actions: readonly MapAction[],
): Omit<GoneClaim, "isAskedFor"> {
  const { before, present } = change;
  const users: KubeObject[] = claim.owner
    ? [claim.owner]
    : [
        ...usersOf(before, claim).map(({ workload }) => workload),
        ...operatedUsersOf(before, claim).map(({ resource }) => resource),
      ];
  const node = {
    ...describe(before, claim),
    app: appOf(users[0] ?? claim),
    detail: dotted(claim.size?.text, "left the manifests"),
    isResolved: false,
    place: headSpan(at),
    isPast: !present.isCurrent(at.document.source),
    findings: [],
    actions,
  };
  return { node, users: users.flatMap((user) => change.successorOf(user) ?? []) };
}
