import { type Colors, NO_COLORS, safeLine } from "./terminal.ts";

/** Lines up rows in columns, under a header unless it is empty. Cells are plain text, and are made safe here. */
export function table(header: string[], rows: string[][], colors: Colors = NO_COLORS): string[] {
  const safeRows = (header.length > 0 ? [header, ...rows] : rows).map((row) => row.map(safeLine));
  const widths: number[] = [];
  for (const row of safeRows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  return safeRows.map((row, index) => {
    const line = row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd();
    return index === 0 && header.length > 0 ? colors.dim(line) : line;
  });
}
