import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { renderDocument } from "../../server/src/source/edit/render";

/** A folder on disk with these files, removed when the test ends. */
export function temporaryFolder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "claimcheck-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  writeFiles(root, files);
  return root;
}

export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
}

/** Objects as the text of one file. */
export const yamlOf = (...documents) => documents.flat().map(renderDocument).join("---\n");
