import { basename, relative, resolve, sep } from "node:path";
import type { DiffReport } from "../model/change.ts";
import type { CheckReport, Severity } from "../model/finding.ts";
import type { Matrix } from "../model/matrix.ts";
import { checkedSummary } from "./checked.ts";
import { tally } from "./details.ts";
import { diffMarkdown, diffSummary, diffText } from "./diff.ts";
import { githubAnnotations } from "./github.ts";
import { htmlReport } from "./html/page.ts";
import { markdownReport } from "./markdown.ts";
import { sarifReport } from "./sarif.ts";
import { frameReader } from "./source.ts";
import { type Colors, formatJson, NO_COLORS, safeLine } from "./terminal.ts";
import { joinBlocks, textReport } from "./text.ts";

export type DiffFormat = "text" | "json" | "sarif" | "github" | "markdown";
export type CheckFormat = DiffFormat | "html";

export interface Layout {
  /** The checked folder, from which code frames are read. */
  dir: string;
  verbose?: boolean;
  /** In text, findings less severe than this are only counted. */
  list?: Severity;
  colors?: Colors;
  width?: number;
}

export function formatCheck(
  format: CheckFormat,
  { report, matrices }: { report: CheckReport; matrices(): Matrix[] },
  { dir, verbose = false, colors = NO_COLORS, ...text }: Layout,
): string {
  const frames = frameReader(dir);
  switch (format) {
    case "text":
      return textReport(report, { ...text, verbose, colors, frames });
    case "json":
      return formatJson(report);
    case "sarif":
      return sarifReport(report.findings, baseOf(dir));
    case "github":
      return joinBlocks([
        githubAnnotations(report.findings, baseOf(dir), verbose),
        [checkedSummary(report), tally(report)],
      ]);
    case "markdown":
      return markdownReport(report, frames, verbose);
    case "html":
      return htmlReport(report, matrices(), frames, basename(resolve(dir)));
  }
}

export function formatDiff(
  format: DiffFormat,
  report: DiffReport,
  { dir, verbose = false, colors = NO_COLORS, ...text }: Layout,
): string {
  const frames = frameReader(dir);
  switch (format) {
    case "text":
      return diffText(report, { ...text, verbose, colors, frames });
    case "json":
      return formatJson(report);
    case "sarif":
      return sarifReport(report.findings.added, baseOf(dir));
    case "github":
      return joinBlocks([
        githubAnnotations(report.findings.added, baseOf(dir), verbose),
        [safeLine(diffSummary(report))],
      ]);
    case "markdown":
      return diffMarkdown(report, frames, verbose);
  }
}

/** CI runs at the root of the checkout and wants paths from there. A folder elsewhere keeps its own paths. */
function baseOf(dir: string): string {
  const steps = relative(".", dir).split(sep);
  return steps[0] === ".." ? "" : steps.join("/");
}
