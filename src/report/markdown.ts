import type { CheckReport, Finding } from "../model/finding.ts";
import { checkedInstalls, checkedSummary } from "./checked.ts";
import { detailsOf, tally } from "./details.ts";
import { markdownBlock, markdownTable, markdownText } from "./markup.ts";
import type { FrameReader } from "./source.ts";
import { count, place } from "./terminal.ts";
import { joinBlocks } from "./text.ts";

/** These keep a report within the 65,536 characters of a comment on GitHub. */
const IN_FULL = 20;
const TABLE_ROWS = 100;

export function markdownReport(report: CheckReport, frames: FrameReader, verbose: boolean): string {
  const checked = checkedInstalls(report.checked, verbose).flatMap(({ path, summary, lines }) => [
    `- ${markdownText(`${path}: ${summary}`)}`,
    ...lines.map((line) => `  - ${markdownText(line)}`),
  ]);
  return joinBlocks([
    [`## rbacheck: ${tally(report).toLowerCase()}`],
    ...markdownFindings(report.findings, frames, verbose),
    folded(checkedSummary(report), checked),
  ]);
}

/** A section for each of the gravest findings, and a folded table of the others. */
export function markdownFindings(findings: Finding[], frames: FrameReader, verbose: boolean): string[][] {
  const grave = findings.filter(({ severity }) => severity !== "note").length;
  const shown = verbose ? findings.length : Math.min(grave, IN_FULL);
  const others = findings.slice(shown);
  return [
    ...findings.slice(0, shown).flatMap((finding) => section(finding, frames, verbose)),
    others.length > 0 ? folded(count(others.length, "other finding"), findingsTable(others)) : [],
  ];
}

export function findingsTable(findings: Finding[]): string[] {
  const rows = findings.map(({ severity, rule, message, location }) => [severity, rule, message, place(location)]);
  return shortTable(["Severity", "Rule", "Finding", "Where"], rows);
}

export function shortTable(header: string[], rows: string[][]): string[] {
  const rest = rows.length > TABLE_ROWS ? ["", `And ${rows.length - TABLE_ROWS} more: see \`--format json\`.`] : [];
  return [...markdownTable(header, rows.slice(0, TABLE_ROWS)), ...rest];
}

/** The summary must be our own words: it is not escaped. */
function folded(summary: string, lines: string[]): string[] {
  return [`<details><summary>${summary}</summary>`, "", ...lines, "", "</details>"];
}

function section(finding: Finding, frames: FrameReader, verbose: boolean): string[][] {
  const { severity, rule, message, location, reason } = finding;
  const frame = frames(location);
  const details = detailsOf(finding, verbose).map(({ label, text, location }) => {
    const line = markdownText(location ? `${text} (${place(location)})` : text);
    return label ? `- **${label}:** ${line}` : `  <br>${line}`;
  });
  return [
    [`### ${severity}: ${markdownText(message)}`],
    [markdownText(`${place(location)} (${rule})${reason ? `: ${reason}` : ""}`)],
    frame ? markdownBlock([frame.code, frame.underline, ...(frame.below ?? [])].filter(Boolean)) : [],
    details,
  ];
}
