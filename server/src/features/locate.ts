import { fileOf, firstWriterOf, placeOf, writersOf, type Origin } from "../source/origin";
import type { Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import type { Workspace } from "../workspace/workspace";

/** A place in the present text of a file. */
export interface Cursor {
  readonly path: string;
  readonly offset: number;
}

/** The objects that a file defines or has a hand in: its own, or those of each build that reads it. */
export function objectsFrom({ members, plan }: Workspace, path: string): KubeObject[] {
  const builds = plan.consumed.has(path) ? plan.builds.filter(({ files }) => files.has(path)) : [];
  return [...(members.get(path)?.objects ?? []), ...builds.flatMap(({ objects }) => objects)];
}

/** Where this file writes a value. The last good text of a half-typed document is out of date, and does not count. */
export function writersIn(workspace: Workspace, { origin }: Value, path: string): Origin[] {
  return writersOf(origin).filter((writer) => fileOf(writer) === path && workspace.isCurrent(writer.document.source));
}

/** The writer of a value that has the cursor in its key or its text. */
export function writerAt(workspace: Workspace, value: Value, { path, offset }: Cursor): Origin | undefined {
  return writersIn(workspace, value, path).find(({ keyStart, end }) => keyStart <= offset && offset <= end);
}

/** The object around the cursor, once for each build that holds it. */
export function objectsAt(workspace: Workspace, cursor: Cursor): KubeObject[] {
  return objectsFrom(workspace, cursor.path).filter(({ value }) => writerAt(workspace, value, cursor));
}

/** Equal for every build's copy of one written value. */
export const sourceOf = ({ origin }: Value): string => placeOf(firstWriterOf(origin));
