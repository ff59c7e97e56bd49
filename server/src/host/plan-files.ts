import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CannotPlan } from "../procedures/move/procedure";
import { systemReason } from "./disk";
import { writeWhole } from "./whole-files";

/** Writes the whole plan or nothing. Never overwrites: an earlier plan's folder may hold the only saved copy of the live objects. */
export function writePlan(folder: string, files: Readonly<Record<string, string>>): void {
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
