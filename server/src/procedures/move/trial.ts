import type { FileEdit } from "../../source/edit/file-edits";
import { Explorer } from "../../graph/explorer";
import { Change } from "../../changes/change";
import type { Service } from "../../service/service";
import { textEditsOf } from "../../trials/proposals";
import { firstNewFault, textsOf, trialOf } from "../../trials/trial";
import { approvalsFor } from "./approvals";
import { arrivalsOf, isInRelease, landingsOf, releaseNameOf, undersizedAmong } from "./arrivals";
import { bystandersIn, bystandersInRelease, uncomparedIn } from "./consequences";
import { clustersOf, controllersOf } from "./delivery";
import type { ListedEdit } from "./edits";
import type { MoveDraft } from "./procedure";
import { CannotPlan } from "./refusal";
import type { MoveRequest } from "./request";
import { checkStaysRetained } from "./retention";

export interface PlannedMove {
  readonly request: MoveRequest;
  /** The manifest edits, and the approval. */
  readonly edits: readonly FileEdit[];
}

/** Makes a move's edits in a trial, and completes the request with what their plan shows. */
export async function completeMove(service: Service, draft: MoveDraft): Promise<PlannedMove> {
  const { request, live, group } = draft;
  const { target } = request;
  const { files, untried, trial } = await tryEdits(service, draft.edits);
  const edited = new Explorer(trial.revision);
  const own = new Change(live.revision, trial.revision);
  const whole = service.comparing?.changeTo(trial.revision, trial.delta) ?? own;

  const landings = landingsOf(edited, draft);
  const newToHelm = landings
    .filter(({ member }) => (member.newName ?? target.namespace) !== undefined)
    .map(({ next }) => next)
    .filter(isInRelease);
  const delivery = {
    controllers: controllersOf(live, edited, group),
    clusters: group.members.slice(0, 1).flatMap(({ claim, holder }) => clustersOf(live, claim?.owner ?? holder)),
    mayBeRolledBack: newToHelm.length > 0,
    isReleaseUnknown: target.name !== undefined && newToHelm.some((claim) => releaseNameOf(claim) === undefined),
  };
  if (delivery.mayBeRolledBack) checkStaysRetained(live, whole, group);

  const approvals = approvalsFor(whole, edited, draft);
  const edits = [...files, ...approvals.edits];
  const fault = files.length > 0 ? firstNewFault(service, trial) : undefined;
  const consequences = {
    bystanders: [
      ...bystandersIn(own, group, target),
      ...(target.namespace === undefined ? [] : bystandersInRelease(live, group)),
    ],
    notCompared: uncomparedIn(own),
    untried,
    approved: approvals.approved,
    failures: [...approvals.failures, ...(fault ? [fault.message] : [])],
    undersized: undersizedAmong(landings, target),
    hasPatch: edits.length > 0,
  };
  return { request: { ...request, arrivals: arrivalsOf(landings, draft), delivery, consequences }, edits };
}

/** Makes those of the edits that take no person. */
async function tryEdits(service: Service, listed: readonly ListedEdit[]) {
  const { version } = service;
  const possible = listed.filter(({ edits }) => textEditsOf(service, edits));
  const together = textEditsOf(
    service,
    possible.flatMap(({ edits }) => edits),
  );
  const files = together?.files ?? [];
  const trial = await trialOf(service, textsOf(files));
  if (service.version !== version) throw new CannotPlan("the files changed while the move was planned. Try again");
  const untried = listed.filter((one) => !together || !possible.includes(one)).map(({ manifest }) => manifest);
  return { files, untried, trial };
}
