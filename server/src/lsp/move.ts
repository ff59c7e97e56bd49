import { existsSync } from "node:fs";
import { join } from "node:path/posix";
import type { TextDocumentPositionParams } from "vscode-languageserver";
import { distinctBy } from "../source/collections";
import { fileOf } from "../source/origin";
import type { Claim } from "../kubernetes/storage";
import { KEY } from "../index/keys";
import { compareObjects } from "../index/object-index";
import type { Explorer } from "../graph/explorer";
import { objectsAt, objectsFrom, writerAt } from "../editor/locate";
import { dotted } from "../editor/summary";
import { findClaim, parseReference } from "../procedures/move/find";
import { sourceOfClaim } from "../plan/moves";
import { planMove } from "../procedures/move/procedure";
import { CannotPlan, NamesNeeded } from "../procedures/move/refusal";
import {
  claimNameAt,
  claimsIn,
  movableClaimsOf,
  nameInCluster,
  subjectOf,
  type Subject,
} from "../procedures/move/subject";
import { checkIsMovable } from "../procedures/move/target";
import { completeMove } from "../procedures/move/trial";
import { fromUri, toNative, toUri } from "../host/paths";
import { PLAN_FILES, writePlan } from "../host/plan-files";
import { isOperated } from "../kubernetes/operated";
import { claimsAround } from "../storage/claims";
import { isWorkload } from "../kubernetes/workload";
import { mayBeDeployed } from "../graph/deployed";
import { toCursor } from "./cursor";
import type { MovableClaim, MoveParams, MoveResult } from "./protocol";
import type { Session } from "./session";
import { toWorkspaceEdit } from "./workspace-edit";

/** The one under the cursor comes first. In a kustomization, the cursor is in no object, and any of the build's may be meant. */
function claimsNear(graph: Explorer, at: TextDocumentPositionParams): Subject[] {
  const { revision } = graph;
  const cursor = toCursor(graph, at);
  const here = objectsAt(revision, cursor);
  const pointedAt = here
    .filter(isWorkload)
    .map((workload) => claimNameAt(workload, (value) => writerAt(revision, value, cursor) !== undefined));
  const objects = here.length > 0 ? here : objectsFrom(revision, cursor.path);
  const subjects = objects.flatMap((object) => movableClaimsOf(graph, object));
  return [...new Set([...subjects.filter(({ claim }) => pointedAt.includes(nameInCluster(claim))), ...subjects])];
}

export async function movableClaims(
  session: Session,
  at: Partial<TextDocumentPositionParams>,
): Promise<MovableClaim[]> {
  await session.settled();
  const graph = session.service.graph();
  const { textDocument, position } = at;
  const near = textDocument && position ? claimsNear(graph, { textDocument, position }) : [];
  // The cluster has what was committed.
  const live = graph.past ?? graph;
  const all = [KEY.all("PersistentVolumeClaim"), KEY.workloads, KEY.operated]
    .flatMap((key) => live.everywhere(key))
    .filter((one) => mayBeDeployed(live, one));
  const subjects = [
    ...near,
    ...all
      .sort(compareObjects)
      .flatMap((one) => (isOperated(one) ? claimsAround(live, one) : claimsIn(one)))
      .flatMap(subjectOf),
  ];
  const claims = subjects.map(({ reference, claim }, index) => ({
    claim: reference,
    source: sourceOfClaim(claim),
    label: dotted(
      graph.rootNameOf(claim.site.folder),
      claim.site.build?.label ?? graph.label(fileOf(claim.value.origin)),
    ),
    size: claim.size?.string,
    isNear: index < near.length,
  }));
  return distinctBy(claims, ({ claim, source }) => `${claim} ${source}`);
}

export async function writeMovePlan(session: Session, params: MoveParams): Promise<MoveResult> {
  await session.settled();
  try {
    return await carryOut(session, params);
  } catch (error) {
    if (error instanceof NamesNeeded) return { refusal: error.message, standIns: error.standIns };
    if (error instanceof CannotPlan) return { refusal: error.message };
    throw error;
  }
}

async function carryOut(session: Session, params: MoveParams): Promise<MoveResult> {
  const { service } = session;
  const graph = service.graph();
  const { claim, target, liveNames = {}, dryRun } = params;
  const { layout } = graph.revision;
  const folder = params.folder === undefined ? undefined : fromUri(params.folder);
  const isWanted = meantBy(graph, params);
  const usual = layout.boundaryOf(layout.options.home);
  if (!target) {
    const found = findClaim(graph, { ...parseReference(claim), isWanted }, usual);
    checkIsMovable(found.claim, parseReference(claim).name);
    return {};
  }
  const options = { isWanted, moves: service.change?.moves, liveNames: new Map(Object.entries(liveNames)) };
  const first = planMove(graph, claim, target, { ...options, home: usual });
  const root = first.group.members.map(({ holder }) => layout.rootOf(holder.site.folder))[0];
  if (folder === undefined) return { root: root === undefined ? undefined : session.documents.uriOf(root) };
  // The patch is applied in the claim's own repository, which may not be the first of the workspace.
  const home = root === undefined ? usual : layout.boundaryOf(root);
  const draft = home === usual ? first : planMove(graph, claim, target, { ...options, home });

  const taken = PLAN_FILES.find((name) => existsSync(toNative(join(folder, name))));
  if (taken !== undefined) throw new CannotPlan(`${taken} exists already in that folder. Choose another`);
  if (dryRun) return {};
  const planned = await completeMove(service, draft);
  writePlan(toNative(folder), home, planned);
  const files = planned.edits.map((edit) => ({ ...edit, isNew: !service.revision.host.exists(edit.source.path) }));
  return {
    readme: toUri(join(folder, "README.md")),
    script: toUri(join(folder, "move.sh")),
    edit: files.length > 0 ? toWorkspaceEdit(session, files) : undefined,
  };
}

/** Many applications give their claims one name. */
function meantBy(graph: Explorer, { claim, source, at }: MoveParams): (claim: Claim) => boolean {
  const near = at && source === undefined ? claimsNear(graph, at).filter(({ reference }) => reference === claim) : [];
  const sources = new Set(source === undefined ? near.map((subject) => sourceOfClaim(subject.claim)) : [source]);
  return (candidate) => sources.size === 0 || sources.has(sourceOfClaim(candidate));
}
