import type { JobOptions } from "../model/options.ts";
import { watchTemporaryFolders } from "../model/temporary.ts";
import { showProgress } from "./terminal.ts";

/** How long a job has to clean up after an interrupt. */
const GRACE_MS = 5000;
const SIGNAL_STATUS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

const controller = new AbortController();

/**
 * Ties a job to Ctrl-C and to the progress line. A signal that is caught has to wait for the analysis, which does not
 * yield. So a job that only reads catches signals only while it has temporary folders, and otherwise ends at once.
 */
export function jobOptions({ onlyReads = false } = {}): Required<JobOptions> {
  if (onlyReads) watchTemporaryFolders(catchSignals);
  else catchSignals(true);
  return { signal: controller.signal, onProgress: showProgress };
}

export function wasInterrupted(): boolean {
  return controller.signal.aborted;
}

function catchSignals(wanted: boolean): void {
  for (const name of Object.keys(SIGNAL_STATUS)) process[wanted ? "on" : "off"](name, interrupt);
}

function interrupt(name: keyof typeof SIGNAL_STATUS): void {
  // A second Ctrl-C does not wait for the clean-up.
  catchSignals(false);
  process.once("exit", () => {
    process.exitCode = SIGNAL_STATUS[name];
  });
  controller.abort();
  setTimeout(() => process.exit(), GRACE_MS).unref();
}
