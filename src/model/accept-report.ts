import type { Finding } from "./finding.ts";

/** What `accept` did to the configuration. */
export interface AcceptReport {
  file: string;
  added: Finding[];
  /** How many entries that match nothing were removed, and how many are still there. */
  removed: number;
  stale: number;
  /** Findings that cannot be accepted, because they say that something was not checked. */
  refused: Finding[];
}
