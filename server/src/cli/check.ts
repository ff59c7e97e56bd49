import { Command, Option } from "commander";
import { countOf } from "../source/wording";
import { SEVERITIES, type Severity } from "../config/schema";
import type { Coverage } from "../index/coverage";
import type { Skipped } from "../files/skipped";
import { reasonOf } from "../files/host";
import { isOnDisk } from "../files/paths";
import { showsSymptom } from "../why/why";
import { analyse, type Analysis, type AnalysisOptions } from "./analyse";
import { readBaseline, requireConfiguredBaselines, writeBaseline } from "./baseline";
import { github } from "./formats/github";
import { gitlab } from "./formats/gitlab";
import { json } from "./formats/json";
import { sarif } from "./formats/sarif";
import { text } from "./formats/text";
import { configOption, sinceOption } from "./options";
import { pathsForCommit } from "./staged";
import { complain, EXIT, shown } from "./terminal";

const FORMATS = { text, json, sarif, github, gitlab };

interface CheckOptions extends AnalysisOptions {
  readonly format: keyof typeof FORMATS;
  readonly failOn: Severity;
  readonly failOnSkipped?: boolean;
  readonly showSkipped?: boolean;
  readonly staged?: boolean;
  readonly baseline?: string;
  readonly writeBaseline?: string;
}

export const checkCommand = new Command("check")
  .description("report what the cluster will do wrong")
  .argument("[paths...]", "files or folders, or - for standard input (default: the current folder)")
  .addOption(new Option("--format <format>", "how to print the findings").choices(Object.keys(FORMATS)).default("text"))
  .addOption(
    new Option("--fail-on <severity>", "the lowest severity that fails").choices(SEVERITIES).default("warning"),
  )
  .option("--fail-on-skipped", "also fail if anything could not be analysed")
  .option("--show-skipped", "list all that could not be analysed, and not only one part for each cause")
  .option("--staged", "for a git hook: the paths are the staged files, and a staged deletion checks everything")
  .addOption(sinceOption())
  .addOption(configOption())
  .addOption(new Option("--baseline <file>", "leave out the findings that this file lists").conflicts("writeBaseline"))
  .option("--write-baseline <file>", "record the present findings in this file, and succeed")
  .action(check);

async function check(given: readonly string[], options: CheckOptions): Promise<void> {
  const paths = options.staged ? await pathsForCommit(given) : given;
  if (options.staged && paths.length === 0) return;
  const analysis = await analyse(paths, options);
  const { service } = analysis;
  service.baseline = [];
  const all = analysis.findings();
  const failures = service.failures();
  const recordTo = failures.length === 0 ? options.writeBaseline : undefined;
  if (recordTo !== undefined) {
    writeBaseline(recordTo, service.revision, all);
    complain(`recorded ${countOf(all.length, "finding")} in ${recordTo}`);
  }
  const baseline = recordTo ?? options.baseline;
  if (baseline === undefined) requireConfiguredBaselines(service.revision);
  service.baseline = baseline === undefined ? undefined : readBaseline(baseline);
  const findings = analysis.findings();
  const coverage = coverageAskedFor(analysis);
  process.stdout.write(
    await FORMATS[options.format]({
      service,
      findings,
      coverage,
      known: all.length - findings.length,
      listsAll: options.showSkipped === true,
    }),
  );
  if (coverage.objects === 0 && options.format !== "text") complain("found no Kubernetes manifests");
  if (coverage.objects === 0) pointToWhy(analysis);

  for (const { rule, on, error } of failures) complain(`rule ${rule} failed on ${on}: ${reasonOf(error)}`);
  const isBlind = options.failOnSkipped === true && coverage.skipped.some(({ cause }) => cause !== "excluded");
  const fails =
    isBlind || findings.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(options.failOn));
  process.exitCode = failures.length > 0 ? EXIT.couldNotRun : fails ? EXIT.findings : EXIT.clean;
}

function pointToWhy({ service, files }: Analysis): void {
  const evidence = [...files].find((file) => showsSymptom(service.revision.files.current(file)?.source.text ?? ""));
  if (evidence === undefined) return;
  const argument = isOnDisk(evidence) ? shown(evidence) : "-";
  complain(`that reads like a cluster's events or errors: give it to \`claimcheck why ${argument}\``);
}

/** A file that was asked for by name is never passed over in silence. */
function coverageAskedFor({ service, files, covers }: Analysis): Coverage {
  const coverage = service.coverage(covers);
  const excluded = [...files]
    .filter((file) => isOnDisk(file) && service.revision.layout.configOf(file).isExcluded(file))
    .map((file): Skipped => ({ cause: "excluded", file, reason: "excluded by the configuration" }));
  return { ...coverage, skipped: [...coverage.skipped, ...excluded] };
}
