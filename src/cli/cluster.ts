import { type Command, InvalidArgumentError } from "commander";
import type { ConnectionOptions } from "../model/connection.ts";
import { formatJson } from "../report/terminal.ts";
import { formatOption } from "./options.ts";
import { colors, print, showProgress } from "./terminal.ts";

interface StuckFlags extends ConnectionOptions {
  olderThan?: number;
  format: string;
}

const SECONDS_IN = { h: 3600, m: 60, s: 1 };

export function addClusterCommands(program: Command): void {
  addConnectionOptions(program.command("stuck"))
    .description("say why a namespace, CRD or object will not go away, and how to free it; only reads")
    .argument("[kind/name]", "such as namespace/shop (default: everything that has been terminating for a while)")
    .option("--older-than <duration>", "how long a while is, such as 30s, 5m or 1h (default: 1m)", parseDuration)
    .addOption(formatOption(["text", "json"]))
    .action(runStuck);
}

function addConnectionOptions(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "the kubeconfig (default: $KUBECONFIG, then ~/.kube/config)")
    .option("--context <name>", "the kubeconfig's context (default: the current one)")
    .option("-n, --namespace <name>", "look only in this namespace (default: all of them)");
}

async function runStuck(target: string | undefined, { format, ...flags }: StuckFlags): Promise<void> {
  const [{ stuck }, { formatStuck }] = await Promise.all([
    import("../commands/stuck.ts"),
    import("../report/stuck.ts"),
  ]);
  const report = await stuck({ ...flags, target, onProgress: showProgress });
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
