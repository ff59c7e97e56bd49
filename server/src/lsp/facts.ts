import { basename, join } from "node:path/posix";
import {
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
  type CodeAction,
} from "vscode-languageserver";
import { distinctBy } from "../source/collections";
import { CannotEdit } from "../source/edit/edit";
import { SourceText } from "../source/text";
import { listed } from "../source/wording";
import { BACKENDS, type BackendKind } from "../kubernetes/provisioners";
import { isOnDisk } from "../files/paths";
import { reasonOf } from "../files/host";
import { CONFIG_NAME } from "../config/config";
import { editForFacts, settingsOf } from "../config/facts";
import type { ClusterFacts } from "../config/schema";
import { assumptionsBehind, classNamesIn, type OpenFact } from "../findings/assumptions";
import { copyCount } from "../findings/blame";
import type { Finding } from "../findings/finding";
import type { Occurrence } from "../findings/occurrences";
import { disk } from "../host/disk";
import { fromUri } from "../host/paths";
import { changeConfigs } from "./configs";
import type { DefaultClassParams, FactsParams } from "./protocol";
import type { Session } from "./session";

export const RECORD_FACTS = "claimcheck.recordFacts";

const NOUNS: Record<BackendKind, string> = {
  attached: "a disk that attaches to one node",
  shared: "a network filesystem",
  "node-local": "pinned to a node",
  "host-path": "a directory on each node",
};

/** For an editor that cannot ask for a name. */
const MOST_CLASSES = 5;

/** The actions that put a fact in the place of each assumption that a finding rests on, for each cluster that has it. */
export function factActions(session: Session, finding: Finding): CodeAction[] {
  const { revision } = session.service;
  // With no folder open, an untitled buffer has nowhere to keep a configuration.
  if (!isOnDisk(finding.span.source.path) && revision.layout.options.roots.length === 0) return [];
  const hasSeveral = revision.clusterNames.length > 1 || copyCount(revision, finding.occurrences) > 1;
  return distinctBy(finding.occurrences, ({ subject }) => subject.site.cluster).flatMap((occurrence) =>
    actionsIn(session, occurrence, hasSeveral),
  );
}

/** `hasSeveral`: whether a fact that names no cluster may reach others than the user has in mind. */
function actionsIn(session: Session, occurrence: Occurrence, hasSeveral: boolean): CodeAction[] {
  const { revision } = session.service;
  const { layout } = revision;
  const { folder, cluster } = occurrence.subject.site;
  const { path: inForce } = layout.configAt(folder);
  const path = inForce === "/" ? join(layout.rootOf(folder) ?? layout.boundaryOf(folder), CONFIG_NAME) : inForce;
  const target = { uri: session.documents.uriOf(path), cluster };
  const which = cluster !== undefined ? `cluster "${cluster}"` : hasSeveral ? "every cluster" : undefined;
  const where = which === undefined ? "" : ` in ${which}`;

  const action = (statement: string, command: string, argument: FactsParams | DefaultClassParams): CodeAction => {
    const title = `Tell Claimcheck ${statement}`;
    return { title, command: { title, command, arguments: [argument] } };
  };
  const record = (statement: string, facts: ClusterFacts) => action(statement, RECORD_FACTS, { ...target, facts });
  const actionsFor = (assumed: OpenFact): CodeAction[] => {
    if (assumed.about === "nodes") return [record(`that ${which ?? "the cluster"} has one node`, { nodes: 1 })];
    if (assumed.about === "backend") {
      const { className } = assumed;
      return BACKENDS.map((kind) =>
        record(`that class "${className}" is ${NOUNS[kind]}${where}`, { storageClasses: { [className]: kind } }),
      );
    }
    const ask = "claimcheck.askDefaultClass";
    const classes = classNamesIn(revision);
    if (session.clientCommands.includes(ask))
      return [action(`which class is the default${where}…`, ask, { ...target, classes })];
    return classes
      .slice(0, MOST_CLASSES)
      .map((name) => record(`that class "${name}" is the default${where}`, { defaultStorageClass: name }));
  };
  return assumptionsBehind(revision, occurrence).flatMap(actionsFor);
}

export async function recordFacts(session: Session, { uri, ...statement }: FactsParams): Promise<void> {
  const { connection, documents, service } = session;
  const path = fromUri(uri);
  const label = service.revision.layout.fullLabel(path);
  const isUnsaved = documents.isUnsaved(path);
  try {
    if (basename(path) !== CONFIG_NAME) throw new CannotEdit("it is not a configuration");
    await session.settled();
    const text = isUnsaved ? documents.get(path)?.getText() : disk.readFile(path);
    await changeConfigs(session, [editForFacts(new SourceText(path, text ?? ""), statement)]);
  } catch (error) {
    throw new ResponseError(LSPErrorCodes.RequestFailed, `${label} was not changed: ${reasonOf(error)}.`);
  }
  const settings = listed(settingsOf(statement).map(({ path: keys, value }) => `${keys.join(".")}: ${value}`));
  const message = isUnsaved
    ? `Added ${settings} to ${label}, which is not saved yet.`
    : `Wrote ${settings} to ${label}.`;
  await connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Info, message });
}
