import { type Command, Option } from "commander";
import type { Severity } from "../model/finding.ts";
import type { RenderOptions, RepositoryOptions } from "../model/options.ts";
import { isAtLeast, SEVERITIES } from "../model/severity.ts";
import { tuneForAnalysis } from "./compiler.ts";
import { jobOptions } from "./job.ts";

/** What commander makes of the options that `addRepositoryOptions` adds. */
export interface RepositoryFlags extends RenderOptions {
  install?: string[];
  config?: string;
}

export type FailOn = Severity | "never";

/** Commander's parser for an option that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The same, for an option that also takes a list with commas. */
export function collectList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",")];
}

const REPOSITORY_OPTIONS = [
  new Option(
    "-i, --install <path>",
    "a chart, kustomization, OLM bundle, YAML file or folder, or - for standard input; repeatable (default: all that are found)",
  ).argParser(collect),
  new Option("-f, --values <file>", "Helm values; only that configuration is then checked; repeatable").argParser(
    collect,
  ),
  new Option("--set <key=value>", "one Helm value; only that configuration is then checked; repeatable").argParser(
    collect,
  ),
  new Option("--release <name>", "the Helm release's name"),
  new Option("-n, --namespace <name>", "the namespace to install in"),
  new Option("--kube-version <version>", "the Kubernetes version that charts see"),
  new Option("--api-versions <list>", "API versions that charts see, such as monitoring.coreos.com/v1").argParser(
    collectList,
  ),
  new Option("--config <file>", "the configuration (default: rbacheck.yaml in the repository)"),
].map((option) => option.helpGroup("Which installs, and how they are rendered:"));

export function addRepositoryOptions(command: Command): Command {
  for (const option of REPOSITORY_OPTIONS) command.addOption(option);
  return command;
}

/** Turns the flags into a command's options, with Ctrl-C and progress wired in. */
export async function repositoryOptions(
  dir: string | undefined,
  flags: RepositoryFlags,
  { onlyReads = false, readsLogs = false } = {},
): Promise<RepositoryOptions> {
  tuneForAnalysis(readsLogs);
  const { install, values, set, release, namespace, kubeVersion, apiVersions, config } = flags;
  const stdin = install?.includes("-") ? await readStandardInput() : undefined;
  return {
    dir,
    installs: install,
    stdin,
    values,
    set,
    release,
    namespace,
    kubeVersion,
    apiVersions,
    config,
    ...jobOptions({ onlyReads }),
  };
}

async function readStandardInput(): Promise<string> {
  const { text } = await import("node:stream/consumers");
  return text(process.stdin);
}

/** `--format`, whose first choice is the default. */
export function formatOption(formats: readonly string[]): Option {
  return new Option("--format <format>", "how to write the report").choices(formats).default(formats[0]);
}

export function failOnOption(): Option {
  return new Option("--fail-on <severity>", "the least severity that makes the exit status 1")
    .choices([...SEVERITIES, "never"])
    .default("error");
}

/** 1 if any finding is as severe as `--fail-on`, else 0. */
export function exitStatus(findings: readonly { severity: Severity }[], failOn: FailOn): 0 | 1 {
  return failOn !== "never" && findings.some(({ severity }) => isAtLeast(severity, failOn)) ? 1 : 0;
}
