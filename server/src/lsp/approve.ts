import {
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
  type CodeAction,
} from "vscode-languageserver";
import { groupBy } from "../source/collections";
import { listed } from "../source/wording";
import { reasonOf } from "../files/host";
import { CONFIG_NAME } from "../config/config";
import type { ClaimId } from "../changes/claims/stakes";
import { editsToApprove, keyOfWanted } from "../plan/approving";
import { referenceOf, type WantedApproval } from "../plan/gate";
import { planOf } from "../plan/plan";
import { linesOf } from "../plan/summary";
import { changeConfigs } from "./configs";
import type { ApprovalParams, Approvable } from "./protocol";
import type { Session } from "./session";

export const RECORD_APPROVAL = "claimcheck.recordApproval";

function wantedIn({ service: { comparing } }: Session): WantedApproval[] {
  return comparing ? linesOf(planOf(comparing)).flatMap(({ toApprove }) => toApprove) : [];
}

/** One for each cluster in which these claims fail the plan, so that approving dev says nothing of prod. */
export function approveActions(session: Session, claims: readonly ClaimId[]): CodeAction[] {
  const command = "claimcheck.approve";
  if (claims.length === 0 || !session.clientCommands.includes(command)) return [];
  const wanted = wantedIn(session).filter(({ target }) =>
    claims.some((claim) => target.claim === referenceOf(claim) && target.cluster === claim.site.cluster),
  );
  return Array.from(
    groupBy(wanted, ({ target }) => target.cluster),
    ([cluster, own]) => {
      const names = listed(own.map(({ target }) => target.claim ?? ""));
      const name = cluster === undefined ? names : `${names} in cluster ${cluster}`;
      const subject: Approvable = { name, toApprove: own.map(keyOfWanted) };
      const title = `Approve what happens to ${name}…`;
      return { title, command: { title, command, arguments: [subject] } };
    },
  );
}

/** Does what `plan --approve` does, for the lines that the user chose and that still fail. */
export async function recordApproval(session: Session, { toApprove, reason }: ApprovalParams): Promise<void> {
  const { connection, documents, service } = session;
  const tell = (type: MessageType, message: string) =>
    connection.sendNotification(ShowMessageNotification.type, { type, message });
  const chosen = () => wantedIn(session).filter((one) => toApprove.includes(keyOfWanted(one)));
  if (reason.trim() === "")
    throw new ResponseError(LSPErrorCodes.RequestFailed, "An approval needs a reason, for whoever reviews the change.");

  await session.idle();
  const { change } = service;
  const wanted = chosen();
  if (!change || wanted.length === 0) return tell(MessageType.Info, "Nothing was approved: that no longer fails.");
  let paths: string[];
  let isUnsaved: boolean;
  try {
    const edits = editsToApprove(change, wanted, reason.trim());
    paths = edits.map(({ source }) => source.path);
    isUnsaved = paths.some((path) => documents.isUnsaved(path));
    await changeConfigs(session, edits);
  } catch (error) {
    throw new ResponseError(LSPErrorCodes.RequestFailed, `${CONFIG_NAME} was not changed: ${reasonOf(error)}.`);
  }

  await session.headWatcher?.reread();
  await session.idle();
  const files = listed(paths.map((path) => service.revision.layout.fullLabel(path)));
  // The new text of an open file is still on its way from the editor.
  if (!paths.some((path) => documents.get(path)) && chosen().length > 0)
    return tell(MessageType.Warning, `The approval does not count. Git must not ignore ${files || CONFIG_NAME}.`);
  return tell(
    MessageType.Info,
    `Approved in ${files}. ${isUnsaved ? "Save and commit" : "Commit"} it with the change.`,
  );
}
