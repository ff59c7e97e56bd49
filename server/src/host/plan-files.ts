import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CannotPlan } from "../features/move/plan";
import { systemReason } from "./disk";

/** Never overwrites: an earlier plan's folder may hold the only saved copy of the live objects. */
export function writePlan(folder: string, files: Readonly<Record<string, string>>): void {
  const taken = Object.keys(files).find((name) => existsSync(join(folder, name)));
  if (taken !== undefined) throw new CannotPlan(`${join(folder, taken)} exists already. Choose another folder`);
  try {
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) {
      writeFileSync(join(folder, name), text, { flag: "wx", mode: name.endsWith(".sh") ? 0o755 : 0o644 });
    }
  } catch (error) {
    throw new CannotPlan(`${folder}: ${systemReason(error)}`);
  }
}
