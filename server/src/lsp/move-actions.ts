import { CodeActionKind, CodeActionTriggerKind, type CodeAction, type CodeActionParams } from "vscode-languageserver";
import { distinctBy } from "../source/collections";
import { headSpan } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import { Claim } from "../kubernetes/storage";
import type { ClaimId } from "../changes/claims/stakes";
import type { MoveTarget } from "../changes/moves";
import type { Finding } from "../findings/finding";
import { objectsAt } from "../editor/locate";
import { moveFor } from "../plan/moves";
import { destinationOf, kindOf } from "../procedures/move/request";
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
    const place = move.path === undefined ? "" : ` in ${change.before.fullLabel(move.path)}`;
    return actionOf(`Keep the data: plan how to ${deedOf(`claim "${move.claim}"${place}`, move.target)}`, move);
  });
}

function deedOf(claim: string, target: MoveTarget): string {
  if (kindOf(target) === "grow") return `grow ${claim} to ${target.size ?? "its new size"}`;
  const rest = destinationOf({ ...target, name: undefined });
  if (target.name === undefined) return `move ${claim} to ${rest}`;
  return `rename ${claim} to "${target.name}"${rest && ` and move it to ${rest}`}`;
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
