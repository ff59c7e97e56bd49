import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path/posix";
import { compareBuild } from "./compare";

/** Writes files to a temporary folder and builds one of its folders with both tools. */
export async function compareFiles(files: Record<string, string>, folder: string) {
  const root = mkdtempSync(join(tmpdir(), "claimcheck-kustomize-"));
  try {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    return await compareBuild(join(root, folder, "kustomization.yaml"));
  } finally {
    rmSync(root, { recursive: true });
  }
}
