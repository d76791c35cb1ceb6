import { existsSync } from "node:fs";
import { type Command, Option } from "commander";
import type { Examination } from "../commands/check.ts";
import { InputError } from "../model/error.ts";
import type { Severity } from "../model/finding.ts";
import { SEVERITIES } from "../model/severity.ts";
import type { Layout } from "../report/formats.ts";
import { deliver, type OutputFlags, writeOption } from "./formats.ts";
import {
  addRepositoryOptions,
  collectList,
  exitStatus,
  type FailOn,
  failOnOption,
  formatOption,
  type RepositoryFlags,
  repositoryOptions,
} from "./options.ts";
import { colors, print, terminalWidth } from "./terminal.ts";

export const CHECK_FORMATS = ["text", "json", "sarif", "github", "markdown", "html"] as const;
const DIFF_FORMATS = ["text", "json", "sarif", "github", "markdown"] as const;
const NEEDS_FORMATS = ["text", "roles", "markers", "markdown", "json"] as const;

interface ReportFlags<Format> extends RepositoryFlags, OutputFlags<Format> {
  failOn: FailOn;
  verbose?: boolean;
}

export type CheckFlags = ReportFlags<(typeof CHECK_FORMATS)[number]>;

export const DIR = ["[dir]", "the repository", "."] as const;

export function addCheckCommands(program: Command): void {
  const check = program
    .command("check", { isDefault: true })
    .summary("find what will be refused, and what will block an uninstall (the default)")
    .description("Finds the requests that the API server will refuse, unused grants, and what will block an uninstall.")
    .argument(...DIR)
    .addHelpText("after", "\nExit status: 0 no errors, 1 errors found, 2 could not do the job.");
  addRepositoryOptions(addReportOptions(check, CHECK_FORMATS))
    .hook("preAction", () => refuseMistypedCommand(program))
    .action(runCheck);

  const needs = program
    .command("needs")
    .summary("list what the code needs, and which line needs it")
    .description("Lists the permissions that the code needs, each with its line and reason. It needs no manifests.")
    .addHelpText(
      "after",
      "\nExamples:\n  rbacheck needs --resource secrets\n  rbacheck needs --format roles > rbac.yaml",
    )
    .argument(...DIR)
    .option("-r, --resource <list>", "only these resources, such as secrets or deployments.apps", collectList)
    .option("--verb <list>", "only these verbs", collectList)
    .option("-v, --verbose", "list every call, as a filter also does")
    .addOption(formatOption(NEEDS_FORMATS));
  addRepositoryOptions(needs).action(runNeeds);

  const accept = program
    .command("accept")
    .summary("record today's findings, so that only new ones fail")
    .description("Records today's errors and warnings in rbacheck.yaml, so that only new ones fail.")
    .argument(...DIR)
    .option("--reason <text>", "why the project lives with them")
    .option("--rule <list>", "only the findings of these rules", collectList)
    .addOption(
      new Option("--severity <severity>", "the least severity to record").choices(SEVERITIES).default("warning"),
    )
    .option("--prune", "add nothing, and remove the entries that no longer match a finding");
  addRepositoryOptions(accept).action(runAccept);

  const diff = program
    .command("diff")
    .summary("show what a change does to needs, grants and findings")
    .description("Compares the work tree's needs, grants and findings with those of a commit.")
    .addHelpText("after", "\nExit status: 0 no new errors, 1 new errors, 2 could not do the job.")
    .argument("<ref>", "the commit to compare the work tree with, such as origin/main")
    .argument(...DIR);
  addRepositoryOptions(addReportOptions(diff, DIFF_FORMATS)).action(runDiff);
}

/** The default command takes any first word for a folder, and so would take a mistyped command for one. */
function refuseMistypedCommand({ args: [word = ""], commands }: Command): void {
  if (word === "check" || !/^[a-z]+$/.test(word) || existsSync(word)) return;
  const names = commands.map((command) => command.name()).join(", ");
  throw new InputError(`"${word}" is neither a folder nor a command. The commands are ${names}.`);
}

export function addReportOptions(command: Command, formats: readonly string[]): Command {
  return command
    .addOption(formatOption(formats))
    .addOption(writeOption(formats))
    .addOption(failOnOption())
    .option("-v, --verbose", "show every finding in full, and why each container is linked to its program");
}

function layout(dir: string, { verbose = false, failOn }: ReportFlags<string>, toTerminal: boolean): Layout {
  // A finding that fails the run must never be one that is only counted.
  const list: Severity = failOn === "note" ? "note" : "warning";
  return { dir, verbose, list, ...(toTerminal && { colors: colors(), width: terminalWidth() }) };
}

async function runCheck(dir: string, flags: CheckFlags): Promise<void> {
  const [{ examine }] = await Promise.all([import("../commands/check.ts"), import("../report/formats.ts")]);
  await deliverCheck(await examine(await repositoryOptions(dir, flags, { onlyReads: true })), dir, flags);
}

export async function deliverCheck(result: Examination, dir: string, flags: CheckFlags): Promise<void> {
  const { formatCheck } = await import("../report/formats.ts");
  process.exitCode = exitStatus(result.report.findings, flags.failOn);
  await deliver(flags, (format, toTerminal) => formatCheck(format, result, layout(dir, flags, toTerminal)));
}

async function runDiff(ref: string, dir: string, flags: ReportFlags<(typeof DIFF_FORMATS)[number]>): Promise<void> {
  const [{ diff }, { formatDiff }] = await Promise.all([import("../commands/diff.ts"), import("../report/formats.ts")]);
  const report = await diff(ref, await repositoryOptions(dir, flags, { onlyReads: true }));
  process.exitCode = exitStatus(report.findings.added, flags.failOn);
  await deliver(flags, (format, toTerminal) => formatDiff(format, report, layout(dir, flags, toTerminal)));
}

interface NeedsFlags extends RepositoryFlags {
  format: (typeof NEEDS_FORMATS)[number];
  resource?: string[];
  verb?: string[];
  verbose?: boolean;
}

async function runNeeds(dir: string, flags: NeedsFlags): Promise<void> {
  const [{ needs }, { formatNeeds }] = await Promise.all([
    import("../commands/needs.ts"),
    import("../report/needs.ts"),
  ]);
  const { format, resource, verb, verbose } = flags;
  const report = await needs({
    ...(await repositoryOptions(dir, flags, { onlyReads: true })),
    resources: resource,
    verbs: verb,
  });
  print(formatNeeds(format, report, { colors: colors(), everyCall: Boolean(verbose || resource || verb) }));
}

interface AcceptFlags extends RepositoryFlags {
  reason?: string;
  rule?: string[];
  severity: Severity;
  prune?: boolean;
}

async function runAccept(dir: string, flags: AcceptFlags): Promise<void> {
  const [{ accept }, { acceptText }] = await Promise.all([
    import("../commands/accept.ts"),
    import("../report/accept.ts"),
  ]);
  const { reason, rule, severity, prune } = flags;
  print(acceptText(await accept({ ...(await repositoryOptions(dir, flags)), reason, rules: rule, severity, prune })));
}
