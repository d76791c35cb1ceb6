import { execFile } from "node:child_process";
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

/** Runs Helm and Kustomize on temporary copies, a few at a time, and leaves nothing behind. */
export class Workshop {
  private readonly limit = pLimit(Math.max(2, availableParallelism()));

  constructor(
    private readonly signal?: AbortSignal,
    private readonly timeoutSeconds = 30,
  ) {}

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
      timeout: this.timeoutSeconds * 1000,
      killSignal: "SIGKILL",
      maxBuffer: MAX_OUTPUT_BYTES,
    } as const;
    return new Promise((resolve) => {
      // Killed by hand, because with the `signal` option the callback comes before the child has gone.
      const stop = (): boolean => child.kill("SIGKILL");
      const child = execFile(program, args, options, (error, output, errors) => {
        this.signal?.removeEventListener("abort", stop);
        if (!error) resolve({ status: "done", output });
        else if (error.code === "ENOENT") resolve({ status: "absent" });
        else if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
          resolve({ status: "stopped", message: `${program} wrote more than 64 MB` });
        } else if (error.killed) {
          resolve({ status: "stopped", message: `${program} did not finish in ${this.timeoutSeconds} seconds` });
        } else resolve({ status: "failed", message: errorIn(errors.replaceAll(folder, "")) || error.message });
      });
      child.stdin?.end();
      this.signal?.addEventListener("abort", stop);
    });
  }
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
  };
}

/** The tool's error on one line, without the warnings before it and the advice after it. */
function errorIn(text: string): string {
  const error = /^error: (.*)/ims.exec(text)?.[1] ?? text;
  return error
    .replace(/\s*Use --debug flag.*/s, "")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 1000);
}
