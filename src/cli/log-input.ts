// What `explain` and `audit` share: the logs and the repository that their arguments name.
import type { LogSource } from "../commands/explain.ts";
import { InputError } from "../model/error.ts";
import type { RepositoryOptions } from "../model/options.ts";
import { type RepositoryFlags, repositoryOptions } from "./options.ts";
import { printMessage } from "./terminal.ts";

export const LOG_FORMATS = ["text", "json", "yaml"] as const;

export interface LogFlags extends RepositoryFlags {
  repo?: string;
  as?: string;
  format: (typeof LOG_FORMATS)[number];
}

export function printNotices(notices: string[]): void {
  for (const notice of notices) printMessage(`rbacheck: ${notice}`);
}

export async function repositoryOf(flags: LogFlags): Promise<RepositoryOptions | undefined> {
  if (flags.repo !== undefined || flags.install) {
    // Loaded before the options tune V8, which then refuses saved bytecode.
    await import("../commands/explain-repository.ts");
    return repositoryOptions(flags.repo, flags, { readsLogs: true });
  }
  const { values, set, release, namespace, kubeVersion, apiVersions, config } = flags;
  if ([values, set, release, namespace, kubeVersion, apiVersions, config].some((flag) => flag !== undefined)) {
    throw new InputError("the options for rendering an install need --repo or --install");
  }
  return undefined;
}

export function sourcesOf(files: string[], { install = [] }: LogFlags): LogSource[] {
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
