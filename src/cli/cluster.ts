import { type Command, InvalidArgumentError, Option } from "commander";
import type { ConnectionOptions } from "../model/connection.ts";
import { formatJson } from "../report/terminal.ts";
import { addReportOptions, CHECK_FORMATS, type CheckFlags, DIR, deliverCheck } from "./check.ts";
import { jobOptions } from "./job.ts";
import { formatOption } from "./options.ts";
import { colors, print } from "./terminal.ts";

interface StuckFlags extends ConnectionOptions {
  olderThan?: number;
  repo?: string;
  format: string;
}

const SECONDS_IN = { h: 3600, m: 60, s: 1 };

export function addClusterCommands(program: Command): void {
  addReportOptions(addConnectionOptions(program.command("cluster")), CHECK_FORMATS)
    .description("check the code against the RBAC of a live cluster that runs it; only reads")
    .argument(...DIR)
    .option("--config <file>", "the configuration (default: rbacheck.yaml in the repository)")
    .action(runCluster);

  addConnectionOptions(program.command("stuck"))
    .description("say why a namespace, CRD or object will not go away, and how to free it; only reads")
    .addHelpText("after", "\nExit status: 0 nothing is stuck, 1 something is, 2 could not read enough to tell.")
    .argument("[kind/name]", "such as namespace/shop (default: everything that has been terminating for a while)")
    .argument("[name]", "the name, if it is given apart from the kind, as in: stuck namespace shop")
    .addOption(
      new Option("-A, --all-namespaces", "look in all namespaces, which is the default").conflicts("namespace"),
    )
    .option("--older-than <duration>", "how long a while is, such as 30s, 5m or 1h (default: 1m)", parseDuration)
    .option("--repo <dir>", "the controller's repository, to name the code that removes each finalizer")
    .addOption(formatOption(["text", "json"]))
    .action(runStuck);
}

function addConnectionOptions(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "the kubeconfig (default: $KUBECONFIG, then ~/.kube/config)")
    .option("--context <name>", "the kubeconfig's context (default: the current one)")
    .option("-n, --namespace <name>", "look only in this namespace (default: all of them)");
}

async function runCluster(dir: string, flags: CheckFlags & ConnectionOptions): Promise<void> {
  const { examineCluster } = await import("../commands/cluster.ts");
  await deliverCheck(await examineCluster({ ...flags, dir, ...jobOptions() }), dir, flags);
}

async function runStuck(
  kind: string | undefined,
  name: string | undefined,
  { format, ...flags }: StuckFlags,
): Promise<void> {
  const target = name === undefined ? kind : `${kind}/${name}`;
  const [{ stuck }, { formatStuck }] = await Promise.all([
    import("../commands/stuck.ts"),
    import("../report/stuck.ts"),
  ]);
  const report = await stuck({ ...flags, target, ...jobOptions() });
  print(format === "json" ? formatJson(report) : formatStuck(report, colors()));
  // What could not be read is not known to be clear.
  if (report.stuck.length > 0) process.exitCode = 1;
  else if (report.unseen.length > 0) process.exitCode = 2;
}

function parseDuration(text: string): number {
  if (!/^(0|(\d+[hms])+)$/.test(text)) throw new InvalidArgumentError("Write it like 30s, 5m or 1h30m.");
  return [...text.matchAll(/(\d+)([hms])/g)].reduce(
    (seconds, [, amount, unit]) => seconds + Number(amount) * SECONDS_IN[unit as keyof typeof SECONDS_IN],
    0,
  );
}
