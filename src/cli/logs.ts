import { type Command, Option } from "commander";
import { keepHeapSmall } from "./compiler.ts";
import type { ExplainFlags } from "./explain.ts";
import { LOG_FORMATS, type LogFlags, printNotices, repositoryOf, sourcesOf } from "./log-input.ts";
import { addRepositoryOptions, collect, formatOption } from "./options.ts";
import { colors, print } from "./terminal.ts";

interface AuditFlags extends LogFlags {
  user?: string[];
  userAgent?: string;
}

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
    .addOption(formatOption(LOG_FORMATS))
    .addHelpText(
      "after",
      "\nExample:\n  kubectl logs -f deploy/operator | rbacheck explain\n\nExit status: 0 no refusal, 1 some, 2 could not read the log.",
    )
    .action(async (files: string[], flags: ExplainFlags) => (await import("./explain.ts")).runExplain(files, flags));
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
    .addOption(formatOption(LOG_FORMATS))
    .addHelpText(
      "after",
      "\nExample:\n  rbacheck audit audit.log --repo . --as controller-manager\n\nExit status: 0 nothing lacks, 1 something does, 2 could not do the job.",
    )
    .action(runAudit);
  addRepositoryOptions(audit);
}

async function runAudit(files: string[], flags: AuditFlags): Promise<void> {
  const [{ audit, failsAudit }, write] = await Promise.all([
    import("../commands/audit.ts"),
    import("../report/audit.ts"),
  ]);
  const logs = sourcesOf(files, flags);
  const repository = await repositoryOf(flags);
  keepHeapSmall();
  const report = await audit({
    logs,
    repository,
    users: flags.user,
    userAgent: flags.userAgent,
    as: flags.as,
  });
  process.exitCode = failsAudit(report) ? 1 : 0;
  if (flags.format === "text") print(write.auditText(report, colors()));
  else print(flags.format === "json" ? write.auditJson(report) : write.roleSetsYaml(report.roles));
  printNotices(report.notices);
}
