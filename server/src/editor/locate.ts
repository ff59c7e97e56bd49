import { fileOf, firstWriterOf, placeOf, writersOf, type Origin } from "../source/origin";
import { asWritten, type Value } from "../source/value";
import type { KubeObject } from "../kubernetes/object";
import type { RenderedBuild } from "../builds/build";
import type { Revision } from "../index/revision";
import { spellingAt } from "./written";

/** A place in the present text of a file. */
export interface Cursor {
  readonly path: string;
  readonly offset: number;
}

/** The objects that a file defines or has a hand in: its own, or those of each build that reads it or that it defines. */
export function objectsFrom(revision: Revision, path: string): KubeObject[] {
  const own = revision.members.get(path)?.objects ?? [];
  // An owner's variables and patches write values too.
  const owned = revision.buildSet.builds.filter(({ entry, files }) => entry === path && !files.has(path));
  return [...own, ...[...buildsFrom(revision, path), ...owned].flatMap(({ objects }) => objects)];
}

/** The builds that read a file. A chart's templates are left out, since what they print is placed only roughly. */
export function buildsFrom({ buildSet }: Revision, path: string): RenderedBuild[] {
  return buildSet.builds.filter((build) => build.files.has(path) && !build.isTemplate(path));
}

/** Where this file writes a value. The last good text of a half-typed document is out of date, and does not count. */
export function writersIn(revision: Revision, { origin }: Value, path: string): Origin[] {
  return writersOf(origin).filter((writer) => fileOf(writer) === path && revision.isCurrent(writer.document.source));
}

/** The writer of a value that has the cursor in its key or its text. */
export function writerAt(revision: Revision, value: Value, { path, offset }: Cursor): Origin | undefined {
  return writersIn(revision, value, path).find(({ keyStart, end }) => keyStart <= offset && offset <= end);
}

/** Whether a writer gave the name that the value has. A patch adds to a mapping, but replaces a name. */
export const isInForce = (value: Value, writer: Origin): boolean =>
  value.text === undefined || writer.isVariable === true || spellingAt(value, writer) === asWritten(value);

/** The object around the cursor, once for each build that holds it. */
export function objectsAt(revision: Revision, cursor: Cursor): KubeObject[] {
  return objectsFrom(revision, cursor.path).filter(({ value }) => writerAt(revision, value, cursor));
}

/** Equal for every build's copy of one written value. */
export const sourceOf = ({ origin }: Value): string => placeOf(firstWriterOf(origin));
