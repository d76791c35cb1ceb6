import type { Call, Node } from "../syntax/ast.ts";
import type { Func } from "../types/symbols.ts";
import { nameOf, type Type, typeKey, UNKNOWN_TYPE } from "../types/type.ts";
import type { Frame } from "./frame.ts";

/** The flags and variables that shaped a value, and whether one of them could not be worked out. */
export interface Taint {
  settings: readonly string[];
  unsure: boolean;
}

export const UNTAINTED: Taint = { settings: [], unsure: false };

interface Common {
  type: Type;
  taint: Taint;
}

export type Primitive = string | number | boolean | null;

export interface Constant extends Common {
  kind: "constant";
  value: Primitive;
}
/** A string of which only some pieces are known. */
export interface Text extends Common {
  kind: "text";
  parts: (string | Value)[];
}
/** A struct or a channel, known by where it is made. A pointer to it is the same value. */
export interface Instance extends Common {
  kind: "instance";
  node: Node;
  frame: Frame | undefined;
  /** The zero value of a foreign type, which may as well be a nil interface or an empty string. */
  zero: boolean;
}
export interface Entry {
  keys: Value[];
  values(): Value[];
  /** It is assigned only in some runs. */
  optional?: boolean;
}
/** A slice or a map. */
export interface Collection extends Common {
  kind: "collection";
  node: Node | undefined;
  frame: Frame | undefined;
  entries: Entry[];
  /** `entries` are all that it holds, in order. */
  exact: boolean;
}
export interface FuncValue extends Common {
  kind: "func";
  func: Func;
  /** What a closure captured. */
  outer: Frame | undefined;
}
/** A function, variable or constant of a package that is not read. */
export interface Foreign extends Common {
  kind: "foreign";
  path: string;
  name: string;
}
/** A field or method of a value, where the source does not say what it holds. An element has the name "[]". */
export interface MemberOf extends Common {
  kind: "member";
  of: Value;
  name: string;
}
/** What a call to foreign code gave. Library models read such terms to tell where a value came from. */
export interface Result extends Common {
  kind: "result";
  callee: Foreign | MemberOf;
  call: Call;
  frame: Frame;
  index: number;
}
export interface Unknown extends Common {
  kind: "unknown";
}

/** An expression evaluates to a list of these: any one of them may be its value. */
export type Value = Constant | Text | Instance | Collection | FuncValue | Foreign | MemberOf | Result | Unknown;

export function constant(value: Primitive, taint = UNTAINTED): Constant {
  return { kind: "constant", type: UNKNOWN_TYPE, taint, value };
}

export function unknown(type = UNKNOWN_TYPE, taint = UNTAINTED): Unknown {
  return { kind: "unknown", type, taint };
}

/** A setting whose value is not known. */
export function unknownSetting(name: string): Unknown {
  return unknown(UNKNOWN_TYPE, { settings: [name], unsure: true });
}

export function memberOf(of: Value, name: string): MemberOf {
  return { kind: "member", type: UNKNOWN_TYPE, taint: of.kind === "instance" ? UNTAINTED : of.taint, of, name };
}

export function listOf(items: Value[][], taint = UNTAINTED): Collection {
  const entries = items.map((item) => ({ keys: [], values: () => item }));
  return { kind: "collection", type: UNKNOWN_TYPE, taint, node: undefined, frame: undefined, entries, exact: true };
}

/** A finding names no more settings than this. */
const MOST_SETTINGS = 4;

export function joinTaints(a: Taint, b: Taint): Taint {
  if (a === b || b.settings.length === 0) return a;
  if (a.settings.length === 0) return b;
  // What is not known goes first, so that it is among those kept.
  const first = b.unsure && !a.unsure ? b : a;
  const second = first === a ? b : a;
  const more =
    first.settings.length < MOST_SETTINGS ? second.settings.filter((one) => !first.settings.includes(one)) : [];
  return more.length === 0
    ? first
    : { settings: [...first.settings, ...more].slice(0, MOST_SETTINGS), unsure: first.unsure };
}

export function taintOf(values: readonly Value[]): Taint {
  return values.reduce((taint, value) => joinTaints(taint, value.taint), UNTAINTED);
}

/** Marks values as chosen by settings. What is not known anyway stays plain run-time data. */
export function tainted(values: Value[], taint: Taint): Value[] {
  if (taint.settings.length === 0) return values;
  return values.map((value) => {
    const isPlainData = isOpaque(value) && value.kind !== "result" && value.kind !== "foreign" && !value.taint.unsure;
    const joined = isPlainData ? value.taint : joinTaints(value.taint, taint);
    return joined === value.taint ? value : { ...value, taint: joined };
  });
}

/** Whether the source says nothing of what is inside this value. */
export function isOpaque(value: Value): value is Foreign | MemberOf | Result | Unknown {
  return value.kind === "unknown" || value.kind === "member" || value.kind === "result" || value.kind === "foreign";
}

export function isNil(value: Value): boolean {
  return value.kind === "constant" && value.value === null;
}

/** Gives a declared type to the values that have none yet. */
export function typed(values: Value[], type: Type): Value[] {
  if (type.kind === "unknown" || type.kind === "basic") return values;
  const lacksType = (value: Value): boolean => value.type.kind === "unknown" && value.kind !== "constant";
  return values.some(lacksType) ? values.map((value) => (lacksType(value) ? { ...value, type } : value)) : values;
}

/** More alternatives than this say nothing useful. Half-known strings are worth even less. */
const MOST_VALUES = 200;
const MOST_TEXTS = 8;

export function distinct(values: Value[]): Value[] {
  if (values.length < 2) return values;
  const found = new Map<unknown, Value>();
  let texts = 0;
  for (const one of values) {
    const value = found.size >= MOST_VALUES || (one.kind === "text" && ++texts > MOST_TEXTS) ? unknown() : one;
    const key = keyOf(value);
    const earlier = found.get(key);
    const taint = earlier && joinTaints(earlier.taint, value.taint);
    found.set(key, !earlier ? value : !taint || taint === earlier.taint ? earlier : { ...earlier, taint });
    if (found.size > MOST_VALUES) break;
  }
  return [...found.values()];
}

/** Equal for copies of one value that differ only in their taint. */
function keyOf(value: Value): unknown {
  switch (value.kind) {
    case "constant":
      return typeof value.value === "string" ? `"${value.value}` : String(value.value);
    case "unknown":
      return `? ${value.taint.unsure} ${typeKey(value.type)}`;
    case "foreign":
      return `${value.path}.${value.name}`;
    case "instance":
      return value.frame
        ? `${value.frame.id} ${value.node.start} ${value.zero} ${nameOf(value.type)?.name}`
        : value.node;
    case "collection":
      return value.entries;
    case "text":
      return value.parts;
    case "func":
      return value.outer ? `${value.outer.id} ${value.func.node.start} func` : value.func;
    case "result":
      return within(value.callee, `${value.frame.id} ${value.call.end} ${value.index}`, value);
    case "member":
      return within(value.of, value.name, value);
  }
}

function within(outer: Value, part: string, value: Value): unknown {
  const key = keyOf(outer);
  return typeof key === "string" ? `${key} ${part} ${nameOf(value.type)?.name}` : value;
}

/** The strings among these values, or nothing unless all are strings. */
export function stringsOf(values: readonly Value[]): string[] | undefined {
  const strings = values.flatMap((value) =>
    value.kind === "constant" && typeof value.value === "string" ? value.value : [],
  );
  return strings.length > 0 && strings.length === values.length ? strings : undefined;
}

export function onlyString(values: readonly Value[]): string | undefined {
  return values.length === 1 ? stringsOf(values)?.[0] : undefined;
}

/** Whether a value is run-time data, of which nothing can be said. */
export function isData(value: Value): boolean {
  return !value.taint.unsure && (value.kind === "unknown" || (value.kind === "member" && isData(value.of)));
}

/** Whether more alternatives can add nothing to these: a string, number or boolean that may already be anything. */
export function isSaturated(values: Value[], type: Type): boolean {
  if (type.kind !== "basic" || type.name === "any" || type.name === "error") return false;
  const has = (truth: boolean): boolean =>
    values.some((value) => value.kind === "constant" && value.value === truth && !value.taint.unsure);
  return values.some(isData) || (has(true) && has(false));
}
