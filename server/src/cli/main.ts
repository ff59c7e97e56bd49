import { Command, CommanderError, Option } from "commander";
import { version } from "../../../package.json";
import { SEVERITIES } from "../workspace/config-schema";
import { FIX_IDS } from "../rules/registry";
import { check, FORMATS } from "./check";
import { explain } from "./explain";
import { fix } from "./fix";
import { graph, GRAPH_FORMATS } from "./graph";
import { move } from "./move";
import { complain, EXIT, UsageError } from "./terminal";

const config = () => new Option("--config <file>", "use this configuration instead of the nearest .claimcheck.yaml");
const since = () => new Option("--since <ref>", "also report what changed for the worse since this git revision");

const program = new Command("claimcheck")
  .description("Says what Kubernetes will do with your volumes and the pods that need them, and repairs the manifest.")
  .version(version)
  .exitOverride()
  .configureOutput({
    outputError: (text) =>
      complain(
        text
          .replace(/^error: /, "")
          .replace(/\n(?=.)/g, " ")
          .trimEnd(),
      ),
  })
  .addHelpText("after", "\nExit codes: 0 nothing at or above --fail-on, 1 findings, 2 could not run.");

program
  .command("check")
  .description("report what the cluster will do wrong")
  .argument("[paths...]", "files or folders, or - for standard input (default: the current folder)")
  .addOption(new Option("--format <format>", "how to print the findings").choices(Object.keys(FORMATS)).default("text"))
  .addOption(
    new Option("--fail-on <severity>", "the lowest severity that fails").choices(SEVERITIES).default("warning"),
  )
  .addOption(since())
  .addOption(config())
  .addOption(new Option("--baseline <file>", "leave out the findings that this file lists").conflicts("writeBaseline"))
  .option("--write-baseline <file>", "record the present findings in this file, and succeed")
  .action(check);

program
  .command("fix")
  .description("apply one kind of fix wherever it is offered")
  .argument("[paths...]", "files or folders (default: the current folder)")
  .addOption(new Option("--apply <fix>", "the fix to apply").choices(FIX_IDS).makeOptionMandatory())
  .option("--dry-run", "print the changes as a diff, and write nothing")
  .addOption(since())
  .addOption(config())
  .action(fix);

program.command("explain").description("print a rule's page, or list the rules").argument("[rule]").action(explain);

program
  .command("graph")
  .description("print the storage map: workload, claim, volume and class")
  .argument("[paths...]", "files or folders, or - for standard input (default: the current folder)")
  .addOption(new Option("--format <format>", "how to print it").choices(Object.keys(GRAPH_FORMATS)).default("mermaid"))
  .addOption(config())
  .action(graph);

program
  .command("move")
  .description("write a plan and a script that move a claim's volume safely")
  .argument("<claim>", "NAME, or NAMESPACE/NAME")
  .argument("[paths...]", "files or folders (default: the current folder)")
  .addOption(new Option("--to-namespace <namespace>", "move the claim to this namespace").conflicts("toNode"))
  .option("--to-node <node>", "re-point its pinned volume at this node")
  .requiredOption("--out <folder>", "where to write README.md and move.sh")
  .addOption(config())
  .action(move);

program
  .command("lsp")
  .description("run the language server")
  .option("--stdio", "talk over standard input and output (the default)")
  .addOption(new Option("--clientProcessId <pid>").hideHelp())
  .action(async () => (await import("../lsp/server")).serve());

// A reader such as `head` may close the pipe early. The command still finishes, and its exit code stands.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") process.exit(EXIT.couldNotRun);
});

program.parseAsync().catch((error: unknown) => {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.clean : EXIT.couldNotRun;
  if (error instanceof UsageError) for (const line of error.lines) complain(line);
  else if (!(error instanceof CommanderError)) console.error("claimcheck: internal error:", error);
});
