import { type Command, Option } from "commander";
import type { LogSource } from "../commands/explain.ts";
import { InputError } from "../model/error.ts";
import type { RepositoryOptions } from "../model/options.ts";
import { compilePatternsOnce } from "./compiler.ts";
import { addRepositoryOptions, collect, formatOption, type RepositoryFlags, repositoryOptions } from "./options.ts";
import { colors, print, printMessage } from "./terminal.ts";

interface LogFlags extends RepositoryFlags {
  repo?: string;
  as?: string;
  format: (typeof FORMATS)[number];
}

interface ExplainFlags extends LogFlags {
  in?: string;
  allNamespaces?: boolean;
}

interface AuditFlags extends LogFlags {
  user?: string[];
  userAgent?: string;
}

const FORMATS = ["text", "json", "yaml"] as const;

export function addLogCommands(program: Command): void {
  const explain = program
    .command("explain")
    .summary("say what a forbidden error means, and give the whole fix")
    .description(
      "Finds the refusals in a log or a pasted error, says why each happened, and prints the RBAC that mends them.",
    )
    .argument("[file...]", "logs, plain or gzip (default: standard input)")
    .option("--repo <dir>", "tie each refusal to this repository's code and installs")
    .option("--as <namespace/account>", "who was refused, where the text does not say")
    .option("--in <namespace>", "where the request went, where the text does not say")
    .addOption(
      new Option("-A, --all-namespaces", "the request went across the cluster, where the text does not say").conflicts(
        "in",
      ),
    )
    .addOption(formatOption(FORMATS))
    .addHelpText(
      "after",
      "\nExample:\n  kubectl logs -f deploy/operator | rbacheck explain\n\nExit status: 0 no refusal, 1 some, 2 could not read the log.",
    )
    .action(runExplain);
  addRepositoryOptions(explain);

  const audit = program
    .command("audit")
    .summary("compare an API server's audit log with the roles that you ship")
    .description("Reads audit logs for what each identity used and was refused, and prints the least roles for that.")
    .argument("<file...>", "audit logs, plain or gzip, from an API server, EKS, GKE or AKS; - for standard input")
    .option("--repo <dir>", "show only how the requests differ from this repository's installs and code")
    .option("--user <name>", "only this user, or NAMESPACE/ACCOUNT; repeatable", collect)
    .option("--user-agent <text>", "only requests whose user agent holds this text")
    .option("--as <account>", "count the requests of --user, or of envtest's or kind's admin, as this account's")
    .addOption(formatOption(FORMATS))
    .addHelpText(
      "after",
      "\nExample:\n  rbacheck audit audit.log --repo . --as controller-manager\n\nExit status: 0 nothing lacks, 1 something does, 2 could not do the job.",
    )
    .action(runAudit);
  addRepositoryOptions(audit);
}

async function runExplain(files: string[], flags: ExplainFlags): Promise<void> {
  const [{ explain }, write, { frameReader }] = await Promise.all([
    import("../commands/explain.ts"),
    import("../report/explain.ts"),
    import("../report/source.ts"),
  ]);
  compilePatternsOnce();
  const logs = sourcesOf(files.length > 0 ? files : ["-"], flags);
  const repository = await repositoryOf(flags);
  const text = { colors: colors(), frames: frameReader(repository?.dir ?? ".") };
  const printer = write.refusalPrinter(text);
  const report = await explain({
    logs,
    repository,
    as: flags.as,
    in: flags.allNamespaces ? "" : flags.in,
    onRefusals: flags.format === "text" ? (refusals) => print(printer(refusals)) : undefined,
  });
  process.exitCode = report.refusals.length > 0 ? 1 : 0;
  if (flags.format === "text") print(write.explainSummary(report, text));
  else if (flags.format === "json") print(write.explainJson(report));
  else print(write.roleSetsYaml(report.roles));
  printNotices([...report.notices, ...(flags.format === "yaml" ? write.unmended(report.refusals) : [])]);
}

async function runAudit(files: string[], flags: AuditFlags): Promise<void> {
  const [{ audit, failsAudit }, write] = await Promise.all([
    import("../commands/audit.ts"),
    import("../report/audit.ts"),
  ]);
  const logs = sourcesOf(files, flags);
  const report = await audit({
    logs,
    repository: await repositoryOf(flags),
    users: flags.user,
    userAgent: flags.userAgent,
    as: flags.as,
  });
  process.exitCode = failsAudit(report) ? 1 : 0;
  if (flags.format === "text") print(write.auditText(report, colors()));
  else print(flags.format === "json" ? write.auditJson(report) : write.roleSetsYaml(report.roles));
  printNotices(report.notices);
}

function printNotices(notices: string[]): void {
  for (const notice of notices) printMessage(`rbacheck: ${notice}`);
}

async function repositoryOf(flags: LogFlags): Promise<RepositoryOptions | undefined> {
  if (flags.repo !== undefined || flags.install) return repositoryOptions(flags.repo, flags);
  const { values, set, release, namespace, kubeVersion, apiVersions, config } = flags;
  if ([values, set, release, namespace, kubeVersion, apiVersions, config].some((flag) => flag !== undefined)) {
    throw new InputError("the options for rendering an install need --repo or --install");
  }
  return undefined;
}

function sourcesOf(files: string[], { install = [] }: LogFlags): LogSource[] {
  if ([...files, ...install].filter((name) => name === "-").length > 1)
    throw new InputError("standard input can be read only once");
  return files.map((file) => (file === "-" ? { name: "standard input", stream: standardInput() } : file));
}

/** Ends at Ctrl-C, so that a followed log still gets its summary, and when nobody reads the report any more. */
async function* standardInput(): AsyncGenerator<Uint8Array> {
  if (process.stdin.isTTY) printMessage("Paste the log, then press Ctrl-D.");
  let stopped = false;
  const stop = (): void => {
    stopped = true;
    process.stdin.destroy();
  };
  process.once("SIGINT", stop);
  process.stdout.once("error", stop);
  try {
    yield* process.stdin;
  } catch (error) {
    if (!stopped) throw error;
  } finally {
    process.off("SIGINT", stop);
  }
}
