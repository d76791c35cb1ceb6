import { Command, CommanderError } from "commander";
import { InputError, messageOf } from "../model/error.ts";
import { VERSION } from "../model/version.ts";
import { addCheckCommands } from "./check.ts";
import { addClusterCommands } from "./cluster.ts";
import { addFixCommand } from "./fix.ts";
import { wasInterrupted } from "./job.ts";
import { addLogCommands } from "./logs.ts";
import { printMessage } from "./terminal.ts";

const COULD_NOT_DO_THE_JOB = 2;

function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    // Commander has already printed the usage error, the help or the version.
    if (error.exitCode !== 0) process.exitCode = COULD_NOT_DO_THE_JOB;
    return;
  }
  process.exitCode = COULD_NOT_DO_THE_JOB;
  if (wasInterrupted()) printMessage("rbacheck: interrupted");
  else if (error instanceof InputError) printMessage(`rbacheck: ${error.message}`);
  else printMessage(`rbacheck: internal error, please report it\n${error instanceof Error ? error.stack : error}`);
}

// A reader that has had enough, as `head` has, is no failure: the exit status still tells the result.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") reportFailure(new InputError(`cannot write the report: ${messageOf(error)}`));
});
process.stderr.on("error", () => {});

/** Left to itself, Node would wait for the optimizer to finish, and then take the heap apart. */
function exitOnceWritten(): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}

const program = new Command("rbacheck")
  .description("Finds a Kubernetes controller's permission errors and stuck uninstalls.")
  .version(VERSION)
  .addHelpText(
    "after",
    `
Examples:
  rbacheck                                           in a controller's repository
  rbacheck fix --dry-run                             see the edits that close its gaps
  kubectl logs deploy/operator | rbacheck explain    with only a log
  rbacheck stuck namespace/shop                      with only a cluster`,
  )
  .showHelpAfterError("(add --help for usage)")
  .exitOverride();
// To set up the other commands would take a noticeable part of a run that explains one line.
const groups =
  process.argv[2] === "explain"
    ? [addLogCommands]
    : [addCheckCommands, addFixCommand, addLogCommands, addClusterCommands];
for (const add of groups) add(program);
program.parseAsync().catch(reportFailure).then(exitOnceWritten);
