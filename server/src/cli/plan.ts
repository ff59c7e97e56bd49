import { Command, Option } from "commander";
import { CannotEdit } from "../source/edit/edit";
import { listed } from "../source/wording";
import { reasonOf } from "../files/host";
import { CONFIG_NAME } from "../config/config";
import { RULES } from "../rules/registry";
import { editsToApprove } from "../plan/approving";
import { isAllowedBy } from "../plan/gate";
import { planOf, type DataPlan } from "../plan/plan";
import { linesOf } from "../plan/summary";
import { disk } from "../host/disk";
import { pathBefore } from "../host/rendered-folder";
import { CannotWrite } from "../host/whole-files";
import { rewriteFiles } from "../host/write";
import { analyse, type Analysis, type AnalysisOptions } from "./analyse";
import { PLAN_FORMATS } from "./formats/plan/index";
import { configOption } from "./options";
import { complain, EXIT, shown, UsageError } from "./terminal";

interface Options extends AnalysisOptions {
  readonly format: keyof typeof PLAN_FORMATS;
  readonly allow: readonly string[];
  readonly approve?: string;
}

export const planCommand = new Command("plan")
  .description("say what a change will do to each claim, and fail if it would lose data")
  .argument("[paths...]", "files or folders (default: the current folder)")
  .option("--since <ref>", "the git revision that is live; REF... is the merge base of REF and HEAD")
  .option("--before <folder>", "the rendered manifests that are live, in place of a git revision")
  .addOption(
    new Option("--format <format>", "how to print the plan").choices(Object.keys(PLAN_FORMATS)).default("text"),
  )
  .option("--approve <reason>", "approve all that fails in .claimcheck.yaml, to be reviewed with the change")
  .option(
    "--allow <claim>",
    "approve what happens to [NAMESPACE/]CLAIM[@CLUSTER] for this one run; may be repeated",
    (claim, all: string[]) => [...all, claim],
    [],
  )
  .addOption(configOption())
  .action(plan);

const COMPARING_RULES = RULES.flatMap((rule) =>
  rule.check.change ? { ...rule, check: { change: rule.check.change } } : [],
);

async function plan(paths: readonly string[], options: Options): Promise<void> {
  const { allow, approve, since, before } = options;
  const live =
    since === undefined ? before !== undefined && ["--before", before] : before === undefined && ["--since", since];
  if (!live) throw new UsageError("plan needs one of --since REF and --before DIR, to say what is live");
  if (paths.includes("-")) throw new UsageError("plan compares files, and cannot read standard input");
  if (approve?.trim() === "") throw new UsageError("--approve needs a reason, for whoever reviews the change");
  const analysis = await analyse(paths, {
    ...options,
    rules: COMPARING_RULES,
    followsFiles: true,
    readsRepository: true,
    rendersOnlyChange: true,
  });
  if (approve !== undefined) await writeApprovals(analysis, planFor(analysis, []), approve.trim());
  const data = planFor(analysis, allow);
  const { service, rendered } = analysis;
  const shownAt = (path: string, isPast: boolean) => shown(rendered && isPast ? pathBefore(rendered, path) : path);
  process.stdout.write(
    await PLAN_FORMATS[options.format]({ service, plan: data, args: [...paths, ...live], since, shownAt }),
  );

  const claims = [
    ...data.claims.map(({ name, namespace, cluster }) => ({ name, namespace, site: { cluster } })),
    ...data.findings.flatMap((finding) => finding.claims),
  ];
  for (const flag of allow.filter((one) => !claims.some((claim) => isAllowedBy(one, claim))))
    complain(`--allow ${flag}: nothing happens to a claim of that name`);
  if (approve !== undefined && data.fails)
    complain(
      `an approval counts only in a ${CONFIG_NAME} that is part of the change: git must not ignore it, and --config must name it`,
    );
  process.exitCode = data.fails ? EXIT.findings : EXIT.clean;
}

function planFor({ service, covers }: Analysis, allow: readonly string[]): DataPlan {
  const failures = service.failures().map(({ rule, on, error }) => `rule ${rule} failed on ${on}: ${reasonOf(error)}`);
  if (!service.comparing || failures.length > 0) throw new UsageError(...failures);
  return planOf(service.comparing, { isAskedFor: covers, allow });
}

async function writeApprovals({ service }: Analysis, data: DataPlan, reason: string): Promise<void> {
  const wanted = linesOf(data).flatMap(({ toApprove }) => toApprove);
  try {
    const edits = service.change ? editsToApprove(service.change, wanted, reason) : [];
    rewriteFiles(
      edits.map(({ source: { path, text }, newText }) => ({
        path,
        before: disk.exists(path) ? text : undefined,
        after: newText,
      })),
    );
    const files = edits.map(({ source }) => source.path);
    complain(
      files.length > 0 ? `wrote ${listed(files.map(shown))}: commit it with the change` : "there is nothing to approve",
    );
    service.touch(files);
  } catch (error) {
    if (error instanceof CannotEdit)
      throw new UsageError(`cannot write the approval in ${CONFIG_NAME}: ${error.message}`);
    throw error instanceof CannotWrite ? new UsageError(error.message) : error;
  }
  await service.finishWithCharts();
}
