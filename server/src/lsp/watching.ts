import { basename, dirname, join } from "node:path/posix";
import {
  DidChangeWatchedFilesNotification,
  FileChangeType,
  type FileEvent,
  type WorkspaceFolder,
} from "vscode-languageserver";
import { groupBy } from "../source/collections";
import { ancestorsOf, isInAny, isOnDisk, isWithin, outermost } from "../files/paths";
import { CONFIG_NAME } from "../config/config";
import { isLookedFor, isOthersCode } from "../config/discovery";
import { mayBeUnreadSource } from "../builds/unread-sources";
import { disk } from "../host/disk";
import { fromUri } from "../host/paths";
import { HeadWatcher } from "./head";
import type { Session } from "./session";

/** A folder inside another adds nothing, unless it has a history of its own. A submodule's is part of its parent's. */
export function rootsOf(folders: readonly Pick<WorkspaceFolder, "uri">[]): string[] {
  const paths = folders.map(({ uri }) => fromUri(uri)).filter(isOnDisk);
  const historyOf = (path: string) =>
    ancestorsOf(path).find((one) => disk.exists(join(one, ".git")) && !isSubmodule(one));
  const kept = [...groupBy(paths, historyOf).values()].flatMap((group) => outermost(group));
  return [...new Set(paths)].filter((path) => kept.includes(path));
}

const isSubmodule = (folder: string) =>
  disk.readFolder(join(folder, ".git")) === undefined && disk.readFile(join(folder, ".git"))?.includes("/modules/");

/** Keeps the session in step with the disk, the workspace folders and git. */
export function watchWorkspace(
  session: Session,
  initial: readonly Pick<WorkspaceFolder, "uri">[],
  isTrusted: boolean,
): void {
  const { connection, service, capabilities } = session;
  // A repository's own settings can make git run programs.
  const head = isTrusted
    ? new HeadWatcher(
        (next) => session.compareWith(next),
        (changed) => {
          if (session.checkouts.refreshPins()) session.rereadCheckouts();
          session.takeInChangedFiles(changed);
        },
      )
    : undefined;
  session.headWatcher = head;
  if (head) head.follow(rootsOf(initial));
  else session.compareWith({ reason: "the workspace is not trusted" });

  // A folder may be reported as changed whenever something in it is.
  const matters = (path: string, { type }: FileEvent) =>
    type !== FileChangeType.Changed ||
    isLookedFor(path) ||
    mayBeUnreadSource(path) ||
    service.revision.files.has(path) ||
    service.revision.isConfiguredBy(path);
  connection.onDidChangeWatchedFiles(({ changes }) => {
    const paths = changes.flatMap((event) => [fromUri(event.uri)].filter((path) => matters(path, event)));
    // A repository that is still being made cannot be read or watched yet.
    const isOfGit = (path: string) =>
      basename(path) === ".git" || (session.comparisonOff !== undefined && path.includes("/.git/"));
    // Only git can tell whether a file that holds no object has changed.
    const isUnfollowed = (path: string) =>
      !path.includes("/.git/") && !service.revision.members.get(path)?.objects.length && !isOthersCode(path, disk);
    if (paths.some((path) => isOfGit(path) || isUnfollowed(path))) head?.refreshSoon();
    // An approval does not count in a new configuration that git ignores.
    const isNewConfig = ({ uri, type }: FileEvent) =>
      type === FileChangeType.Created && basename(fromUri(uri)) === CONFIG_NAME;
    if (paths.some((path) => basename(path) === ".gitignore") || changes.some(isNewConfig)) void head?.reread();
    session.documents.followDisk(changes.map(({ uri }) => fromUri(uri)));
    service.touch(paths.filter((path) => !path.includes("/.git/")));
    session.wake();
  });
  if (capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration) {
    // Deleting or renaming a folder is reported for the folder alone, so a pattern of extensions would miss it.
    const watchers = [{ globPattern: "**/*" }];
    session.inBackground(connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }));
    if (capabilities.workspace.didChangeWatchedFiles.relativePatternSupport) watchOutside(session);
  }

  let folders = initial;
  if (capabilities.workspace?.workspaceFolders) {
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      folders = [...folders.filter(({ uri }) => !removed.some((gone) => fromUri(gone.uri) === fromUri(uri))), ...added];
      service.setRoots(rootsOf(folders));
      head?.follow(rootsOf(folders));
      session.wake();
    });
  }
}

/** Editors watch only their own folders, but builds also read bases and apps elsewhere in the repository. */
function watchOutside(session: Session): void {
  const { connection, service, documents } = session;
  const watched: string[] = [];
  session.onSettled(() => {
    const { layout, buildSet } = service.revision;
    const { roots } = layout.options;
    const repositories = roots.map((root) => layout.boundaryOf(root)).filter((one) => !roots.includes(one));
    if (repositories.length === 0) return;
    const read = buildSet.builds.flatMap(({ site, files }) => [site.folder, ...[...files.keys()].map(dirname)]);
    const isUnwatched = (folder: string) => isInAny(folder, repositories) && !isInAny(folder, [...roots, ...watched]);
    // One watcher for `apps`, and not one for each app.
    const widest = (folder: string) =>
      ancestorsOf(folder).findLast((one) => !roots.some((root) => isWithin(root, one))) ?? folder;
    const added = outermost([...new Set(read)].filter(isUnwatched).map(widest));
    if (added.length === 0) return;
    watched.push(...added);
    const watchers = added.map((folder) => ({ globPattern: { baseUri: documents.uriOf(folder), pattern: "**/*" } }));
    session.inBackground(connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }));
  });
}
