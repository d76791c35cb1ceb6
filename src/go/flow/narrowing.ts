// The guards around a use rule out some of what a variable may hold, as in `if name == "x" { continue }`.

import { type Guard, guardsAt, testedBy } from "../types/guard.ts";
import { loopVariable, textOf, type Variable } from "../types/symbols.ts";
import { typeKey } from "../types/type.ts";
import { entriesOf } from "./collections.ts";
import { judgeGuards } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { distinct, isNil, joinTaints, tainted, UNTAINTED, type Value } from "./value.ts";
import { NO, some, taintFrom, type Verdict } from "./verdict.ts";

/** Trying each value of a variable against its guards is worth it up to this many. */
const MOST_NARROWED = 64;

export function narrowed(flow: Flow, variable: Variable, values: Value[], offset: number, frame: Frame): Value[] {
  if (values.length < 2 || values.length > MOST_NARROWED) return values;
  const isItem = variable.writes.length === 1 && variable.writes[0]?.source.kind === "element";
  const byKey = isItem ? narrowedByKey(flow, variable, offset, frame) : undefined;
  if (byKey) return byKey;
  // A row may be handed to a function, or have a method of its own.
  const isGiven =
    frame.call !== undefined && variable.writes.length === 1 && variable.writes[0]?.source.kind === "argument";
  const isRow = (isItem || isGiven) && values.every(({ kind, type }) => kind === "instance" && type.kind !== "pointer");
  const isPlain = flow.checker.types.underlying(flow.checker.typeOfVariable(variable)).kind === "basic";
  const hasConstants = values.some((value) => value.kind === "constant" && (isPlain || !isNil(value)));
  if (!isRow && !hasConstants) return narrowedByType(flow, variable, values, offset, frame);
  const guards = guardsOn(flow, variable, isRow ? "\\." : "\\b(?!\\.)", offset, frame);
  if (guards.length === 0) return narrowedByType(flow, variable, values, offset, frame);
  return passing(
    values.map((value) => ({
      values: [value],
      outcome: isRow || value.kind === "constant" ? judgePinned(flow, guards, variable, value, frame) : undefined,
    })),
    isRow,
  );
}

/** After `if _, isJob := object.(*Job); isJob { return }`, or in a case of a switch on its type, it is not just any object. */
function narrowedByType(flow: Flow, variable: Variable, values: Value[], offset: number, frame: Frame): Value[] {
  const { func } = frame;
  const { source } = variable.writes[0] ?? {};
  const subject = source?.kind === "narrowed" ? flow.checker.names.symbolOf(source.subject, func) : variable;
  if (subject?.kind !== "variable" || subject.func !== func) return values;
  const before = func.file.text.slice(subject.node.start, offset);
  if (!before.includes(`${subject.name}.(`)) return values;
  const types = new Map(values.map((value) => [typeKey(value.type), value]));
  if (types.size < 2) return values;
  const answers = [...before.matchAll(new RegExp(`(\\w+) :?= ${subject.name}\\.\\(`, "g"))].map(([, name]) => name);
  const mention = new RegExp(`\\b(${[subject.name, ...answers].join("|")})\\b(?!\\.)`);
  const guards = guardsAt(flow.checker.bodyOf(func).guards, offset).filter(({ test }) =>
    testedBy(test).some((node) => mention.test(textOf({ func, node }))),
  );
  const passes = (value: Value): boolean =>
    guards.length === 0 || judgePinned(flow, guards, subject, value, frame).level !== NO;
  const passed = new Set([...types].flatMap(([key, value]) => (passes(value) ? key : [])));
  return passed.size === 0 ? values : values.filter(({ type }) => passed.has(typeKey(type)));
}

/** In `for name, start := range table { if enabled(name) { start() } }`, a test of the key is one of the value. */
function narrowedByKey(
  flow: Flow,
  { func, writes: [write] }: Variable,
  offset: number,
  frame: Frame,
): Value[] | undefined {
  const table = write?.source.kind === "element" && func === frame.func ? write.source.collection : undefined;
  if (!table || flow.checker.types.underlying(flow.checker.typeOf(table, func)).kind !== "map") return undefined;
  const key = loopVariable(func, "key", table);
  const guards = key ? guardsOn(flow, key, "\\b", offset, frame) : [];
  if (!key || guards.length === 0) return undefined;
  const entries = flow.values(table, frame).flatMap((map) => entriesOf(flow, map).entries);
  return passing(
    entries.map(({ keys, values }) => ({
      values: values(),
      outcome: keys.length > 0 ? some(keys, (value) => judgePinned(flow, guards, key, value, frame)) : undefined,
    })),
    true,
  );
}

/** The guards at an offset that mention the variable, followed by `after`, since it was last written. */
function guardsOn(flow: Flow, variable: Variable, after: string, offset: number, { func }: Frame): Guard[] {
  const lastWrite = variable.writes.findLast((write) => write.offset <= offset)?.offset ?? 0;
  // To compile a pattern takes long, and few tests even hold the name.
  const mentions = (text: string): boolean =>
    text.includes(variable.name) && new RegExp(`(?<![\\w.])${variable.name}${after}`).test(text);
  return guardsAt(flow.checker.bodyOf(func).guards, offset).filter(({ test }) =>
    testedBy(test).some((node) => node.start >= lastWrite && mentions(textOf({ func, node }))),
  );
}

function judgePinned(flow: Flow, guards: Guard[], variable: Variable, value: Value, frame: Frame): Verdict {
  return judgeGuards(flow, guards, frame.pinned(variable, value));
}

/** With `blames`, what is left also carries the settings that ruled out the rest. */
function passing(candidates: { values: Value[]; outcome: Verdict | undefined }[], blames: boolean): Value[] {
  let blamed = UNTAINTED;
  const left = candidates.flatMap(({ values, outcome }) => {
    if (outcome?.level !== NO) return outcome ? tainted(values, taintFrom(outcome)) : values;
    blamed = joinTaints(blamed, taintFrom(outcome));
    return [];
  });
  return distinct(blames ? tainted(left, blamed) : left);
}
