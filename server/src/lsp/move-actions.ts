import { CodeActionKind, CodeActionTriggerKind, type CodeAction, type CodeActionParams } from "vscode-languageserver";
import { distinctBy } from "../source/collections";
import { headSpan } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import type { ClaimId } from "../changes/claims/stakes";
import type { Finding } from "../findings/finding";
import { objectsAt } from "../editor/locate";
import { moveFor } from "../plan/moves";
import { destinationOf } from "../procedures/move/request";
import { movableClaimsOf } from "../procedures/move/subject";
import { isOnLines, toCursor } from "./cursor";
import type { MoveSubject } from "./protocol";
import type { Session } from "./session";

const COMMAND = "claimcheck.planMove";

/** The rules whose way out may be to move a claim. */
const MOVE_RULES = ["immutable-field", "claim-dropped"];

const actionOf = (title: string, subject: MoveSubject): CodeAction => ({
  title,
  command: { title: "Plan a move", command: COMMAND, arguments: [subject] },
});

/** The very move that the change needs, or else one with the answers left open. */
export function movesFor(session: Session, params: CodeActionParams, { rule, occurrences }: Finding): CodeAction[] {
  const needed = neededMoveActions(
    session,
    occurrences.flatMap(({ claims = [] }) => claims),
  );
  const subjects = occurrences.map(({ subject }) => subject);
  return needed.length > 0 || !MOVE_RULES.includes(rule) ? needed : moveActions(session, params, subjects);
}

export function neededMoveActions(
  { clientCommands, service: { change } }: Session,
  claims: readonly ClaimId[],
): CodeAction[] {
  if (!change || !clientCommands.includes(COMMAND)) return [];
  const moves = distinctBy(
    claims.flatMap((claim) => moveFor(change, claim) ?? []),
    (move) => JSON.stringify(move),
  );
  return moves.map((move) => {
    const place = move.path === undefined ? "" : ` in ${change.before.label(move.path)}`;
    return actionOf(
      `Keep the data: plan a move of claim "${move.claim}"${place} to ${destinationOf(move.target)}`,
      move,
    );
  });
}

export function claimMoves(session: Session, params: CodeActionParams): CodeAction[] {
  const graph = session.service.graph();
  const cursor = toCursor(graph, { textDocument: params.textDocument, position: params.range.start });
  const isUnasked = params.context.triggerKind === CodeActionTriggerKind.Automatic;
  const claims = objectsAt(graph.revision, cursor).filter(
    (object) => object instanceof Claim && (!isUnasked || isOnLines(headSpan(object.heading.origin), params)),
  );
  return moveActions(session, params, claims).map((action) => ({ ...action, kind: CodeActionKind.RefactorRewrite }));
}

function moveActions(session: Session, params: CodeActionParams, objects: readonly KubeObject[]): CodeAction[] {
  if (!session.clientCommands.includes(COMMAND)) return [];
  const graph = session.service.graph();
  const at = { textDocument: params.textDocument, position: params.range.start };
  const claims = new Set(objects.flatMap((object) => movableClaimsOf(graph, object)).map(({ reference }) => reference));
  return Array.from(claims, (claim) => actionOf(`Plan a move of claim "${claim}"…`, { claim, at }));
}
