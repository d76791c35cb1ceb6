// Runs programs for the benchmarks.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import "../test/support/programs.mjs";

export const cli = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));

// With this set, Node reads all its certificates at each start, which would hide our own start-up behind it.
delete process.env.NODE_EXTRA_CA_CERTS;

/** Runs a program to its end, and adds the `seconds` that it took to what `spawnSync` returns. */
export function timed(program, args, options) {
  const start = performance.now();
  const result = spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 30, timeout: 600_000, ...options });
  return { ...result, seconds: (performance.now() - start) / 1000 };
}

/** The JSON report of `rbacheck check`, or the reason that there is none. */
export function checkReport(args) {
  const { status, signal, stdout, stderr, seconds } = timed(process.execPath, [cli, "check", "--format=json", ...args]);
  // A crash also exits 1, but prints no report.
  if ((status === 0 || status === 1) && stdout) return { report: JSON.parse(stdout), seconds };
  return { failure: `exit ${status ?? signal}: ${stderr.trim().split("\n")[0]}`, seconds };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const share = (part, whole) =>
  `${part} of ${whole}${whole > 0 ? ` (${((100 * part) / whole).toFixed(1)}%)` : ""}`;
