import {
  CodeActionKind,
  CodeActionTriggerKind,
  type CancellationToken,
  type CodeAction,
  type CodeActionParams,
  type Command,
} from "vscode-languageserver";
import { CannotEdit } from "../source/edit/edit";
import { toFileEdits } from "../source/edit/file-edits";
import { fileOf, firstWriterOf, headSpan, placeOf } from "../source/origin";
import { isWorkload, type Workload } from "../kubernetes/workload";
import { isInOtherCheckout } from "../files/other-checkouts";
import { buildOf } from "../builds/build";
import { objectsFrom, writerAt } from "../editor/locate";
import { suggestionOf } from "../plan/moves";
import { suppressByAnnotation, suppressByComment } from "../findings/suppression";
import { compareFindings, type Finding } from "../findings/finding";
import { Cancelled, fixesFor, refactoringsFor, type CheckedFix } from "../trials/fixing";
import { restorationOf } from "../trials/restoring";
import { fromUri } from "../host/paths";
import { approveActions } from "./approve";
import { APPLY_EDIT, SHOW_RULE } from "./commands";
import { isOnLines } from "./cursor";
import { claimMoves, movesFor, neededMoveActions } from "./move-actions";
import type { FixData } from "./protocol";
import { deletionsIn } from "./deletions";
import { toDeletion, toDiagnostic } from "./diagnostics";
import { factActions } from "./facts";
import type { Session } from "./session";
import { toWorkspaceEdit } from "./workspace-edit";

/** There is no `source.fixAll`: every fix changes what runs, so none may run on save. */
export const CODE_ACTION_KINDS = [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite];

export async function codeActions(
  session: Session,
  params: CodeActionParams,
  token: CancellationToken,
): Promise<(CodeAction | Command)[]> {
  const wants = (kind: string) => params.context.only?.some((only) => `${kind}.`.startsWith(`${only}.`)) ?? true;
  while (!token.isCancellationRequested) {
    await session.settled(fromUri(params.textDocument.uri));
    try {
      const fixes = wants(CodeActionKind.QuickFix) ? await quickFixes(session, params, token) : [];
      const rewrites = wants(CodeActionKind.RefactorRewrite) ? await refactorings(session, params, token) : [];
      const moves = wants(CodeActionKind.RefactorRewrite) ? claimMoves(session, params) : [];
      const others = [...rewrites, ...moves].filter(({ title }) => !fixes.some((fix) => fix.title === title));
      // An action for a text that has since changed has lost its edit.
      const actions = [...fixes, ...others].filter(({ edit, command }) => edit ?? command);
      return session.supports.actionLiterals ? actions : actions.flatMap((action) => asCommand(session, action));
    } catch (error) {
      // The workspace changed under the request, which is then worked out afresh.
      if (!(error instanceof Cancelled)) throw error;
    }
  }
  return [];
}

function asCommand({ supports }: Session, { title, edit, command }: CodeAction): Command | [] {
  if (command) return { ...command, title };
  return supports.applyEdit ? { title, command: APPLY_EDIT, arguments: [edit] } : [];
}

async function quickFixes(session: Session, params: CodeActionParams, token: CancellationToken): Promise<CodeAction[]> {
  const { service } = session;
  const options = { pause: session.pauseFor(token) };
  const all = session.findings();
  const findings = all.filter(({ span }) => isOnLines(span, params));
  const actions: CodeAction[] = [];
  for (const deletion of deletionsIn(service, all).filter(({ at }) => isOnLines(at, params))) {
    const fix = await restorationOf(service, deletion.claimChange, options);
    const own = [
      ...(fix ? [toAction(session, fix, deletion.at.source.path)] : []),
      ...neededMoveActions(session, deletion.claims),
      ...approveActions(session, deletion.claims),
    ];
    actions.push(
      ...own.map((action) => ({ ...action, kind: CodeActionKind.QuickFix, diagnostics: [toDeletion(deletion)] })),
    );
  }
  for (const finding of findings.sort(compareFindings)) {
    const fixes = await fixesFor(service, finding, options);
    const { claimChange } = finding.occurrences[0];
    // What takes the claim along, such as its Namespace, may have left the manifests.
    const isRemoved =
      claimChange && !claimChange.trigger && claimChange.successor && ["destroy", "race"].includes(claimChange.action);
    const restoration = isRemoved ? await restorationOf(service, claimChange, options) : undefined;
    if (restoration && !fixes.some(({ title }) => title === restoration.title)) fixes.unshift(restoration);
    const { rule } = finding;
    const own = [
      ...fixes.map((fix) => toAction(session, fix, finding.span.source.path)),
      ...movesFor(session, params, finding),
      ...approveActions(
        session,
        finding.occurrences.flatMap(({ claims = [] }) => claims),
      ),
      ...factActions(session, finding),
      ...suppression(session, finding),
      ...(session.supports.showDocument ? [readAbout(rule)] : []),
    ];
    const diagnostics = [toDiagnostic(session, finding)];
    actions.push(...own.map((action) => ({ ...action, kind: CodeActionKind.QuickFix, diagnostics })));
  }
  return actions;
}

const readAbout = (rule: string): CodeAction => ({
  title: `Read about ${rule}`,
  command: { title: "Read about the rule", command: SHOW_RULE, arguments: [rule] },
});

function toAction(session: Session, { id, title, caution, files, moves }: CheckedFix, path: string): CodeAction {
  const isElsewhere = files.some(({ source }) => source.path !== path);
  const confirmation = caution !== undefined || isElsewhere ? { label: caution ?? title } : undefined;
  const edit = toWorkspaceEdit(session, files, confirmation);
  // An editor that cannot ask for confirmation would never show the caution.
  const isUnseen = caution !== undefined && !edit?.changeAnnotations;
  const graph = session.service.graph();
  const data: FixData = { fix: id, moves: moves?.map((move) => suggestionOf(graph, move)) };
  return { title: isUnseen ? `${title}. ${caution}` : title, edit, data };
}

function suppression(session: Session, { rule, at, span, occurrences: [lead] }: Finding): CodeAction[] {
  // A line more can change what a template prints.
  if (buildOf(lead.subject)?.isTemplate(span.source.path) && span.source.path.includes("/templates/")) return [];
  const comment = suppressByComment(at, rule);
  if (comment)
    return [
      {
        title: `Suppress ${rule} on this line`,
        edit: toWorkspaceEdit(session, [{ source: span.source, edits: [comment] }]),
      },
    ];
  try {
    const object = lead.within ?? lead.subject;
    if (isInOtherCheckout(fileOf(object.value.origin))) return [];
    const { files } = toFileEdits([suppressByAnnotation(object, rule)]);
    return [{ title: `Suppress ${rule} on ${object.title}`, edit: toWorkspaceEdit(session, files) }];
  } catch (error) {
    if (error instanceof CannotEdit) return [];
    throw error;
  }
}

async function refactorings(
  session: Session,
  params: CodeActionParams,
  token: CancellationToken,
): Promise<CodeAction[]> {
  const path = fromUri(params.textDocument.uri);
  const { revision } = session.service;
  const offset = revision.files.current(path)?.source.offsetAt(params.range.start) ?? -1;
  // A light bulb on every line of every workload would be noise, so unasked it shows only on the leading ones.
  const isUnasked = params.context.triggerKind === CodeActionTriggerKind.Automatic;
  const isAt = (workload: Workload) =>
    isUnasked
      ? [workload.value.get("kind"), workload.nameValue, workload.spec("replicas")].some(
          (value) => value && isOnLines(headSpan(value.origin), params),
        )
      : writerAt(revision, workload.value, { path, offset }) !== undefined;
  const workloads = objectsFrom(revision, path).filter(isWorkload).filter(isAt);
  const placeOfText = ({ value }: Workload) => placeOf(firstWriterOf(value.origin));
  const copies = workloads.filter((workload) => workloads[0] && placeOfText(workload) === placeOfText(workloads[0]));
  const checked = await refactoringsFor(session.service, copies, { pause: session.pauseFor(token) });
  return checked.map((fix) => ({ ...toAction(session, fix, path), kind: CodeActionKind.RefactorRewrite }));
}
