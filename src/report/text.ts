import { groupBy } from "../model/collections.ts";
import type { CheckReport, Finding, Severity } from "../model/finding.ts";
import { isAtLeast } from "../model/severity.ts";
import { checkedInstalls, checkedSummary } from "./checked.ts";
import { type Detail, detailsOf, tally } from "./details.ts";
import type { FrameReader } from "./source.ts";
import { type Colors, keepStart, place, safeLine } from "./terminal.ts";

export interface TextOptions {
  colors: Colors;
  frames: FrameReader;
  /** Show every finding in full, and cut no list short. */
  verbose?: boolean;
  /** Findings less severe than this are only counted. */
  list?: Severity;
  /** The terminal's width. Without it, no line is wrapped. */
  width?: number;
}

/** So many findings are shown in full. The rest get a line each, so that a long report can still be taken in. */
const IN_FULL = 10;
const EXAMPLE_LENGTH = 160;
const LABEL_WIDTH = "in production ".length;
const PAINT = { error: "red", warning: "yellow", note: "cyan" } as const;

/** The findings, most important first, and then what was checked. */
export function textReport(report: CheckReport, options: TextOptions): string {
  const { colors, verbose = false } = options;
  const checked = checkedInstalls(report.checked, verbose).flatMap(({ path, summary, lines }) => [
    `  ${safeLine(path)}  ${colors.dim(safeLine(summary))}`,
    ...lines.flatMap((line) =>
      wrap(safeLine(line), 6, options).map((part, index) => `    ${index ? "  " : ""}${colors.dim(part)}`),
    ),
  ]);
  const worst = report.findings[0]?.severity;
  const paint = worst === "error" || worst === "warning" ? colors[PAINT[worst]] : colors.green;
  const blocks = [
    ...findingBlocks(report.findings, options),
    [checkedSummary(report), ...checked],
    [colors.bold(paint(tally(report)))],
  ];
  return joinBlocks(blocks);
}

/** Paragraphs with an empty line between them. */
export function joinBlocks(blocks: string[][]): string {
  return `${blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join("\n"))
    .join("\n\n")}\n`;
}

/** A paragraph for each finding that is shown in full, then one that lists or counts the others. */
export function findingBlocks(findings: Finding[], options: TextOptions): string[][] {
  const { colors, verbose, list = "warning" } = options;
  if (verbose) return findings.map((finding) => fullFinding(finding, options));
  const listed = findings.filter(({ severity }) => isAtLeast(severity, list));
  const counted = findings.filter(({ severity }) => !isAtLeast(severity, list));
  const rest = [
    ...listed
      .slice(IN_FULL)
      .map((finding) => `${headline(finding, colors)}  ${colors.dim(safeLine(place(finding.location)))}`),
    ...countsByRule(counted, colors),
  ];
  if (rest.length > 0) rest.push(colors.dim("Add --verbose to see these in full."));
  return [...listed.slice(0, IN_FULL).map((finding) => fullFinding(finding, options)), rest];
}

/** A line for each rule, with its first finding as an example. */
function countsByRule(findings: Finding[], colors: Colors): string[] {
  return [...groupBy(findings, ({ rule }) => rule).values()].map(([first, ...others]) => {
    const more = others.length > 0 ? colors.dim(`  (and ${others.length} more)`) : "";
    return headline({ ...first, message: keepStart(first.message, EXAMPLE_LENGTH) }, colors, false) + more;
  });
}

function headline({ severity, rule, message }: Finding, colors: Colors, bold = true): string {
  const text = safeLine(message);
  return `${colors.bold(colors[PAINT[severity]](severity))}  ${colors.dim(safeLine(rule))}  ${bold ? colors.bold(text) : text}`;
}

function fullFinding(finding: Finding, options: TextOptions): string[] {
  const { colors, verbose = false } = options;
  const details = detailsOf(finding, verbose);
  return [
    headline(finding, colors),
    `  ${colors.dim("┌")} ${colors.cyan(safeLine(place(finding.location)))}`,
    ...frameLines(finding, options).map((line) => `  ${colors.dim("│")}   ${line}`),
    ...details.flatMap((detail, index) => detailRows(detail, index === details.length - 1, options)),
  ];
}

export function frameLines(
  { location, reason = "", severity }: Pick<Finding, "location" | "reason" | "severity">,
  options: TextOptions,
): string[] {
  const paint = options.colors[PAINT[severity]];
  const { code, underline = "", below = [] } = options.frames(location) ?? {};
  const explanation = reason === "" ? [] : wrap(safeLine(reason), 6, options);
  const fits = explanation.length === 1 && 7 + underline.length + reason.length <= (options.width ?? 120);
  const marks =
    underline === "" ? explanation : fits ? [`${underline} ${explanation[0]}`] : [underline, ...explanation];
  return [...(code === undefined ? [] : [code, ...below]), ...marks.map((line) => paint(line))];
}

export function detailRows({ label, text, location }: Detail, last: boolean, options: TextOptions): string[] {
  const { colors } = options;
  const where = location ? safeLine(place(location)) : "";
  return wrap(`${safeLine(text)}${where && `   ${where}`}`, 4 + LABEL_WIDTH, options).map((part, index) => {
    const opens = index === 0 && label !== "";
    const edge = opens ? (last ? "└" : "├") : last ? " " : "│";
    const painted = where && part.endsWith(where) ? part.slice(0, -where.length) + colors.cyan(where) : part;
    return `  ${colors.dim(`${edge} ${(opens ? label : "").padEnd(LABEL_WIDTH)}`)}${painted}`;
  });
}

/** Breaks text at spaces to fit the terminal, after `indent` columns. A word that is too long is kept whole. */
function wrap(text: string, indent: number, { width }: TextOptions): string[] {
  if (width === undefined) return [text];
  const room = Math.max(width - indent, 30);
  return text.match(new RegExp(`\\S.{0,${room - 1}}(?<! )(?= |$)|\\S+`, "g")) ?? [text];
}
