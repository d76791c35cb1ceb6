import { groupBy } from "../model/collections.ts";
import type { FixReport, Unfixed } from "../model/fix.ts";
import { type Colors, count, place, safeLine } from "./terminal.ts";
import { joinBlocks } from "./text.ts";

/** What was done in each file, what was left and why, and a closing line. */
export function fixText(report: FixReport, colors: Colors): string {
  const edits = [...groupBy(report.steps, ({ file }) => file)].map(([file, steps]) => [
    colors.bold(safeLine(file)),
    ...steps.map(({ description }) => `  ${safeLine(description)}`),
  ]);
  return joinBlocks([...edits, ...report.left.map((left) => leftLines(left, colors)), [colors.bold(summary(report))]]);
}

/** Without colours it is exactly the patch, so that it can be applied. */
export function fixPatch({ files }: FixReport, colors: Colors, isTerminal: boolean): string {
  const patch = files.map((file) => file.patch).join("");
  if (!isTerminal) return patch;
  const paints: Record<string, (text: string) => string> = { "+": colors.green, "-": colors.red, "@": colors.cyan };
  return patch
    .split(/\r?\n/)
    .map((line) => (paints[line.charAt(0)] ?? String)(safeLine(line)))
    .join("\n");
}

function leftLines({ finding, reason }: Unfixed, colors: Colors): string[] {
  const { severity, rule, message, location, installs, remedy } = finding;
  const paths = [...new Set(installs.map(({ path }) => path))].join(", ");
  const rows = { at: place(location), in: paths, why: reason, "by hand": remedy.replace(" (rbacheck fix)", "") };
  return [
    `${(severity === "error" ? colors.red : colors.yellow)(`not fixed: ${severity}`)}  ${colors.dim(rule)}  ${safeLine(message)}`,
    ...Object.entries(rows).flatMap(([label, text]) =>
      text ? `  ${colors.dim(label.padEnd(8))}${safeLine(text)}` : [],
    ),
  ];
}

function summary({ written, files, fixed, left }: FixReport): string {
  if (files.length === 0)
    return left.length === 0 ? "Nothing to fix." : `No file was changed: ${count(left.length, "finding")} left.`;
  const done = `${written ? "Fixed" : "Would fix"} ${count(fixed.length, "finding")} in ${count(files.length, "file")}`;
  return `${done}${left.length > 0 ? `; ${left.length} left` : ""}.${written ? "" : " Nothing was written."}`;
}
