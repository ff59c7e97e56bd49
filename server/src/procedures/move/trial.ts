import { CannotEdit } from "../../source/edit/edit";
import type { FileEdit } from "../../source/edit/file-edits";
import { CONFIG_NAME } from "../../config/config";
import { Explorer } from "../../graph/explorer";
import { imageOf } from "../../databases/servers";
import { Change } from "../../changes/change";
import { containerPairsOf } from "../../changes/mounts/containers";
import type { Service } from "../../service/service";
import { textEditsOf } from "../../trials/proposals";
import { firstNewFault, textsOf, trialOf } from "../../trials/trial";
import { approvalsFor, type Approvals } from "./approvals";
import { isInRelease, patchFor, releaseNameOf } from "./arrivals";
import { bystandersIn, bystandersInRelease, uncomparedIn } from "./consequences";
import { clustersOf, controllersOf } from "./delivery";
import type { Group } from "./group";
import { claimCalled, sampleOf } from "./names";
import type { MoveDraft } from "./procedure";
import { CannotPlan } from "./refusal";
import type { MoveRequest } from "./request";

export interface PlannedMove {
  readonly request: MoveRequest;
  /** The manifest edits, and the approval. */
  readonly edits: readonly FileEdit[];
}

/** Makes a move's edits in a trial, and completes the request with what their plan shows. */
export async function completeMove(service: Service, draft: MoveDraft): Promise<PlannedMove> {
  const { request, edits: listed, live, group, liveGroup } = draft;
  const { target } = request;
  const { version } = service;
  const possible = listed.filter(({ edits }) => textEditsOf(service, edits));
  const together = textEditsOf(
    service,
    possible.flatMap(({ edits }) => edits),
  );
  const files = together?.files ?? [];
  const trial = await trialOf(service, textsOf(files));
  if (service.version !== version) throw new CannotPlan("the files changed while the move was planned. Try again");

  const own = new Change(live.revision, trial.revision);
  const whole = service.comparing?.changeTo(trial.revision, trial.delta) ?? own;
  const approvals = approvalsOf(whole, group, request);
  const edits = [...files, ...approvals.edits];
  const fault = files.length > 0 ? firstNewFault(service, trial) : undefined;
  const consequences = {
    bystanders: [
      ...bystandersIn(own, group, target),
      ...(target.namespace === undefined ? [] : bystandersInRelease(live, group)),
    ],
    notCompared: uncomparedIn(own),
    untried: listed.filter((one) => !together || !possible.includes(one)).map(({ manifest }) => manifest),
    approved: approvals.approved,
    failures: [
      ...approvals.failures,
      ...(fault ? [fault.message] : []),
      ...(target.name === undefined ? [] : newImagesIn(whole, group)),
    ],
    hasPatch: edits.length > 0,
  };

  const edited = new Explorer(trial.revision);
  const nexts = group.members.map((member) =>
    claimCalled(edited, sampleOf(member.newName ?? member.name, member), member.holder, target.namespace),
  );
  const arrivals = liveGroup.members.flatMap(({ name, newName }, index) =>
    newName === undefined
      ? []
      : { name, newName, patch: patchFor(group.users, nexts[index], target.namespace ?? request.namespace) },
  );
  const newToHelm = nexts
    .filter((_, index) => (group.members[index]?.newName ?? target.namespace) !== undefined)
    .filter(isInRelease);
  const delivery = {
    controllers: controllersOf(live, group),
    clusters: group.members.slice(0, 1).flatMap(({ claim, holder }) => clustersOf(live, claim?.owner ?? holder)),
    mayBeRolledBack: newToHelm.length > 0,
    isReleaseUnknown: target.name !== undefined && newToHelm.some((claim) => releaseNameOf(claim) === undefined),
  };
  return { request: { ...request, arrivals, delivery, consequences }, edits };
}

function approvalsOf(change: Change, group: Group, { target }: MoveRequest): Approvals {
  try {
    return approvalsFor(change, group, target);
  } catch (error) {
    if (!(error instanceof CannotEdit)) throw error;
    return {
      edits: [],
      approved: [],
      failures: [`The approval cannot be written in ${CONFIG_NAME}: ${error.message}.`],
    };
  }
}

/** Under a new name the plan sees an empty claim, and so says nothing of a server that cannot open the old data. */
function newImagesIn(change: Change, { users }: Group): string[] {
  return containerPairsOf(change).flatMap(({ before, after }) => {
    const isOfMove =
      users.some(({ title }) => title === before.workload.title) && imageOf(change.before, before) !== undefined;
    const was = before.image?.text;
    const is = after.image?.text;
    return isOfMove && was !== is
      ? `${after.workload.title} goes from ${was ?? ""} to ${is ?? ""}. Make sure that it can open the old data.`
      : [];
  });
}
