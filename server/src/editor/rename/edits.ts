import { CannotEdit, type Edit } from "../../source/edit/edit";
import { toFileEdits, type FileEdit } from "../../source/edit/file-edits";
import { writersOf } from "../../source/origin";
import type { Value } from "../../source/value";
import { isInOtherCheckout } from "../../files/other-checkouts";
import type { Revision } from "../../index/revision";
import { spellingAt } from "../written";
import { CannotRename } from "./refusal";

/** Edits each writer of a value for which `respell` has a new text. A patch repeats a name to pick a list item. */
export function editsOf(value: Value, respell: (written: string) => string): Edit[] {
  return writersOf(value.origin).flatMap((target): Edit[] => {
    const written = spellingAt(value, target);
    if (written === undefined || respell(written) === written) return [];
    return [{ op: "set", target, path: [], value: respell(written) }];
  });
}

export function toFiles(revision: Revision, edits: readonly Edit[]): readonly FileEdit[] {
  const { layout, buildSet } = revision;
  for (const { target } of edits) {
    const { source } = target.document;
    const file = layout.label(source.path);
    if (!revision.isCurrent(source)) {
      throw new CannotRename(`The name is used in ${file}, whose present text cannot be read. Fix that file first.`);
    }
    if (isInOtherCheckout(source.path))
      throw new CannotRename(
        `The name is used in ${file} of a pinned revision or a fetched source, which cannot be edited.`,
      );
    if (target.indirect) throw new CannotRename(`A reference in ${file} is filled in by a template or a build.`);
    if (buildSet.consumed.has(source.path) && layout.rootOf(source.path) === undefined) {
      throw new CannotRename(
        `${source.path} is outside the workspace, where other overlays may use it. Open a folder that holds them all.`,
      );
    }
  }
  try {
    return toFileEdits(edits).files;
  } catch (error) {
    throw error instanceof CannotEdit ? new CannotRename(`A reference cannot be edited: ${error.message}.`) : error;
  }
}
