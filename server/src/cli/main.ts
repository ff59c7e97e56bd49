import { inspect } from "node:util";
import { Command, CommanderError, Option } from "commander";
import { version } from "../../../package.json";
import { withoutCredentials } from "../source/credentials";
import { checkCommand } from "./check";
import { explainCommand } from "./explain";
import { fetchCommand } from "./fetch";
import { fixCommand } from "./fix";
import { graphCommand } from "./graph";
import { initCommand } from "./init";
import { inventoryCommand } from "./inventory";
import { moveCommand } from "./move";
import { planCommand } from "./plan";
import { complain, EXIT, UsageError } from "./terminal";
import { whyCommand } from "./why";

const COMMANDS = [
  checkCommand,
  planCommand,
  fetchCommand,
  fixCommand,
  whyCommand,
  explainCommand,
  inventoryCommand,
  graphCommand,
  moveCommand,
  initCommand,
];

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

for (const command of COMMANDS) program.addCommand(command.copyInheritedSettings(program));

program
  .command("lsp")
  .description("run the language server")
  .option("--stdio", "talk over standard input and output (the default)")
  .addOption(new Option("--clientProcessId <pid>").hideHelp())
  .action(async () => {
    // Nobody is left to answer, and the protocol's library would throw at the next message.
    process.stdout.on("error", () => process.exit(EXIT.couldNotRun));
    (await import("../lsp/server")).serve();
  });

// A reader such as `head` may close the pipe early. The command still finishes, and its exit code stands.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") process.exit(EXIT.couldNotRun);
});

program.parseAsync().catch((error: unknown) => {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.clean : EXIT.couldNotRun;
  if (error instanceof UsageError) for (const line of error.lines) complain(line);
  else if (!(error instanceof CommanderError))
    console.error("claimcheck: internal error:", withoutCredentials(inspect(error)));
});
