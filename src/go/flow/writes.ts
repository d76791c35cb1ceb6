import { boundSetting } from "../settings/flags.ts";
import type { Call, Expr, Node } from "../syntax/ast.ts";
import { type Guard, guardsAt } from "../types/guard.ts";
import { lastName, type Site, type Source, spans, type Write } from "../types/symbols.ts";
import { type Type, typeKey } from "../types/type.ts";
import { writerRuns } from "./aliases.ts";
import { enteredBy, resultsOf } from "./calls.ts";
import { containsKey, elementsOf, keysOf } from "./collections.ts";
import { hasType, judgeGuards, valuesOfVerdict } from "./conditions.ts";
import { decodesConfiguration } from "./decoding.ts";
import { asType } from "./expressions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { concreteTypes, unknownOf } from "./generics.ts";
import { argumentValues } from "./parameters.ts";
import {
  constant,
  isSaturated,
  joinTaints,
  tainted,
  taintOf,
  UNTAINTED,
  unknown,
  unknownSetting,
  type Value,
} from "./value.ts";
import { and, MAYBE, NO, taintFrom, UNSURE, USUAL, type Verdict } from "./verdict.ts";

/** How many functions a pointer is followed through. */
const DEEPEST_POINTER = 4;

export interface Stored {
  values: Value[];
  /** Whether what was there before is gone. */
  replaces: boolean;
}

/** What a write puts into a place of the given type. */
export function stored(flow: Flow, { source, target }: Write, type: Type, frame: Frame): Stored {
  if (source.kind !== "address")
    return { values: sourceValues(flow, source, target, type, frame), replaces: target.kind !== "Unary" };
  const setting = boundSetting(flow, source.holder, source.pointer, frame);
  // A flag whose default is what the place holds has no value of its own, while that is being worked out.
  if (setting) return { values: setting, replaces: setting.length > 0 };
  const values =
    source.holder.kind === "Call" ? writtenThrough(flow, source.holder, source.pointer, type, frame, 0) : [];
  return { values, replaces: values.length > 0 && values.every(({ taint }) => taint.settings.length > 0) };
}

function sourceValues(
  flow: Flow,
  source: Exclude<Source, { kind: "address" }>,
  target: Node,
  type: Type,
  frame: Frame,
): Value[] {
  switch (source.kind) {
    case "expr":
      return source.index === 0 ? flow.values(source.expr, frame) : laterResult(flow, source.expr, source.index, frame);
    case "element":
      return elementsOf(flow, flow.values(source.collection, frame));
    case "key":
      return keysOf(flow, flow.values(source.collection, frame));
    case "zero":
      return flow.remember(frame.memo, target, () => zeroOf(flow, type, target, frame));
    case "argument":
      return argumentValues(flow, source.index, type, frame);
    case "narrowed": {
      const values = flow.values(source.subject, frame);
      const types = source.types.map((written) => flow.checker.types.resolve(written, frame.func));
      return types.length === 0 ? values : types.flatMap((one) => asType(flow, values, one, frame));
    }
    default:
      return [unknown(type)];
  }
}

/** A second result: of a call, or the `ok` of a map lookup or a type assertion. */
function laterResult(flow: Flow, expr: Expr, index: number, frame: Frame): Value[] {
  if (expr.kind === "Call") return resultsOf(flow, expr, frame, index);
  if (expr.kind === "Index")
    return valuesOfVerdict(containsKey(flow, flow.values(expr.base, frame), flow.values(expr.indices[0], frame)));
  return expr.kind === "TypeAssert" && expr.type
    ? valuesOfVerdict(hasType(flow, expr.base, expr.type, frame))
    : [unknown()];
}

export function zeroOf(flow: Flow, written: Type, node: Node, frame: Frame | undefined): Value[] {
  return (frame ? concreteTypes(flow, written, frame) : [written]).map((type) => {
    const shape = flow.checker.types.underlying(type);
    if (type.kind === "pointer") return constant(null);
    if (type.kind === "param" || shape.kind === "unknown") return unknown(type);
    if (shape.kind === "struct" || shape.kind === "foreign")
      return { kind: "instance", type, taint: UNTAINTED, node, frame, zero: shape.kind === "foreign" };
    if (shape.kind !== "basic" || shape.name === "error" || shape.name === "any") return constant(null);
    return constant(shape.name === "string" ? "" : shape.name === "bool" ? false : 0);
  });
}

/** What a call may store through a pointer that it is passed. A struct stays the same struct. */
function writtenThrough(flow: Flow, call: Call, pointer: Expr, type: Type, frame: Frame, depth: number): Value[] {
  const { kind } = flow.checker.types.underlying(type);
  if (type.kind !== "pointer" && (kind === "struct" || kind === "foreign" || kind === "unknown")) return [];
  const { frames, terms } = enteredBy(flow, call, frame);
  if (frames.length === 0 && decodesConfiguration({ func: frame.func, node: call }))
    return [unknownSetting("a configuration file")];
  if (frames.length === 0 || depth === DEEPEST_POINTER)
    return terms.length > 0 || frames.length > 0 ? unknownOf(flow, type, frame) : [];
  return frames.flatMap((callee) => {
    const name = callee.func.signature?.params[call.args.indexOf(pointer)]?.name?.name;
    const body = flow.checker.bodyOf(callee.func);
    const direct = body.writes.filter(({ target }) => target.kind === "Unary" && lastName(target) === name);
    const passedOn = body.calls.flatMap((inner) =>
      inner.args
        .filter((arg) => arg.kind === "Ident" && arg.name === name)
        .flatMap(
          (arg) => boundSetting(flow, inner, arg, callee) ?? writtenThrough(flow, inner, arg, type, callee, depth + 1),
        ),
    );
    const values = [...direct.flatMap((write) => stored(flow, write, type, callee).values), ...passedOn];
    return values.length > 0 || body.calls.length === 0 ? values : [unknown(type)];
  });
}

export interface PlacedWrite {
  write: Write;
  frame: Frame;
  /** The struct that is written to, for a field. */
  owner?: Value;
  /** It is known to run before any read, so if its guards hold it replaces what was there. */
  precedes?: boolean;
}

/**
 * What a field or a global holds, given its first value and the writes to it. Their order is mostly not known, so all
 * count; but a program sets up its options before it acts on them, so a write of a setting replaces the first value.
 */
export function settle(flow: Flow, initial: Value[], writes: PlacedWrite[], type: Type, reader?: Site): Value[] {
  let first = initial;
  let later: Value[] = [];
  let taint = UNTAINTED;
  const flags: Value[] = [];
  for (const { write, frame, owner, precedes } of writes) {
    if (reader && fillsDefault(flow, write, reader, type)) continue;
    const { values, replaces } = stored(flow, write, type, frame);
    const isAnything = !precedes && isSaturated(values, type);
    // A count stays as it began if settings rule out all that adds to it.
    if (isAnything && !counts(write, type)) return values;
    const guards = guardsAt(flow.checker.bodyOf(write.func).guards, write.target.start);
    const running = owner ? writerRuns(flow, owner, write.func) : flow.reach.of(write.func);
    const local =
      running.level === NO
        ? running
        : judgeGuards(
            flow,
            guards.filter((guard) => !(reader?.func === write.func && spans(guard, reader.node.start))),
            frame,
          );
    const outcome = running.level <= UNSURE ? and(running, local) : local;
    taint = joinTaints(taint, taintFrom(outcome));
    if (outcome.level === NO) continue;
    if (isAnything && outcome.level > UNSURE) return values;
    if (isAnything) {
      later.push(...mayCount(outcome).values);
      continue;
    }
    if (write.source.kind === "address") {
      if (replaces) flags.push(...values);
      else later.push(...values);
      first = replaces ? [] : first.map((value) => (value.kind === "instance" ? { ...value, zero: false } : value));
      continue;
    }
    const isSetting = local.settings.length > 0 || taintOf(values).settings.length > 0;
    const isSure =
      (outcome.level >= USUAL && !guards.some(isOnFailure)) ||
      (outcome.level === MAYBE && guards.every(({ test }) => test.kind === "past"));
    if (isSure && (precedes || isSetting)) first = [];
    if (isSure && (precedes || local.settings.length > 0)) [later, flags.length] = [precedes ? [] : later, 0];
    later.push(...values);
  }
  const isBoundUnseen =
    flags.length + later.length === 0 &&
    taintOf(first).settings.length === 0 &&
    writes.some(({ write }) => isInTable(flow, write, type));
  return isBoundUnseen ? [unknownSetting("a flag")] : tainted([...first, ...flags, ...later], taint);
}

/** Whether a write is like `n++` or `n |= bit`. Text that grows is nearly always a message, and is not followed. */
export function counts({ source }: Write, type: Type): boolean {
  return source.kind === "changed" && type.kind === "basic" && type.name !== "string";
}

/** What such a write leaves, where it hangs on a setting whether that happens. */
export function mayCount(outcome: Verdict): Stored {
  return { values: [unknown(undefined, taintFrom(outcome))], replaces: false };
}

/** As in `{"name", &options.enabled}`. If nothing else sets the field, whatever reads that table does. */
function isInTable({ checker }: Flow, { func, source }: Write, type: Type): boolean {
  if (source.kind !== "address" || source.holder.kind !== "Composite" || type.kind !== "basic") return false;
  const isNamed = source.holder.elements.some(({ key, value }) =>
    [key, value].some((part) => part?.kind === "Literal"),
  );
  return isNamed && checker.typeOf(source.holder, func).kind !== "foreign";
}

/** What is stored when a call fails is a fallback, which must not hide what is stored when it works. */
function isOnFailure({ test }: Guard): boolean {
  if (test.kind !== "condition" || test.expr.kind !== "Binary") return false;
  const { op, left, right } = test.expr;
  return /err$/i.test(lastName(left) ?? "") && lastName(right) === "nil" && (op === "!=") === test.holds;
}

/** In `if o.Name == "" { o.Name = fallback }`, the condition reads what was there before. */
function fillsDefault(flow: Flow, write: Write, reader: Site, type: Type): boolean {
  if (write.func !== reader.func || write.offset < reader.node.start || typeKey(type) === "bool") return false;
  return guardsAt(flow.checker.bodyOf(write.func).guards, write.target.start).some(
    ({ test }) =>
      test.kind === "condition" &&
      test.holds &&
      spans(test.expr, reader.node.start) &&
      typeKey(flow.checker.types.underlying(type)) === "string",
  );
}
