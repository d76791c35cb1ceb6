// What an edit has to know of a Go template: which text is YAML, and which blocks a place lies in.
import { memoize } from "../../model/collections.ts";
import { type Action, actionsIn, type Block, blocksOf, isSilent } from "../../model/template.ts";
import type { SourceText, Span } from "./splice.ts";

const actionsOf = memoize(({ text }: SourceText): Action[] => actionsIn(text));
const allBlocksOf = memoize((source: SourceText): Block[] => blocksOf(actionsOf(source)));

/** The text at the same offsets, with a word for each action that writes a value and spaces for the others. */
export const masked = memoize((source: SourceText): string => {
  let result = "";
  for (const action of actionsOf(source)) {
    const isValue = !isSilent(action) && !/\bnindent\b/.test(action.code) && !isFirstOnLine(source, action);
    result += source.text.slice(result.length, action.start);
    result += source.slice(action).replace(isValue ? /./gs : /[^\r\n]/g, isValue ? "x" : " ");
  }
  return result + source.text.slice(result.length);
});

function isFirstOnLine(source: SourceText, { start }: Action): boolean {
  return /^\s*(\{\{.*\}\}\s*)?$/.test(source.lead(start));
}

/** The blocks around an offset, outermost first. */
export function blocksAround(source: SourceText, offset: number): Block[] {
  return allBlocksOf(source).filter(({ open, close }) => open.start < offset && offset < close.end);
}

/** The end of a span, moved past the end of each block that opens inside it. */
export function balancedEnd(source: SourceText, { start, end }: Span): number {
  return allBlocksOf(source).reduce(
    (last, { open, close }) => (start <= open.start && open.start < last ? Math.max(last, close.end) : last),
    end,
  );
}

export function actionsWithin(source: SourceText, { start, end }: Span): Action[] {
  return actionsOf(source).filter((action) => action.start < end && start < action.end);
}

/** Rewrites an expression of the chart's root for a place where `range` or `with` has moved the dot. */
export function rooted(expression: string, source: SourceText, offset: number): string {
  const isMoved = blocksAround(source, offset).some(({ open }) => ["range", "with"].includes(open.keyword));
  return isMoved ? expression.replace(/(?<![\w$)])\.(Values|Release)\b/g, "$$.$1") : expression;
}

/** Puts lines under a condition, for a place in a template. With no condition they stay as they are. */
export function guarded(lines: string[], condition: string | undefined, source: SourceText, offset: number): string[] {
  if (condition === undefined) return lines;
  const indentsActions = /^ +\{\{-? if /m.test(source.text) && !/^\{\{-? if .*\n\s*- apiGroups/m.test(source.text);
  const indent = indentsActions ? (/^ */.exec(lines[0] ?? "")?.[0] ?? "") : "";
  return [`${indent}{{- if ${rooted(condition, source, offset)} }}`, ...lines, `${indent}{{- end }}`];
}
