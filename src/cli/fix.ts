import type { Command } from "commander";
import { formatJson, NO_COLORS } from "../report/terminal.ts";
import { DIR } from "./check.ts";
import { addRepositoryOptions, exitStatus, formatOption, type RepositoryFlags, repositoryOptions } from "./options.ts";
import { colors, print, printMessage } from "./terminal.ts";

interface FixFlags extends RepositoryFlags {
  dryRun?: boolean;
  prune?: boolean;
  errorsOnly?: boolean;
  optional?: boolean;
  format: string;
}

export function addFixCommand(program: Command): void {
  const command = program
    .command("fix")
    .summary("make the least edit that closes each gap")
    .description(
      "Closes each gap by the least edit to the chart, markers or YAML that it comes from. Every edit is rendered and checked before any file is written.",
    )
    .addHelpText("after", "\nExit status: 0 no errors are left, 1 some are, 2 could not do the job.")
    .argument(...DIR)
    .option("--dry-run", "print a unified diff, and write nothing")
    .option("--errors-only", "leave warnings alone")
    .option("--optional", "also grant what may be needed only with a setting that is off")
    .option("--prune", "also remove grants that are certainly unused")
    .addOption(formatOption(["text", "json"]));
  addRepositoryOptions(command).action(runFix);
}

async function runFix(dir: string, flags: FixFlags): Promise<void> {
  const { dryRun, prune, errorsOnly, optional, format } = flags;
  const [{ fix }, { fixPatch, fixText }] = await Promise.all([
    import("../commands/fix.ts"),
    import("../report/fix.ts"),
  ]);
  const report = await fix({ ...(await repositoryOptions(dir, flags)), dryRun, prune, errorsOnly, optional });
  if (format === "json") print(formatJson(report));
  else if (!dryRun) print(fixText(report, colors()));
  else {
    // Standard output holds the patch alone, so that it can be piped to `git apply`.
    print(fixPatch(report, colors(), process.stdout.isTTY === true));
    printMessage(`\n${fixText(report, NO_COLORS).trimEnd()}`);
  }
  process.exitCode = exitStatus(
    report.left.map(({ finding }) => finding),
    "error",
  );
}
