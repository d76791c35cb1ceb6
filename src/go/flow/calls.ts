import { settingResult } from "../settings/flags.ts";
import { kingpinCommand } from "../settings/kingpin-commands.ts";
import { variableResult } from "../settings/variables.ts";
import type { Call, Expr, Return } from "../syntax/ast.ts";
import { type Func, funcText, lastName } from "../types/symbols.ts";
import { pointee, type Type, typeKey, UNKNOWN_TYPE } from "../types/type.ts";
import { appended, lengthOf } from "./collections.ts";
import { judgeSite } from "./conditions.ts";
import { isConcrete } from "./expressions.ts";
import { select } from "./fields.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { gather } from "./gather.ts";
import { unknownOf } from "./generics.ts";
import { unknownFrom } from "./operators.ts";
import { asksAboutData } from "./predicates.ts";
import { endOfSearch } from "./rounds.ts";
import { standardResult } from "./standard.ts";
import {
  type Foreign,
  isNil,
  isOpaque,
  isSaturated,
  joinTaints,
  type MemberOf,
  type Result,
  tainted,
  typed,
  UNTAINTED,
  unknown,
  type Value,
} from "./value.ts";
import { variableValues } from "./variables.ts";
import { ALWAYS, NO, taintFrom } from "./verdict.ts";
import { zeroOf } from "./writes.ts";

/** Calls are followed this deep, and into this many implementations of an interface. */
const DEEPEST_CALL = 14;
const MOST_TARGETS = 64;
/** In characters. */
const LONGEST_READER = 1200;

/** Where a call goes: runs of functions that are read, and terms for foreign code. */
export interface Entered {
  frames: Frame[];
  terms: (Foreign | MemberOf)[];
  /** It may also go somewhere that could not be worked out. */
  open: boolean;
}

export function enteredBy(flow: Flow, call: Call, frame: Frame): Entered {
  const callee = flow.checker.calleeOf(call, frame.func);
  if (callee.kind === "func") return { frames: [frame.enter(call, callee.func, undefined)], terms: [], open: false };
  if (callee.kind === "builtin" || callee.kind === "conversion") return { frames: [], terms: [], open: false };
  const frames = new Set<Frame>();
  const terms: Entered["terms"] = [];
  let open = false;
  for (const target of targetsOf(flow, call, frame)) {
    if (target.kind === "func") frames.add(frame.enter(call, target.func, target.outer));
    else if (target.kind === "foreign" || target.kind === "member") terms.push(target);
    else open ||= !isNil(target);
  }
  const dispatches = flow.graph.dispatches.get(call);
  // With a receiver that could not be traced, any implementation may run.
  const isLost =
    terms.some((term) => term.kind === "member" && isLostReceiver(flow, term.of)) || terms.length + frames.size === 0;
  for (const func of isLost ? dispatches : [])
    if (flow.reach.of(func).level !== NO) frames.add(frame.enter(call, func, undefined));
  const kept =
    isLost && dispatches.length > 0
      ? terms.filter((term) => term.kind !== "member" || !isLostReceiver(flow, term.of))
      : terms;
  return { frames: [...frames], terms: kept, open };
}

/** Whether a call may start this function in this run. Only a target that is fully known rules it out. */
export function mayEnter(flow: Flow, call: Call, frame: Frame, callee: Func): boolean {
  const { frames, terms, open } = enteredBy(flow, call, frame);
  return open || terms.length > 0 || frames.length === 0 || frames.some(({ func }) => func === callee);
}

/** The foreign functions and methods that a call may go to. */
export function calledTerms(flow: Flow, call: Call, frame: Frame): (Foreign | MemberOf)[] {
  return targetsOf(flow, call, frame).filter((target) => target.kind === "foreign" || target.kind === "member");
}

function isLostReceiver(flow: Flow, value: Value): boolean {
  return (
    isOpaque(value) &&
    value.kind !== "foreign" &&
    (value.kind !== "result" || flow.checker.types.underlying(value.type).kind === "interface") &&
    !isConcrete(flow, value.type)
  );
}

export function receiversOf(flow: Flow, call: Call, frame: Frame): Value[] {
  const callee = call.callee.kind === "Index" ? call.callee.base : call.callee;
  return callee.kind === "Selector"
    ? typed(flow.values(callee.base, frame), flow.checker.typeOf(callee.base, frame.func))
    : [];
}

function targetsOf(flow: Flow, call: Call, frame: Frame): Value[] {
  const callee = flow.checker.calleeOf(call, frame.func);
  if (callee.kind === "foreign")
    return [{ kind: "foreign", type: UNKNOWN_TYPE, taint: UNTAINTED, path: callee.path, name: callee.name }];
  if (callee.kind !== "method") return flow.values(call.callee, frame);
  return flow.remember(frame.memo, callee, () => {
    if (startsFromNil(flow, callee.selector.base, frame)) return [];
    const receivers = receiversOf(flow, call, frame).filter((receiver) => !isNil(receiver));
    // Any other receiver that is only ever nil was filled in by means that are not followed.
    return gather(receivers.length > 0 ? receivers : [unknown(callee.receiver)], (receiver) =>
      select(flow, receiver, callee.selector.name.name),
    );
  });
}

/** Whether a chain such as `manager.GetClient()` starts from a parameter that is only ever nil, and so never runs. */
function startsFromNil(flow: Flow, expr: Expr, frame: Frame): boolean {
  if (expr.kind === "Call") return expr.callee.kind === "Selector" && startsFromNil(flow, expr.callee.base, frame);
  const symbol = flow.checker.names.symbolOf(expr, frame.func);
  if (symbol?.kind !== "variable" || symbol.writes.length > 1 || symbol.writes[0]?.source.kind !== "argument")
    return false;
  const values = flow.values(expr, frame);
  return values.length > 0 && values.every(isNil);
}

/** The values of one of a call's results. */
export function resultsOf(flow: Flow, call: Call, frame: Frame, index: number): Value[] {
  const { checker } = flow;
  const callee = checker.calleeOf(call, frame.func);
  if (callee.kind === "conversion") return converted(flow, flow.values(call.args[0], frame), callee.type);
  if (callee.kind === "builtin") return builtin(flow, callee.name, call, frame);
  if (callee.kind === "method" && /^DeepCopy(Object)?$/.test(callee.selector.name.name))
    return receiversOf(flow, call, frame);
  const type = checker.resultType(call, frame.func, index);
  if (callee.kind === "method" && flow.models.isForeignData(callee.receiver, callee.selector.name.name))
    return [unknown(type)];
  if (callee.kind === "func" && !flow.graph.packages.has(callee.func.file.package)) return [unknown(type)];
  if (callee.kind === "func" && isRunTimeWork(flow, callee.func, type)) {
    const [only, second] = call.args;
    return [only && !second && !callee.func.owner ? unknownFrom(flow.values(only, frame)) : unknown(type)];
  }
  const isPredicate = callee.kind === "func" && typeKey(type) === "bool";
  if (isPredicate && asksAboutData(flow, { func: frame.func, node: call }, callee.func)) return [unknown(type)];
  const { frames, terms, open } = enteredBy(flow, call, frame);
  const isTooMuch = frame.depth >= DEEPEST_CALL || frames.length > MOST_TARGETS;
  const values = isTooMuch
    ? []
    : gather(frames, (entered) =>
        frame.func === entered.func || frame.callerRunning(entered.func) ? [] : returned(flow, entered, index),
      ).slice();
  for (const term of terms) {
    const result: Result = { kind: "result", type: UNKNOWN_TYPE, taint: UNTAINTED, callee: term, call, frame, index };
    values.push(
      ...(standardResult(flow, result) ??
        settingResult(flow, result) ??
        variableResult(flow, result) ??
        kingpinCommand(flow, result) ??
        flow.models.result(flow, result) ?? [result]),
    );
  }
  return typed(open || isTooMuch || values.length === 0 ? [...values, ...unknownOf(flow, type, frame)] : values, type);
}

/** What a run of a function returns, leaving out the returns that its arguments and the settings rule out. */
export function returned(flow: Flow, frame: Frame, index: number): Value[] {
  return flow.remember(frame.memo, `result ${index}`, () => {
    const { func } = frame;
    const body = flow.checker.bodyOf(func);
    const declared = func.signature?.results[index];
    const type = declared ? flow.checker.types.resolve(declared.type, func) : UNKNOWN_TYPE;
    const end = typeKey(type) === "bool" ? endOfSearch(flow, frame) : undefined;
    if (end?.node.results[index])
      return tainted(flow.values(end.node.results[index], end.round), taintFrom(end.outcome));
    const values: Value[] = [];
    let taint = UNTAINTED;
    const returns = body.returns.filter((node) => !isFailure(frame, node, index));
    for (const node of returns) {
      if (isSaturated(values, type)) break;
      const outcome = returns.length > 1 ? judgeSite(flow, { func, node }, frame) : ALWAYS;
      taint = joinTaints(taint, taintFrom(outcome));
      if (outcome.level === NO) continue;
      const [first] = node.results;
      const named = body.results[index];
      // A deferred closure may still change a named result.
      const isRead = !first || named?.writes.some((write) => write.func !== func);
      if (named && isRead) values.push(...variableValues(flow, named, node.start, frame));
      if (!first) continue;
      if (first.kind === "Call" && node.results.length === 1 && index > 0)
        values.push(...resultsOf(flow, first, frame, index));
      else values.push(...flow.values(node.results[index], frame));
    }
    return tainted(values, taint);
  });
}

/** The zero that goes with an error, as in `return nil, err`, is never used. */
function isFailure({ func }: Frame, { results }: Return, index: number): boolean {
  const error = results.at(-1);
  const isError = lastName(func.signature?.results.at(-1)?.type) === "error" && index < results.length - 1;
  return isError && lastName(error) !== "nil" && isZeroLiteral(results[index]);
}

function isZeroLiteral(expr: Expr | undefined): boolean {
  if (expr?.kind === "Ident") return expr.name === "nil" || expr.name === "false";
  if (expr?.kind === "Unary") return isZeroLiteral(expr.operand);
  return expr?.kind === "Literal"
    ? expr.value === "" || expr.value === "0"
    : expr?.kind === "Composite" && expr.elements.length === 0;
}

/** A conversion keeps the value. To a type with methods of its own, it also changes what the value dispatches to. */
function converted(flow: Flow, values: Value[], type: Type): Value[] {
  const bare = pointee(type);
  const hasMethods = bare.kind === "named" && bare.decl.methods.size > 0 && isConcrete(flow, type);
  return hasMethods ? values.map((value) => ({ ...value, type })) : typed(values, type);
}

function builtin(flow: Flow, name: string, call: Call, frame: Frame): Value[] {
  const { checker } = flow;
  const [first] = call.args;
  const type = checker.typeOf(call, frame.func);
  if (name === "append") return appended(flow, call, frame);
  if (name === "min" || name === "max") return [unknownFrom(call.args.flatMap((arg) => flow.values(arg, frame)))];
  if (name === "len") return lengthOf(flow, flow.values(first, frame));
  if (name === "make" && first?.kind === "ChanType")
    return [{ kind: "instance", type, taint: UNTAINTED, node: call, frame, zero: false }];
  if (name === "make") {
    const isSized =
      checker.types.underlying(type).kind === "slice" &&
      !(call.args[1]?.kind === "Literal" && call.args[1].value === "0");
    return [{ kind: "collection", type, taint: UNTAINTED, node: call, frame, entries: [], exact: !isSized }];
  }
  if (name !== "new" || !first) return [unknown(type)];
  if (!checker.newsType(first, frame.func)) return flow.values(first, frame);
  return zeroOf(flow, checker.types.resolve(first, frame.func), call, frame).map((value) =>
    value.kind === "instance" ? { ...value, zero: false } : unknown(value.type),
  );
}

/** What reads a setting is short. A long function, or one that waits on something, computes a plain value from data. */
function isRunTimeWork(flow: Flow, func: Func, result: Type): boolean {
  const { node, signature } = func;
  if (result.kind !== "basic" || result.name === "any") return false;
  const waits = signature?.params.some(({ type }) => lastName(type) === "Context") && signature.results.length > 1;
  return (waits || node.end - node.start > LONGEST_READER) === true && !flow.models.readsSettings.test(funcText(func));
}
