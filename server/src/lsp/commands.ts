import type { ExecuteCommandParams, WorkspaceEdit } from "vscode-languageserver";
import { RULE_IDS } from "../rules/registry";
import { RECORD_APPROVAL, recordApproval } from "./approve";
import { RECORD_FACTS, recordFacts } from "./facts";
import { rulePageUri } from "./pages";
import type { ApprovalParams, FactsParams } from "./protocol";
import type { Session } from "./session";

export const SHOW_RULE = "claimcheck.showRule";

/** For an editor whose code actions can only be commands. */
export const APPLY_EDIT = "claimcheck.applyEdit";

export const COMMANDS = [SHOW_RULE, APPLY_EDIT, RECORD_FACTS, RECORD_APPROVAL];

export async function executeCommand(session: Session, params: ExecuteCommandParams): Promise<void> {
  const { connection, supports } = session;
  const argument: unknown = params.arguments?.[0];
  if (params.command === RECORD_FACTS) await recordFacts(session, argument as FactsParams);
  if (params.command === RECORD_APPROVAL) await recordApproval(session, argument as ApprovalParams);
  if (params.command === APPLY_EDIT && supports.applyEdit)
    await connection.workspace.applyEdit(argument as WorkspaceEdit);
  const rule = params.command === SHOW_RULE ? RULE_IDS.find((id) => id === argument) : undefined;
  if (rule && supports.showDocument) await connection.window.showDocument({ uri: rulePageUri(rule), takeFocus: true });
}
