import { CannotEdit } from "../source/edit/edit";
import type { FileEdit } from "../source/edit/file-edits";
import { disk } from "../host/disk";
import { rewriteFiles } from "../host/write";
import type { Session } from "./session";
import { toWorkspaceEdit } from "./workspace-edit";

/** Writes to the disk, where CI will find it too. A configuration with unsaved changes is edited in its buffer. */
export async function changeConfigs(session: Session, edits: readonly FileEdit[]): Promise<void> {
  const { connection, documents, service, supports } = session;
  const unsaved = edits.filter(({ source }) => documents.isUnsaved(source.path));
  const saved = edits.filter((edit) => !unsaved.includes(edit));
  if (unsaved.length > 0) {
    const edit = supports.applyEdit && toWorkspaceEdit(session, unsaved);
    const isApplied = edit && (await connection.workspace.applyEdit(edit)).applied;
    if (!isApplied) throw new CannotEdit("it has unsaved changes");
  }
  rewriteFiles(
    saved.map(({ source: { path, text }, newText }) => ({
      path,
      before: disk.exists(path) ? text : undefined,
      after: newText,
    })),
  );
  service.touch(saved.map(({ source }) => source.path));
  session.wake();
  await session.settled();
}
