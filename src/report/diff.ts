import { resourceName } from "../kube/request.ts";
import type { Changes, DiffReport, PermissionChange } from "../model/change.ts";
import { installsText, tally } from "./details.ts";
import { findingsTable, markdownFindings, shortTable } from "./markdown.ts";
import { markdownText } from "./markup.ts";
import type { FrameReader } from "./source.ts";
import { table } from "./table.ts";
import { count, place, safeLine } from "./terminal.ts";
import { findingBlocks, joinBlocks, type TextOptions } from "./text.ts";

const SECTIONS = [
  ["needs", "What the code needs"],
  ["grants", "What the installs grant"],
] as const;

export function diffText(report: DiffReport, options: TextOptions): string {
  const { colors } = options;
  const { added, removed } = report.findings;
  const headed = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [colors.bold(heading), ...lines] : [];
  const paint = (line: string): string => `  ${line.startsWith("+") ? colors.green(line) : colors.red(line)}`;
  return joinBlocks([
    ...findingBlocks(added, options),
    headed(
      "No longer reported",
      table(
        [],
        removed.map(({ severity, rule, message }) => [severity, rule, message]),
      ).map((line) => `  ${line}`),
    ),
    ...SECTIONS.map(([key, heading]) => headed(heading, table([], changeRows(report[key])).map(paint))),
    caveat(report).map(safeLine),
    [colors.bold(safeLine(diffSummary(report)))],
  ]);
}

export function diffMarkdown(report: DiffReport, frames: FrameReader, verbose: boolean): string {
  const { added, removed } = report.findings;
  const header = ["Change", "Resource", "Verbs", "Where", "For", "Line"];
  const tables = SECTIONS.flatMap(([key, heading]) => {
    const rows = changeRows(report[key]);
    return rows.length > 0 ? [[`### ${heading}`], shortTable(header, rows)] : [];
  });
  return joinBlocks([
    ["## rbacheck"],
    [markdownText(diffSummary(report))],
    caveat(report).map(markdownText),
    ...markdownFindings(added, frames, verbose),
    ...tables,
    removed.length > 0 ? ["### No longer reported", "", ...findingsTable(removed)] : [],
  ]);
}

export function diffSummary({ ref, commit, needs, grants, findings }: DiffReport): string {
  const since = commit.startsWith(ref) ? commit.slice(0, 10) : `${ref} (${commit.slice(0, 10)})`;
  const moved = ({ added, removed }: Changes<unknown>): string =>
    added.length + removed.length === 0 ? "unchanged" : `+${added.length} -${removed.length}`;
  const others = [
    ...(findings.removed.length > 0 ? [`${count(findings.removed.length, "finding")} gone`] : []),
    ...(findings.unchanged > 0 ? [`${count(findings.unchanged, "finding")} as before`] : []),
  ];
  const news = tally({ findings: findings.added, accepted: 0 })
    .toLowerCase()
    .replace(/(error|warning|note)/g, "new $1");
  return `Since ${since}: ${[news, ...others].join(", ")}. Needs ${moved(needs)}, grants ${moved(grants)}.`;
}

function caveat({ unreadable }: DiffReport): string[] {
  return unreadable ? [`That commit could not be checked, so everything counts as new: ${unreadable}`] : [];
}

/** One row for the verbs that changed alike on a resource. */
function changeRows({ added, removed }: Changes<PermissionChange>): string[][] {
  const rows = new Map<string, string[]>();
  for (const [sign, changes] of [
    ["+", added],
    ["-", removed],
  ] as const) {
    for (const change of changes) {
      const subjects = [...new Set(change.installs.map(({ subject }) => subject?.name))].join(", ");
      const holders = `${subjects} in ${installsText(change.installs, false)}`;
      const key = JSON.stringify([sign, resourceName(change), change.scope, holders]);
      const earlier = rows.get(key);
      if (earlier) earlier[2] += `, ${change.verb}`;
      else rows.set(key, [sign, resourceName(change), change.verb, change.scope, holders, place(change.location)]);
    }
  }
  return [...rows.values()];
}
