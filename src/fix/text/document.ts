// One object of a YAML stream, as text.
import type { Location } from "../../model/location.ts";
import { blockEnd } from "./outline.ts";
import type { SourceText, Span } from "./splice.ts";
import { balancedEnd, blocksAround, masked } from "./template.ts";

/**
 * An object from its `metadata:` line to the place where another could follow it: under the same template
 * conditions, but outside any loop, which would write the newcomer more than once. Undefined for an object that
 * is not a document by itself.
 */
export function documentAround(source: SourceText, metadata: Location): Span | undefined {
  const text = masked(source);
  const { start } = source.span(metadata);
  if (!text.startsWith("metadata:", start)) return undefined;
  const blocks = blocksAround(source, start);
  const innermost = blocks.at(-1);
  const limit = innermost
    ? (innermost.branches.find((branch) => branch.start > start) ?? innermost.close).start
    : text.length;
  let end = start;
  for (const line of source.linesFrom(start)) {
    if (line.start >= limit || line.end > limit || /^(---|\.\.\.)/.test(source.slice(line))) break;
    // A block that opens after the last field is the next object's.
    const isOpening = /^\s*\{\{-?\s*(if|range|with|end|\/\*|\$\w+ :?=)/.test(source.slice(line));
    if (!isOpening && /^\s*[^\s#]/.test(source.slice(line))) end = line.end;
  }
  const loop = blocks.find(({ open }) => open.keyword === "range");
  return { start, end: loop ? loop.close.end : balancedEnd(source, { start, end }) };
}

/** The lines of an object's labels, for a new object to carry too. */
export function labelsIn(source: SourceText, document: Span): string[] {
  const metadata = source.slice({ start: document.start, end: blockEnd(source, document.start) });
  const key = /^ {2}labels:/m.exec(metadata);
  if (!key) return [];
  const start = document.start + key.index;
  if (blocksAround(source, start).length !== blocksAround(source, document.start).length) return [];
  // A helper's labels are written by an action, which may stand at any indentation.
  const [first = "", ...rest] = source.slice({ start, end: document.end }).split(/\r?\n/);
  const count = rest.findIndex((line) => !/^ {3}|^\s*\{\{-?\s*(include|template|toYaml)\b/.test(line));
  const lines = [first, ...rest.slice(0, Math.max(count, 0))];
  const end = start + lines.join("\n").length;
  return balancedEnd(source, { start, end }) <= source.lineEnd(end + lines.length - 1) ? lines : [];
}
