import { kindOf, type MoveKind, type MoveRequest } from "../request";
import { copy } from "./copy";
import { grow } from "./grow";
import { rebind } from "./rebind";
import { repin } from "./repin";
import { RESTORE_POLICY } from "./shared";
import type { Procedure, ProcedureFor } from "./step";

const PROCEDURES: Record<MoveKind, ProcedureFor> = { rebind, repin, copy, grow };

export function procedureOf(request: MoveRequest): Procedure {
  const procedure = PROCEDURES[kindOf(request.target)](request);
  if (!request.delivery?.mayBeRolledBack) return procedure;
  // The volume stays Retain until Helm has taken the claim.
  const rounds = procedure.rounds.map((round) => ({
    ...round,
    steps: round.steps.filter(({ action }) => action !== RESTORE_POLICY.action),
  }));
  return { ...procedure, rounds };
}
