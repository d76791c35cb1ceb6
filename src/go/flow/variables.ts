import { linkerNames } from "../program/linker.ts";
import { type Guard, guardsAt } from "../types/guard.ts";
import { type Func, spans, type Variable, type Write } from "../types/symbols.ts";
import type { Type } from "../types/type.ts";
import { judgeGuards } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { narrowed } from "./narrowing.ts";
import {
  constant,
  distinct,
  isSaturated,
  joinTaints,
  listOf,
  stringsOf,
  tainted,
  typed,
  UNTAINTED,
  unknown,
  unknownSetting,
  type Value,
} from "./value.ts";
import { ALWAYS, and, NO, taintFrom, UNSURE, type Verdict, YES } from "./verdict.ts";
import { counts, mayCount, settle, stored } from "./writes.ts";

/** What a local variable or a parameter may hold at an offset. */
export function variableValues(flow: Flow, variable: Variable, offset: number, frame: Frame): Value[] {
  const home = frame.enclosing(variable.func) ?? flow.frameOf(variable.func);
  const pin = frame.pin ?? home.pin;
  if (pin?.variable === variable) return [pin.value];
  const values = typed(reaching(flow, variable, offset, frame, home), flow.checker.typeOfVariable(variable));
  return frame.pin ? values : narrowed(flow, variable, values, offset, frame);
}

/** Goes back through the writes until one is sure to have happened. */
function reaching(flow: Flow, variable: Variable, offset: number, frame: Frame, home: Frame): Value[] {
  let values: Value[] = [];
  let taint = UNTAINTED;
  let covered = false;
  const type = flow.checker.typeOfVariable(variable);
  if (isSetByMethod(flow, variable, type)) return [unknown(type)];
  for (const write of variable.writes.toReversed()) {
    const isEarlier = write.offset <= offset && frame.enclosing(write.func) !== undefined;
    if (isEarlier ? covered : !mayComeFirst(flow, variable, write, offset, frame)) continue;
    if (isPassedThrough(flow, variable, write)) continue;
    const writer = frame.enclosing(write.func) ?? home.related(write.func) ?? flow.frameOf(write.func);
    const isCount = counts(write, type);
    if (type.kind === "basic" && write.source.kind === "changed" && !isCount) return [unknown()];
    const outcome =
      write === variable.writes[0]
        ? ALWAYS
        : and(
            closureRuns(flow, write.func, variable.func),
            judgeWrite(flow, write, writer, isEarlier ? offset : undefined),
          );
    taint = joinTaints(taint, taintFrom(outcome));
    if (outcome.level === NO) continue;
    if (isCount && outcome.level > UNSURE) return [unknown()];
    const { values: written, replaces } = isCount ? mayCount(outcome) : stored(flow, write, type, writer);
    values = values.length === 0 ? written : distinct([...values, ...written]);
    if (isSaturated(values, type)) break;
    covered ||= isEarlier && replaces && (outcome.level === YES || write.source.kind === "address");
  }
  return tainted(isAddressed(variable.writes) ? values.map(filledIn) : values, taint);
}

/** In `var list errorList; list.add(err)`, nothing but the method writes the variable, and it does so as `*l = …`. */
function isSetByMethod({ graph, checker }: Flow, { writes }: Variable, type: Type): boolean {
  const decl = writes.length === 1 && writes[0]?.source.kind === "zero" && type.kind === "named" && type.decl;
  return decl ? graph.overwritten.has(decl) && checker.types.underlying(type).kind !== "struct" : false;
}

/** Whether settings keep a closure from running, given that the function around it runs. */
function closureRuns({ reach }: Flow, closure: Func, around: Func): Verdict {
  const running = closure === around ? ALWAYS : reach.of(closure);
  return running.level <= UNSURE && running.level < reach.of(around).level ? running : ALWAYS;
}

/** Whether a write happens, given that the code at `reached` runs. */
function judgeWrite(flow: Flow, { func, target }: Write, frame: Frame, reached: number | undefined): Verdict {
  const guards = guardsAt(flow.checker.bodyOf(func).guards, target.start);
  return judgeGuards(flow, reached === undefined ? guards : guards.filter((guard) => !spans(guard, reached)), frame);
}

/** In `object, err = mutate(object)`, an object behind an interface stays what it was. */
function isPassedThrough({ checker }: Flow, variable: Variable, { source }: Write): boolean {
  if (source.kind !== "expr" || source.expr.kind !== "Call" || source.index > 0) return false;
  const type = checker.typeOfVariable(variable);
  const isGiven = source.expr.args.some((arg) => arg.kind === "Ident" && arg.name === variable.name);
  return isGiven && type.kind === "foreign" && type.name === "Object" && source !== variable.writes[0]?.source;
}

/** Whether a write that stands later in the text, or in a closure, can run before the read. */
function mayComeFirst(flow: Flow, variable: Variable, write: Write, offset: number, frame: Frame): boolean {
  if (write.func !== frame.func) return true;
  const isSharedLoop = (guard: Guard): boolean =>
    guard.test.kind === "loop" && spans(guard, offset) && guard.start > variable.node.start;
  return (
    frame.func !== variable.func ||
    guardsAt(flow.checker.bodyOf(write.func).guards, write.target.start).some(isSharedLoop)
  );
}

function isAddressed(writes: readonly Write[]): boolean {
  return writes.some(({ source }) => source.kind === "address");
}

function filledIn(value: Value): Value {
  return value.kind === "instance" && value.zero ? { ...value, zero: false } : value;
}

export function globalValues(flow: Flow, variable: Variable): Value[] {
  return flow.remember(flow.table, variable, () => {
    const type = flow.checker.typeOfVariable(variable);
    const frame = flow.frameOf(variable.func);
    flow.checker.bodyOf(variable.func);
    const embedded = embeddedFiles(flow, variable);
    if (embedded) return [embedded];
    const initial = variable.writes.flatMap((write) => stored(flow, write, type, frame).values);
    const writes = flow.graph.globalWrites.get(variable).map((write) => ({ write, frame: flow.frameOf(write.func) }));
    return typed(settle(flow, [...initial, ...linked(flow, variable, initial)], writes, type), type);
  });
}

/** What the build may put in place of a string variable's first value. */
function linked({ checker }: Flow, { role, name }: Variable, initial: Value[]): Value[] {
  const isSet = role === "global" && stringsOf(initial) && linkerNames(checker.names.repository).has(name);
  return isSet ? [unknownSetting(`the linker variable ${name}`)] : [];
}

/** A `go:embed` variable is the list of its files' paths, under the name of the directive. */
function embeddedFiles({ checker }: Flow, { func }: Variable): Value | undefined {
  if (func.node.kind !== "ValueSpec" || func.node.values.length > 0) return undefined;
  const paths = checker.names.repository.embedded(func.file, func.node);
  const type = { kind: "foreign", path: "embed", name: "FS", args: [] } as const;
  return paths.length > 0
    ? { ...listOf(paths.map((path) => [constant(path)])), type: { ...type, args: [] } }
    : undefined;
}
