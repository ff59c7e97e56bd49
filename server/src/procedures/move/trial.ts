import { Change } from "../../changes/change";
import { bystandersIn, bystandersInRelease, uncomparedIn } from "./consequences";
import type { MoveDraft } from "./procedure";
import { CannotPlan } from "./refusal";
import type { MoveRequest } from "./request";
import { textEditsOf } from "../../trials/proposals";
import type { Service } from "../../service/service";
import { textsOf, trialOf } from "../../trials/trial";

/** Makes a guide's own edits in a trial, and adds to the guide all that their plan lists beyond the move. */
export async function withConsequences(
  service: Service,
  { request, steps, live, group }: MoveDraft,
): Promise<MoveRequest> {
  const { version } = service;
  const possible = steps.filter(({ edits }) => textEditsOf(service, edits));
  const together = textEditsOf(
    service,
    possible.flatMap(({ edits }) => edits),
  );
  const trial = await trialOf(service, textsOf(together?.files ?? []));
  if (service.version !== version) throw new CannotPlan("the files changed while the move was planned. Try again");

  const change = new Change(live.revision, trial.revision);
  const { target } = request;
  const bystanders = [
    ...bystandersIn(change, group, target),
    ...(target.kind === "namespace" ? bystandersInRelease(live, group) : []),
  ];
  const untried = steps.filter((step) => !together || !possible.includes(step)).map(({ manifest }) => manifest);
  return { ...request, consequences: { bystanders, notCompared: uncomparedIn(change), untried } };
}
