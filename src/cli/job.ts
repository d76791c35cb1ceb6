import type { JobOptions } from "../model/options.ts";
import { showProgress } from "./terminal.ts";

/** How long a job has to clean up after an interrupt. */
const GRACE_MS = 5000;
const SIGNAL_STATUS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

let interrupted = false;

/**
 * Ties a job to Ctrl-C and to the progress line. A command that has nothing to clean up should not call this,
 * so that Ctrl-C ends it at once.
 */
export function jobOptions(): Required<JobOptions> {
  const controller = new AbortController();
  for (const [name, status] of Object.entries(SIGNAL_STATUS)) {
    // Once only, so that a second Ctrl-C does not wait for the clean-up.
    process.once(name, () => {
      interrupted = true;
      process.once("exit", () => {
        process.exitCode = status;
      });
      controller.abort();
      setTimeout(() => process.exit(), GRACE_MS).unref();
    });
  }
  return { signal: controller.signal, onProgress: showProgress };
}

export function wasInterrupted(): boolean {
  return interrupted;
}
