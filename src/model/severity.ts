import type { Severity } from "./finding.ts";

/** Gravest first. */
export const SEVERITIES = ["error", "warning", "note"] as const satisfies Severity[];

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}
