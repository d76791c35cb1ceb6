import picocolors from "picocolors";
import { type Colors, safeLine } from "../report/terminal.ts";

/** A run shorter than this shows no progress. */
const QUIET_SECONDS = 0.7;
const CLEAR_LINE = "\r\u001b[2K";

let progressShown = false;

/** Colours for a report: on for a terminal or with FORCE_COLOR, and off with NO_COLOR. */
export function colors(): Colors {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const wanted = FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY === true && TERM !== "dumb";
  return picocolors.createColors(wanted && !NO_COLOR);
}

/** Shows what a long run is doing. It is driven by the steps, as no timer fires during the analysis. */
export function showProgress(step: string): void {
  if (process.uptime() < QUIET_SECONDS || !process.stderr.isTTY || process.env.TERM === "dumb") return;
  // A line that wraps could not be cleared.
  process.stderr.write(CLEAR_LINE + `${safeLine(step)}…`.slice(0, (process.stderr.columns || 80) - 1));
  progressShown = true;
}

function clearProgress(): void {
  if (progressShown) process.stderr.write(CLEAR_LINE);
  progressShown = false;
}

/** Writes a report to standard output. */
export function print(text: string): void {
  clearProgress();
  process.stdout.write(text === "" || text.endsWith("\n") ? text : `${text}\n`);
}

/** Writes a message to standard error. It may hold the user's text. */
export function printMessage(message: string): void {
  clearProgress();
  process.stderr.write(`${message.split(/\r?\n/).map(safeLine).join("\n")}\n`);
}

/** The width to wrap a report at. Output to a file or a pipe is not wrapped. */
export function terminalWidth(): number | undefined {
  return (process.stdout.isTTY && process.stdout.columns) || undefined;
}
