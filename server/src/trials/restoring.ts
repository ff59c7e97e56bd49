import { Graph } from "../graph/graph";
import type { ClaimChange } from "../changes/claims/claim-change";
import { restoreClaim } from "../fixes/restore-claim";
import { restorationsOfRemoved } from "../fixes/restore-removed";
import { Cancelled, type CheckedFix, type FixOptions } from "./fixing";
import { textEditsOf } from "./proposals";
import type { Service } from "../service/service";
import { textsOf, trialOf } from "./trial";

/** The first edit that takes a deletion out of the plan. The faults that the app had in the git revision come back with it. */
export async function restorationOf(
  service: Service,
  claimChange: ClaimChange,
  { pause }: FixOptions,
): Promise<CheckedFix | undefined> {
  const { comparing, version } = service;
  if (!comparing) return undefined;
  for (const { title, caution, edits, holds } of restorationsOfRemoved(comparing.change, claimChange)) {
    await pause?.();
    if (service.version !== version) throw new Cancelled();
    const files = textEditsOf(service, edits)?.files;
    if (!files) continue;
    const { revision, delta } = await trialOf(service, textsOf(files));
    if (service.version !== version) throw new Cancelled();
    const change = comparing.changeTo(revision, delta);
    // A build that can no longer be read deletes nothing either.
    if (change.successorOf(claimChange.holder) && holds(new Graph(revision), change))
      return { id: restoreClaim.id, title, caution, files };
  }
  return undefined;
}
