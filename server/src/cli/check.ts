import { countOf } from "../source/wording";
import { SEVERITIES, type Severity } from "../workspace/config-schema";
import { coverageOf, type Coverage } from "../workspace/coverage";
import type { Skipped } from "../workspace/file-reader";
import { reasonOf } from "../workspace/host";
import { isOnDisk } from "../workspace/paths";
import { analyse, type Analysis, type AnalysisOptions } from "./analyse";
import { withoutBaseline, writeBaseline } from "./baseline";
import { github } from "./formats/github";
import { json } from "./formats/json";
import { sarif } from "./formats/sarif";
import { text } from "./formats/text";
import { complain, EXIT } from "./terminal";

export const FORMATS = { text, json, sarif, github };

interface CheckOptions extends AnalysisOptions {
  readonly format: keyof typeof FORMATS;
  readonly failOn: Severity;
  readonly baseline?: string;
  readonly writeBaseline?: string;
}

export async function check(paths: readonly string[], options: CheckOptions): Promise<void> {
  const analysis = await analyse(paths, options);
  const { service } = analysis;
  const all = analysis.findings();
  const failures = service.failures();
  const recordTo = failures.length === 0 ? options.writeBaseline : undefined;
  if (recordTo !== undefined) {
    writeBaseline(recordTo, service.workspace, all);
    complain(`recorded ${countOf(all.length, "finding")} in ${recordTo}`);
  }
  const baseline = recordTo ?? options.baseline;
  const findings = baseline === undefined ? all : withoutBaseline(baseline, service.workspace, all);
  const coverage = coverageAskedFor(analysis);
  process.stdout.write(
    await FORMATS[options.format]({ service, findings, coverage, known: all.length - findings.length }),
  );
  if (coverage.objects === 0 && options.format !== "text") complain("found no Kubernetes manifests");

  for (const { rule, subject, error } of failures)
    complain(`rule ${rule} failed on ${subject.title}: ${reasonOf(error)}`);
  const fails = findings.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(options.failOn));
  process.exitCode = failures.length > 0 ? EXIT.couldNotRun : fails ? EXIT.findings : EXIT.clean;
}

/** A file that was asked for by name is never passed over in silence. */
function coverageAskedFor({ service: { workspace, baseline }, files, covers }: Analysis): Coverage {
  const coverage = coverageOf(workspace, { isReported: covers, baseline });
  const excluded = [...files]
    .filter((file) => isOnDisk(file) && workspace.layout.configOf(file).isExcluded(file))
    .map((file): Skipped => ({ file, reason: "excluded by the configuration" }));
  return { ...coverage, skipped: [...coverage.skipped, ...excluded] };
}
