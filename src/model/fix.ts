import type { Finding } from "./finding.ts";
import type { RepositoryOptions } from "./options.ts";

export interface FixOptions extends RepositoryOptions {
  /** Work out the edits and check them, but write nothing. */
  dryRun?: boolean;
  /** Also remove the grants that are certainly unused. */
  prune?: boolean;
  /** Leave warnings alone. */
  errorsOnly?: boolean;
  /** Also grant what may be needed only with a setting that is off. */
  optional?: boolean;
}

/** One edit, in words. */
export interface FixStep {
  file: string;
  /** Such as "add watch to the rule for nodes". */
  description: string;
}

export interface FixedFile {
  file: string;
  /** A unified diff, which `git apply` and `patch -p1` take. */
  patch: string;
}

/** A finding that is still there, and why no edit was made for it. */
export interface Unfixed {
  finding: Finding;
  reason: string;
}

export interface FixReport {
  /** False after a dry run. */
  written: boolean;
  steps: FixStep[];
  files: FixedFile[];
  /** The findings that went, as they were reported before. */
  fixed: Finding[];
  left: Unfixed[];
}
