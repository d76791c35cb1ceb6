import { readFileSync, realpathSync } from "node:fs";
import { resolve, sep } from "node:path";
import type { Location } from "../model/location.ts";
import { keepStart, safeLine } from "./terminal.ts";

/** A line of source, safe to show, and the marks that go under it. */
export interface CodeFrame {
  code: string;
  /** Spaces and carets; empty when the location names no columns. */
  underline: string;
  /** The other lines of an RBAC rule. */
  below?: string[];
}

export type FrameReader = (location: Location) => CodeFrame | undefined;

/** How much of a long line is kept on each side of the underlined part, and of that part. */
const CONTEXT = 70;
const RULE_START = /^( *)- +(apiGroups|resources|resourceNames|nonResourceURLs|verbs):/;
const RULE_LINES = 12;

/** Reads code frames from the files in a folder. A file that is gone, or that lies outside it, has none. */
export function frameReader(dir: string): FrameReader {
  const files = new Map<string, string[]>();
  return (location) => {
    const lines = files.getOrInsertComputed(location.file, () => readLines(dir, location.file));
    const line = lines[location.line - 1];
    if (!line?.trim()) return undefined;
    return { ...frameOf(line, location), below: location.column ? [] : restOfRule(lines, location) };
  };
}

function readLines(dir: string, file: string): string[] {
  try {
    const path = realpathSync(resolve(dir, file));
    if (!path.startsWith(realpathSync(dir) + sep)) return [];
    return new TextDecoder().decode(readFileSync(path)).split(/\r?\n/);
  } catch {
    return [];
  }
}

function frameOf(line: string, { column, endColumn }: Location): CodeFrame {
  if (column === undefined) return { code: safeLine(keepStart(line.trim(), 2 * CONTEXT)), underline: "" };
  const end = Math.max(endColumn ?? 0, column + 1) - 1;
  const lead = line.slice(0, column - 1).trimStart();
  const before = safeLine(lead.length > CONTEXT ? `…${lead.slice(-CONTEXT)}` : lead);
  const marked = safeLine(keepStart(line.slice(column - 1, end), CONTEXT));
  const after = safeLine(keepStart(line.slice(end).trimEnd(), CONTEXT));
  return { code: before + marked + after, underline: " ".repeat(before.length) + "^".repeat(marked.length) };
}

/** The first line of a rule says next to nothing, so the rest of it is shown too. */
function restOfRule(lines: string[], { line }: Location): string[] {
  const indent = RULE_START.exec(lines[line - 1] ?? "")?.[1]?.length;
  if (indent === undefined) return [];
  const following = lines.slice(line, line + RULE_LINES + 1);
  const end = following.findIndex((next) => next.search(/\S/) <= indent);
  const rest = end < 0 ? following : following.slice(0, end);
  return rest.map((next, index) => (index < RULE_LINES ? safeLine(keepStart(next.slice(indent), CONTEXT)) : "  …"));
}
