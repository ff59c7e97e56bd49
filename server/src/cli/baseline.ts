import { existsSync, readFileSync, statSync } from "node:fs";
import type { Revision } from "../index/revision";
import { baselinePathOf, parseBaseline, printBaseline, type Baseline } from "../findings/baseline";
import type { Finding } from "../findings/finding";
import { identityOf } from "../findings/fingerprint";
import { systemReason } from "../host/disk";
import { checkSize, decode } from "../host/text";
import { writeWhole } from "../host/whole-files";
import { shown, UsageError } from "./terminal";

export function writeBaseline(file: string, revision: Revision, findings: readonly Finding[]): void {
  // Forgetting the file's name makes the first path its argument, and that must not cost a manifest.
  if (existsSync(file) && statSync(file).size > 0) readBaseline(file);
  try {
    writeWhole([{ file, content: printBaseline(findings.map((finding) => identityOf(revision, finding))) }]);
  } catch (error) {
    throw new UsageError(`${file}: ${systemReason(error)}. Nothing was changed`);
  }
}

export function readBaseline(file: string): Baseline {
  const { entries, mistake } = parseBaseline(textOf(file));
  if (mistake !== undefined) throw new UsageError(`${file}: ${mistake}`);
  return entries;
}

function textOf(file: string): string {
  try {
    checkSize(statSync(file).size);
    return decode(readFileSync(file));
  } catch (error) {
    throw new UsageError(`${file}: ${systemReason(error)}`);
  }
}

/** A misspelt name would otherwise pass for a baseline that excuses nothing. */
export function requireConfiguredBaselines({ configs, host }: Revision): void {
  for (const config of configs) {
    const path = baselinePathOf(config);
    if (path === undefined || host.exists(path)) continue;
    throw new UsageError(
      `${shown(config.path)}: baseline: no such file; write it with --write-baseline ${shown(path)}`,
    );
  }
}
