// Temporary repositories, and the built command to run on them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

type Files = Record<string, string | Uint8Array>;

export const repositoryRoot = fileURLToPath(new URL("../..", import.meta.url));
const cli = join(repositoryRoot, "dist/cli.cjs");

/**
 * Writes the files into a new folder, on top of a copy of `base` (relative to this repository) if there is one.
 * The folder goes when the test run ends: the global setup points TMPDIR at a folder that it removes.
 */
export function makeProject(files: Files, base?: string) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "project-")));
  if (base) cpSync(join(repositoryRoot, base), folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

interface RunOptions {
  input?: string | Uint8Array;
  /** Added to this process's environment. `undefined` unsets a variable. */
  env?: Record<string, string | undefined>;
  cwd?: string;
}

/** Runs the built command. It sees no kubeconfig unless the test passes one, and no sign of a CI service. */
export async function run(args: string[], { input = "", env, cwd = repositoryRoot }: RunOptions = {}) {
  const neutral = { KUBECONFIG: join(tmpdir(), "no-kubeconfig"), NO_COLOR: "1" };
  const unset = { KUBERNETES_SERVICE_HOST: undefined, GITHUB_ACTIONS: undefined, FORCE_COLOR: undefined };
  const child = spawn(process.execPath, [cli, ...args], { cwd, env: { ...process.env, ...neutral, ...unset, ...env } });
  // The command may exit without reading its input.
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status: status as number | null, stdout, stderr };
}
