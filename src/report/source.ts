import { readFileSync, realpathSync } from "node:fs";
import { resolve, sep } from "node:path";
import type { Location } from "../model/location.ts";
import { safeLine } from "./terminal.ts";

/** A line of source, safe to show, and the marks that go under it. */
export interface CodeFrame {
  code: string;
  /** Spaces and carets; empty when the location names no columns. */
  underline: string;
}

export type FrameReader = (location: Location) => CodeFrame | undefined;

/** How much of a long line is kept on each side of the underlined part, and of that part. */
const CONTEXT = 70;

/** Reads code frames from the files in a folder. A file that is gone, or that lies outside it, has none. */
export function frameReader(dir: string): FrameReader {
  const files = new Map<string, string[]>();
  return (location) => {
    const lines = files.get(location.file) ?? readLines(dir, location.file);
    files.set(location.file, lines);
    const line = lines[location.line - 1];
    return line?.trim() ? frameOf(line, location) : undefined;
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

function keepStart(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
