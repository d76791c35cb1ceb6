import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";

let folders = 0;
let watcher: ((anyInUse: boolean) => void) | undefined;

/** Tells the command line when there starts, and ceases, to be something that an interrupt must wait for. */
export function watchTemporaryFolders(listener: (anyInUse: boolean) => void): void {
  watcher = listener;
}

/** Runs some work in a new folder, which is removed however the work ends. */
export async function withTemporaryFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  if (folders++ === 0) watcher?.(true);
  let folder: string | undefined;
  try {
    // Asked for here, so that a command with no use for it starts sooner.
    const { tmpdir } = process.getBuiltinModule("node:os");
    folder = mkdtempSync(join(tmpdir(), "rbacheck-"));
    return await work(folder);
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
    if (--folders === 0) watcher?.(false);
  }
}
