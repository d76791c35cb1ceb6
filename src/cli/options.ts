import { type Command, Option } from "commander";
import type { Severity } from "../model/finding.ts";
import type { RenderOptions, RepositoryOptions } from "../model/options.ts";
import { isAtLeast, SEVERITIES } from "../model/severity.ts";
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

export function addRepositoryOptions(command: Command): Command {
  return command
    .optionsGroup("Which installs, and how they are rendered:")
    .option(
      "-i, --install <path>",
      "a chart, kustomization, OLM bundle, YAML file or folder, or - for standard input; repeatable (default: all that are found)",
      collect,
    )
    .option("-f, --values <file>", "Helm values; only that configuration is then checked; repeatable", collect)
    .option("--set <key=value>", "one Helm value; only that configuration is then checked; repeatable", collect)
    .option("--release <name>", "the Helm release's name")
    .option("-n, --namespace <name>", "the namespace to install in")
    .option("--kube-version <version>", "the Kubernetes version that charts see")
    .option("--api-versions <list>", "API versions that charts see, such as monitoring.coreos.com/v1", collectList)
    .option("--config <file>", "the configuration (default: rbacheck.yaml in the repository)")
    .optionsGroup("Options:");
}

/** Turns the flags into a command's options, with Ctrl-C and progress wired in. */
export async function repositoryOptions(
  dir: string | undefined,
  flags: RepositoryFlags,
  { onlyReads = false } = {},
): Promise<RepositoryOptions> {
  await tuneCompiler();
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

/**
 * An analysis is over before most optimizing pays. Without these, compiling takes a third of the processor's time.
 * V8 refuses saved bytecode once its flags have changed, so a command imports its chunks first.
 */
async function tuneCompiler(): Promise<void> {
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--no-turbo-inlining");
  // Otherwise each pattern is compiled twice, first for an interpreter.
  setFlagsFromString("--no-regexp-tier-up");
  // Later versions of V8 do not have this flag, and complain of it.
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=150000");
}
