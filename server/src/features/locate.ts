import { fileOf, writersOf, type Origin } from "../source/origin";
import type { KubeObject } from "../kubernetes/object";
import type { Workspace } from "../workspace/workspace";

/** The objects that a file defines or has a hand in: its own, or those of each build that reads it. */
export function objectsFrom({ members, plan }: Workspace, path: string): KubeObject[] {
  const builds = plan.consumed.has(path) ? plan.builds.filter(({ files }) => files.has(path)) : [];
  return [...(members.get(path)?.objects ?? []), ...builds.flatMap(({ objects }) => objects)];
}

/** Whether any writer of a value has this offset in its key or its text. */
export function isWrittenAt(origin: Origin, path: string, offset: number): boolean {
  return writersOf(origin).some(
    (writer) => fileOf(writer) === path && writer.keyStart <= offset && offset <= writer.end,
  );
}
