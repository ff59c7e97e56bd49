import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { relative } from "node:path/posix";
import { moveGuide } from "../procedures/move/guide";
import { CannotPlan } from "../procedures/move/refusal";
import { moveScript } from "../procedures/move/script";
import type { PlannedMove } from "../procedures/move/trial";
import { disk, systemReason } from "./disk";
import { patchOf } from "./patch";
import { fromNative } from "./paths";
import { writeWhole } from "./whole-files";

export const PLAN_FILES = ["README.md", "move.sh", "edits.patch"];

/**
 * Writes the whole plan or nothing. Never overwrites: an earlier plan's folder may hold the only saved copy of the live objects.
 * `root` is the repository's.
 */
export function writePlan(folder: string, root: string, { request, edits }: PlannedMove): void {
  const patches = edits.map(({ source: { path, text }, newText }) =>
    patchOf(
      { path, before: text === "" && !disk.exists(path) ? undefined : text, after: newText },
      relative(root, path),
    ),
  );
  const files = {
    "README.md": moveGuide(request, relative(root, fromNative(folder))),
    "move.sh": moveScript(request),
    ...(patches.length > 0 && { "edits.patch": patches.join("") }),
  };
  const contents = Object.entries(files).map(([name, content]) => ({
    file: join(folder, name),
    content,
    mode: name.endsWith(".sh") ? 0o755 : 0o644,
  }));
  const taken = contents.find(({ file }) => existsSync(file));
  if (taken) throw new CannotPlan(`${taken.file} exists already. Choose another folder`);
  let created: string | undefined;
  try {
    created = mkdirSync(folder, { recursive: true });
    writeWhole(contents);
  } catch (error) {
    if (created !== undefined) rmSync(created, { recursive: true, force: true });
    throw new CannotPlan(`${folder}: ${systemReason(error)}. Nothing was written`);
  }
}
