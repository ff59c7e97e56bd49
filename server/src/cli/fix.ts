import { Command, Option } from "commander";
import { countOf } from "../source/wording";
import { STDIN } from "../files/paths";
import { FIX_IDS, RULES } from "../rules/registry";
import { patchOf } from "../host/patch";
import { fromNative } from "../host/paths";
import { CannotWrite } from "../host/whole-files";
import { rewriteFiles, type Rewrite } from "../host/write";
import { analyse, type AnalysisOptions } from "./analyse";
import { fixEverywhere } from "./fix-everywhere";
import { describeLocation } from "./formats/format";
import { configOption, sinceOption } from "./options";
import { EXIT, printable, shown, UsageError } from "./terminal";

interface FixOptions extends AnalysisOptions {
  readonly apply: string;
  readonly dryRun?: boolean;
}

export const fixCommand = new Command("fix")
  .description("apply one kind of fix wherever it is offered")
  .argument("[paths...]", "files or folders (default: the current folder)")
  .addOption(new Option("--apply <fix>", "the fix to apply").choices(FIX_IDS).makeOptionMandatory())
  .option("--dry-run", "print the changes as a diff, and write nothing")
  .addOption(sinceOption())
  .addOption(configOption())
  .action(fix);

async function fix(paths: readonly string[], options: FixOptions): Promise<void> {
  const { apply: id, dryRun } = options;
  if (paths.includes("-")) throw new UsageError("fix edits files, and cannot read standard input");
  const rules = RULES.filter(({ fixes }) => fixes.some((kind) => kind.id === id));
  if (options.since === undefined && rules.every(({ check }) => check.change))
    throw new UsageError(`${id} needs --since REF`);
  const analysis = await analyse(paths, options);
  if (analysis.files.has(STDIN)) throw new UsageError("fix edits files, and cannot read a pipe");
  const { rewrites, applied, declined } = await fixEverywhere(analysis, id, (line) => console.error(printable(line)));

  if (dryRun) for (const rewrite of rewrites) process.stdout.write(patchOf(rewrite, shown(rewrite.path)));
  else write(rewrites);
  for (const { span, rule } of declined) {
    console.error(
      printable(
        `${describeLocation(span)}: ${id} does not apply to this ${rule}, or is not safe for it; see \`claimcheck explain ${rule}\``,
      ),
    );
  }
  const summary = `${dryRun ? "Would apply" : "Applied"} ${id} to ${countOf(applied, "finding")} in ${countOf(rewrites.length, "file")}.`;
  // With --dry-run, standard output is a patch and nothing else.
  const nothing = `${declined.length > 0 ? "" : `No finding offers ${id}. `}Nothing was changed.`;
  console[dryRun ? "error" : "log"](applied > 0 ? summary : nothing);
  process.exitCode = declined.some(({ severity }) => severity !== "info") ? EXIT.findings : EXIT.clean;
}

function write(rewrites: readonly Rewrite[]): void {
  try {
    rewriteFiles(rewrites);
  } catch (error) {
    throw error instanceof CannotWrite
      ? new UsageError(`cannot write ${shown(fromNative(error.file))}: ${error.message}. Nothing was changed`)
      : error;
  }
}
