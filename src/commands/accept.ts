import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import type { AcceptReport } from "../model/accept-report.ts";
import { InputError } from "../model/error.ts";
import type { Finding, Severity } from "../model/finding.ts";
import { keyOf } from "../model/finding-key.ts";
import type { RepositoryOptions } from "../model/options.ts";
import { isAtLeast } from "../model/severity.ts";
import { editAccepted } from "../project/config-edit.ts";
import { staleAcceptance } from "../rules/stale-acceptance.ts";
import { unreadableInstall } from "../rules/unreadable-install.ts";
import { examine, requireRule } from "./check.ts";
import { replaceFile } from "./replace-file.ts";

export interface AcceptOptions extends RepositoryOptions {
  reason?: string;
  /** Only the findings of these rules. */
  rules?: string[];
  /** The least severity to record. "warning" by default. */
  severity?: Severity;
  /** Add nothing, and remove the entries that match no finding. */
  prune?: boolean;
}

const DEFAULT_REASON = "Not reviewed yet.";

/** Records the open findings in the configuration, so that only new ones fail. */
export async function accept(options: AcceptOptions = {}): Promise<AcceptReport> {
  const { rules, severity = "warning", prune = false } = options;
  for (const rule of rules ?? []) requireRule(rule, "--rule");
  const { report, config } = await examine(options);
  const { file } = config.locate([]);

  const stale = report.findings.filter(({ rule, location }) => rule === staleAcceptance.name && location.file === file);
  const wanted = report.findings.filter(
    (finding) =>
      !prune &&
      finding.rule !== staleAcceptance.name &&
      isAtLeast(finding.severity, severity) &&
      (rules?.includes(finding.rule) ?? true),
  );
  // To accept an install that could not be read would be to pass a check that never took place.
  const isUnchecked = ({ rule }: Finding): boolean => rule === unreadableInstall.name;
  const added = wanted.filter((finding) => !isUnchecked(finding));
  const removed = prune ? stale : [];

  if (added.length + removed.length > 0) {
    const reason = options.reason?.trim() || DEFAULT_REASON;
    const entries = added.map((finding) => ({ ...keyOf(finding), severity: finding.severity, reason }));
    const bytes = existsSync(config.path) ? readFileSync(config.path) : new Uint8Array();
    if (!isUtf8(bytes))
      throw new InputError(`${file} is not UTF-8, so to rewrite it would spoil it. Save it as UTF-8.`);
    const text = new TextDecoder().decode(bytes);
    const lines = removed.map(({ location }) => location.line);
    replaceFile(config.path, editAccepted(text, file, entries, lines));
  }
  return {
    file,
    added,
    removed: removed.length,
    stale: stale.length - removed.length,
    refused: wanted.filter(isUnchecked),
  };
}
