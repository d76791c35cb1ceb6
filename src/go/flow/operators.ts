import { UNKNOWN_TYPE } from "../types/type.ts";
import type { Flow } from "./flow.ts";
import {
  constant,
  isData,
  isOpaque,
  joinTaints,
  type Primitive,
  type Taint,
  taintOf,
  UNTAINTED,
  unknown,
  type Value,
} from "./value.ts";
import { MAYBE, NO, SOMETIMES, UNSURE, type Verdict, verdict, YES } from "./verdict.ts";

/** More combinations of operands than this are not worked out. */
const MOST_COMBINATIONS = 24;
/** A string that is put together may hold a manifest, but must not grow without end. */
const LONGEST_TEXT = 200_000;
const MOST_PARTS = 200;

/** Every way to take one value from each list, or nothing if there are too many. */
export function combinations(lists: Value[][]): Value[][] | undefined {
  if (lists.reduce((count, list) => count * list.length, 1) > MOST_COMBINATIONS) return undefined;
  return lists.reduce<Value[][]>((heads, list) => heads.flatMap((head) => list.map((value) => [...head, value])), [[]]);
}

/** Unknown, and unsure if it comes from settings alone and one of them is not known. */
export function unknownFrom(operands: Value[]): Value {
  const taint = taintOf(operands);
  const hasData = operands.some((value) => isOpaque(value) && value.kind !== "foreign" && !value.taint.unsure);
  return unknown(UNKNOWN_TYPE, taint.settings.length > 0 && !hasData ? { ...taint, unsure: true } : UNTAINTED);
}

export function concatenate(pieces: (string | Value)[]): Value {
  const taint = taintOf(pieces.filter((piece) => typeof piece !== "string"));
  const parts = pieces.flatMap((piece): (string | Value)[] => {
    if (typeof piece === "string") return [piece];
    return piece.kind === "constant" ? [String(piece.value ?? "")] : piece.kind === "text" ? piece.parts : [piece];
  });
  const length = parts.reduce((sum, part) => sum + (typeof part === "string" ? part.length : 1), 0);
  if (length > LONGEST_TEXT || parts.length > MOST_PARTS) return unknown();
  if (parts.every((part) => typeof part === "string")) return constant(parts.join(""), taint);
  return { kind: "text", type: UNKNOWN_TYPE, taint, parts };
}

export function arithmetic(op: string, left: Value[], right: Value[]): Value[] {
  const pairs = combinations([left, right]) ?? [];
  if (pairs.length === 0) return [unknown()];
  return pairs.map((pair) => {
    const [a, b] = pair.map((value) => (value.kind === "constant" ? value.value : undefined));
    const isText = typeof a === "string" || typeof b === "string" || pair.some(({ kind }) => kind === "text");
    if (op === "+" && isText) return concatenate(pair);
    const result = typeof a === "number" && typeof b === "number" ? calculated(op, a, b) : undefined;
    return result === undefined ? unknownFrom(pair) : constant(result, taintOf(pair));
  });
}

function calculated(op: string, a: number, b: number): number | undefined {
  // JavaScript works on 32 bits.
  const fits = (operand: number): boolean => Number.isInteger(operand) && operand >= 0 && operand < 2 ** 31;
  const bitwise = fits(a) && fits(b) && { "&": a & b, "|": a | b, "&^": a & ~b, "<<": b < 31 ? a * 2 ** b : undefined };
  const results: Record<string, number | undefined> = { "+": a + b, "-": a - b, "*": a * b, ...bitwise };
  return results[op];
}

/** Whether a comparison holds between one value of each side. */
export function compare(flow: Flow, op: string, left: Value[], right: Value[]): Verdict {
  const outcomes = new Set<boolean | "data" | "setting">();
  let taint = UNTAINTED;
  for (const a of left)
    for (const b of right) {
      const known = comparePair(flow, op, a, b);
      const sides = known === undefined ? hiddenTaints(flow, a, b) : [a.taint, b.taint];
      if (sides.includes(undefined)) return isData(a) ? withData(taintOf(left)) : SOMETIMES;
      for (const side of sides) taint = joinTaints(taint, side ?? UNTAINTED);
      outcomes.add(known ?? (sides.some((side) => side?.settings.length) ? "setting" : "data"));
    }
  if (outcomes.size === 0 || outcomes.has("data")) return SOMETIMES;
  if (outcomes.size === 1 && !outcomes.has("setting")) return verdict(outcomes.has(true) ? YES : NO, taint.settings);
  return verdict(taint.unsure || outcomes.has("setting") ? UNSURE : MAYBE, taint.settings);
}

/** Data can be anything. But where a setting that is not known is among the alternatives, the data may be that too. */
export function withData({ settings, unsure }: Taint): Verdict {
  return unsure ? verdict(UNSURE, settings) : SOMETIMES;
}

function hiddenTaints(flow: Flow, a: Value, b: Value): (Taint | undefined)[] {
  const [left, right] = [hiddenTaint(flow, a, 0), hiddenTaint(flow, b, 0)];
  const setting =
    left?.settings.length === 0 && b.kind === "constant" && b.value !== null && flow.models.settingBehind(a);
  return [setting ? { settings: [setting], unsure: true } : left, right];
}

/** The settings that a value is computed from, or nothing if run-time data goes into it. */
function hiddenTaint(flow: Flow, value: Value, depth: number): Taint | undefined {
  if (value.taint.unsure || !isOpaque(value) || value.kind === "foreign")
    return value.kind === "text" && !value.taint.unsure ? undefined : value.taint;
  if (value.kind === "unknown" || depth > 3) return undefined;
  if (value.kind === "member") return value.of.kind === "instance" ? undefined : hiddenTaint(flow, value.of, depth + 1);
  let taint = hiddenTaint(flow, value.callee, depth + 1);
  for (const arg of value.call.args)
    for (const operand of taint ? flow.values(arg, value.frame) : []) {
      const inner = operand.kind === "instance" ? undefined : hiddenTaint(flow, operand, depth + 1);
      taint = taint && inner && joinTaints(taint, inner);
    }
  return taint;
}

function comparePair(flow: Flow, op: string, a: Value, b: Value): boolean | undefined {
  if (op === "==" || op === "!=") {
    const same = equals(flow, a, b) ?? equals(flow, b, a);
    return same === undefined ? undefined : same === (op === "==");
  }
  if (a.kind !== "constant" || b.kind !== "constant" || typeof a.value !== "number" || typeof b.value !== "number")
    return undefined;
  return { "<": a.value < b.value, "<=": a.value <= b.value, ">": a.value > b.value, ">=": a.value >= b.value }[op];
}

function equals({ models }: Flow, a: Value, b: Value): boolean | undefined {
  if (a.kind === "foreign" && b.kind === "foreign" && a.path === b.path) return a.name === b.name || undefined;
  if (b.kind !== "constant") return undefined;
  if (a.kind === "constant") return a.value === b.value;
  if (a.kind === "instance" && a.zero) return isZero(b.value);
  if (a.kind === "text")
    return b.value === "" && a.parts.some((part) => part !== "" && typeof part === "string") ? false : undefined;
  if (b.value !== null) return undefined;
  // A constructor's result is not nil, or its error would have ended the run.
  if (a.kind === "result") {
    const { name } = a.callee;
    return a.index === 0 && (/^(New|Errorf$)/.test(name) || models.neverNil.test(name)) ? false : undefined;
  }
  return isOpaque(a) ? undefined : false;
}

function isZero(value: Primitive): boolean {
  return !value;
}
