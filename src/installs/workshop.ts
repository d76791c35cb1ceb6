import { type ExecFileException, execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { withTemporaryFolder } from "../model/temporary.ts";

export type FileContents = ReadonlyMap<string, string | Uint8Array>;

export type ToolResult =
  | { status: "done"; output: string }
  /** The program is not on PATH. */
  | { status: "absent" }
  /** `failed`: it refused its input. `stopped`: it ran past a limit, so another try is pointless. */
  | { status: "failed" | "stopped"; message: string };

const MAX_OUTPUT_BYTES = 64 * 2 ** 20;
const MAX_MEMORY_GB = 2;
/** Processor time stops a runaway soon, yet spares a slow render on a busy machine. */
const MAX_PROCESSOR_SECONDS = 10;
const MAX_SECONDS = 60;
const NOT_FOUND = 127;

/** Runs Helm and Kustomize on temporary copies, a few at a time, and leaves nothing behind. */
export class Workshop {
  private readonly limit = pLimit(Math.max(2, availableParallelism()));

  constructor(private readonly signal?: AbortSignal) {}

  /** Writes the files into a new folder and runs the program there. Rejects only when the signal aborts. */
  run(program: string, args: string[], files: FileContents): Promise<ToolResult> {
    return this.limit(async () => {
      this.signal?.throwIfAborted();
      return withTemporaryFolder(async (folder) => {
        for (const parent of new Set([...files.keys()].map(dirname)))
          mkdirSync(join(folder, parent), { recursive: true });
        for (const [path, content] of files) writeFileSync(join(folder, path), content);
        const result = await this.spawn(program, args, folder);
        this.signal?.throwIfAborted();
        return result;
      });
    });
  }

  private spawn(program: string, args: string[], folder: string): Promise<ToolResult> {
    const options = {
      cwd: folder,
      env: environmentIn(folder),
      timeout: MAX_SECONDS * 1000,
      killSignal: "SIGKILL",
      maxBuffer: MAX_OUTPUT_BYTES,
    } as const;
    return new Promise((resolve) => {
      // Killed by hand, because with the `signal` option the callback comes before the child has gone.
      const stop = (): boolean => child.kill("SIGKILL");
      const child = execFile(...limited(program, args), options, (error, output, errors) => {
        this.signal?.removeEventListener("abort", stop);
        resolve(error ? failureOf(program, error, errors.replaceAll(folder, "")) : { status: "done", output });
      });
      child.stdin?.end();
      this.signal?.addEventListener("abort", stop);
    });
  }
}

/** Has the system enforce the limits, where it can: they then hold even while the analysis keeps this process busy. */
function limited(program: string, args: string[]): [file: string, args: string[]] {
  if (process.platform === "win32") return [program, args];
  const limits = `ulimit -t ${MAX_PROCESSOR_SECONDS}; ulimit -d ${MAX_MEMORY_GB * 2 ** 20}`;
  return ["/bin/sh", ["-c", `{ ${limits}; } 2>/dev/null; exec "$0" "$@"`, program, ...args]];
}

function failureOf(program: string, error: ExecFileException, errors: string): ToolResult {
  const stopped = (what: string): ToolResult => ({ status: "stopped", message: `${program} ${what}` });
  if (error.code === "ENOENT" || error.code === NOT_FOUND) return { status: "absent" };
  if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return stopped("wrote more than 64 MB");
  if (error.killed) return stopped(`did not finish in ${MAX_SECONDS} seconds`);
  if (error.signal === "SIGKILL") return stopped(`was stopped after ${MAX_PROCESSOR_SECONDS} seconds of work`);
  if (/^fatal error: .*(out of memory|cannot allocate|stack overflow)/m.test(errors))
    return stopped(`needed more than ${MAX_MEMORY_GB} GB of memory`);
  return { status: "failed", message: errorIn(errors) || `${program} ended with ${error.signal ?? error.code}` };
}

/** The user's environment, less whatever would let a render reach a cluster, a plugin or a Git remote. */
function environmentIn(folder: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(HELM|KUSTOMIZE|KUBERNETES)_/.test(name));
  const nowhere = join(folder, "none");
  return {
    ...Object.fromEntries(inherited),
    KUBECONFIG: nowhere,
    KUBERC: "off",
    HELM_PLUGINS: nowhere,
    GIT_ALLOW_PROTOCOL: "none",
    // These runs are short, so collecting garbage less often saves a good part of their time.
    GOGC: "400",
    GOMEMLIMIT: `${MAX_MEMORY_GB * 512}MiB`,
  };
}

/** The tool's error on one line, without the warnings before it and the advice after it. */
function errorIn(text: string): string {
  const error = /^error: (.*)/ims.exec(text)?.[1] ?? text;
  const line = error
    .replace(/\s*Use --debug flag.*/s, "")
    .replace(/\s+/g, " ")
    .trim();
  // Go wraps errors, so the place comes first and the cause last.
  return line.length > 1000 ? `${line.slice(0, 400)} … ${line.slice(-400)}` : line;
}
