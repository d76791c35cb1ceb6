import { isDeepStrictEqual } from "node:util";
import { dump } from "js-yaml";
import { InputError } from "../model/error.ts";
import type { Acceptance } from "./config.ts";
import { parseConfig } from "./config-parse.ts";

const isContent = (line: string): boolean => /^\s*[^\s#]/.test(line);

/**
 * Adds entries to `accepted` and removes those that start at the given lines, by splicing the text, so that every
 * other line stays as it is. The result is parsed again, and refused unless it means exactly that.
 */
export function editAccepted(text: string, file: string, added: Acceptance[], removedLines: number[]): string {
  const before = parseConfig(text, file);
  const entries = (before.settings.accepted ?? []).map((entry, index) => ({
    entry,
    line: before.locate(["accepted", index]).line,
  }));
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  if (!lines.some((line) => isContent(line) && !line.startsWith("---"))) lines.push("version: 1");

  const key = sectionLine(lines);
  const indent = /^ */.exec(lines.slice(key + 1).find((line) => isContent(line) && entries.length > 0) ?? "  ")?.[0];
  const written =
    added.length > 0 ? dump(added, { lineWidth: -1, flowLevel: 2, skipInvalid: true }).trimEnd().split("\n") : [];
  const kept = lines.slice(0, endOf(lines, key, /^[^\s#-]|^---/));
  const after = lines.slice(kept.length);
  for (const line of removedLines.toSorted((a, b) => b - a)) removeEntry(kept, line - 1, indent ?? "");
  const edited = [...kept, ...written.map((line) => indent + line), ...after, ""].join(lineEnd);

  const accepted = [...entries.filter(({ line }) => !removedLines.includes(line)).map(({ entry }) => entry), ...added];
  if (!means(edited, file, { ...before.settings, accepted })) {
    throw new InputError(
      `${file} was left as it is: to edit it, "accepted" must be a list with a "- " line for each entry`,
    );
  }
  return edited;
}

/** The index of the `accepted:` line, which is added if there is none. */
function sectionLine(lines: string[]): number {
  const index = lines.findIndex((line) => /^["']?accepted["']? *:/.test(line));
  if (index < 0) return lines.push("", "accepted:") - 1;
  lines[index] = (lines[index] ?? "").replace(/: *(\[ *\]|null|~)/, ":");
  return index;
}

/** The index just past the block that starts at `start`. Comments after its last line belong to what follows. */
function endOf(lines: string[], start: number, nextBlock: RegExp): number {
  let end = start + 1;
  for (let index = end; index < lines.length && !nextBlock.test(lines[index] ?? ""); index++) {
    if (isContent(lines[index] ?? "")) end = index + 1;
  }
  return end;
}

function removeEntry(lines: string[], start: number, indent: string): void {
  lines.splice(start, endOf(lines, start, new RegExp(`^${indent}-`)) - start);
}

function means(text: string, file: string, expected: object): boolean {
  try {
    // Through JSON, so that a field that is undefined counts as absent.
    return isDeepStrictEqual(
      { accepted: [], ...parseConfig(text, file).settings },
      JSON.parse(JSON.stringify(expected)),
    );
  } catch {
    return false;
  }
}
