import { safeLine } from "./terminal.ts";

/** Untrusted text as Markdown that shows just that text, in a paragraph, a list or a table's cell. */
export function markdownText(text: string): string {
  return (
    safeLine(text)
      .trim()
      .replace(/[\\`*_[\]<>&|~#$]|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)]/gi, "\\$&")
      // In a comment on a pull request, @name would notify someone. An invisible joiner prevents it.
      .replaceAll("@", "@&#8288;")
  );
}

/** A fenced block, with a fence longer than any that its lines hold. */
export function markdownBlock(lines: string[]): string[] {
  const longest = (lines.join("\n").match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return [fence, ...lines.map(safeLine), fence];
}

/** Cells are plain text, and are escaped here. */
export function markdownTable(header: string[], rows: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.map(markdownText).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)];
}

/** Untrusted text for an HTML element or a quoted attribute. */
export function htmlText(text: string): string {
  return safeLine(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
