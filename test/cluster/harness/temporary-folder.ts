import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";

/** A new folder, which is removed with the control plane. */
export function temporaryFolder() {
  return mkdtempSync(join(inject("connection").folder, "test-"));
}
