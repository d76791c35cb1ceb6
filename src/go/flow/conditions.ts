import type { Binary, Expr } from "../syntax/ast.ts";
import { type Guard, guardsAt, type Test } from "../types/guard.ts";
import { lastName, type Site } from "../types/symbols.ts";
import { declOf, isChannel, type Type, typeKey, UNKNOWN_TYPE } from "../types/type.ts";
import { receives } from "./channels.ts";
import { hasElements } from "./collections.ts";
import { isConcrete } from "./expressions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { gather } from "./gather.ts";
import type { Fallbacks } from "./memo.ts";
import { compare, withData } from "./operators.ts";
import { pastRefusals } from "./refusals.ts";
import { constant, distinct, isData, isNil, isOpaque, tainted, taintOf, unknown, type Value } from "./value.ts";
import {
  ALWAYS,
  agreed,
  and,
  bySettingsOnly,
  every,
  MAYBE,
  NEVER,
  NO,
  not,
  or,
  SOMETIMES,
  some,
  taintFrom,
  UNSURE,
  USUAL,
  type Verdict,
  verdict,
  YES,
} from "./verdict.ts";

const UNDECIDED: Fallbacks<Verdict> = { cycle: SOMETIMES, cut: SOMETIMES };
/** A setting is a few steps from its test. A test that takes more is following run-time data around the program. */
const STEPS_FOR_TEST = 250;
const STEPS_FOR_LOOP = 120;
const COMPARISONS = new Set(["==", "!=", "<", "<=", ">", ">="]);
const READS_SETTING = /^(Getenv|LookupEnv|ReadFile|Stat|ParseBool|Atoi)$/;

/** Whether control gets to a node, once its function runs. */
export function judgeSite(flow: Flow, { func, node }: Site, frame: Frame): Verdict {
  const guards = guardsAt(flow.checker.bodyOf(func).guards, node.start);
  const outcome = judgeGuards(flow, guards, frame);
  return outcome.level === MAYBE ? and(outcome, pastRefusals(flow, guards, frame)) : outcome;
}

export function judgeGuards(flow: Flow, guards: Guard[], frame: Frame): Verdict {
  return every(guards.toReversed(), ({ test }) => judge(flow, test, frame));
}

function judge(flow: Flow, test: Test, frame: Frame): Verdict {
  if (test.kind === "chance") return SOMETIMES;
  return flow.memo.get(frame.memo, test, UNDECIDED, () => {
    if (test.kind === "past")
      return not(some(test.exits, (tests) => every(tests, (inner) => judge(flow, inner, frame))));
    const steps = test.kind === "loop" ? STEPS_FOR_LOOP : STEPS_FOR_TEST;
    return flow.memo.briefly(
      steps,
      () => judgeOnce(flow, test, frame),
      ({ level }) => level === MAYBE,
    );
  });
}

function judgeOnce(flow: Flow, test: Exclude<Test, { kind: "past" | "chance" }>, frame: Frame): Verdict {
  if (test.kind === "receive") return receives(flow, test.channel, frame, true);
  if (test.kind === "loop" && test.collection && isChannel(flow.checker.typeOf(test.collection, frame.func)))
    return receives(flow, test.collection, frame, false);
  if (test.kind === "loop" && test.collection) return hasElements(flow, flow.values(test.collection, frame));
  if (test.kind === "loop")
    return and(verdict(USUAL), test.entry ? bySettingsOnly(truthOf(flow, test.entry, frame)) : ALWAYS);
  if (test.kind === "condition")
    return test.holds ? truthOf(flow, test.expr, frame) : not(truthOf(flow, test.expr, frame));
  const matches = (value: Expr): Verdict => matchesCase(flow, test, value, frame);
  return and(test.values.length > 0 ? some(test.values, matches) : ALWAYS, not(some(test.excluded, matches)));
}

function matchesCase(flow: Flow, test: Extract<Test, { kind: "case" | "type" }>, value: Expr, frame: Frame): Verdict {
  if (test.kind === "type") return hasType(flow, test.subject, value, frame);
  return test.tag
    ? compare(flow, "==", flow.values(test.tag, frame), flow.values(value, frame))
    : truthOf(flow, value, frame);
}

export function hasType(flow: Flow, subject: Expr, written: Expr, frame: Frame): Verdict {
  const wanted = flow.checker.types.resolve(written, frame.func);
  if (wanted.kind === "named" && flow.checker.types.underlying(wanted).kind === "interface")
    return agreed(flow.values(subject, frame), (value) => (lacksMethods(flow, value, wanted) ? NEVER : SOMETIMES));
  if (!isConcrete(flow, wanted) || typeKey(wanted).match(/^[a-z0-9[\]]+$/)) return SOMETIMES;
  const values = flow.values(subject, frame).filter((value) => !isNil(value));
  return agreed(values, (value) => {
    const isKnown = value.kind === "instance" ? !value.zero : isOpaque(value) && isConcrete(flow, value.type);
    return !isKnown
      ? (flow.models.hasType(flow, value, wanted) ?? SOMETIMES)
      : typeKey(value.type) === typeKey(wanted)
        ? ALWAYS
        : NEVER;
  });
}

/** Only of the project's own types are all methods known. */
function lacksMethods({ checker }: Flow, { kind, type }: Value, wanted: Type): boolean {
  return kind === "instance" && declOf(type) !== undefined && !checker.types.implements(type, wanted);
}

export function truthOf(flow: Flow, expr: Expr, frame: Frame): Verdict {
  if (expr.kind === "Unary" && expr.op === "!") return not(truthOf(flow, expr.operand, frame));
  if (expr.kind === "Binary" && (expr.op === "&&" || expr.op === "||")) {
    const left = truthOf(flow, expr.left, frame);
    if (left.level === (expr.op === "&&" ? NO : YES)) return left;
    return (expr.op === "&&" ? and : or)(left, truthOf(flow, expr.right, frame));
  }
  if (expr.kind === "Binary" && COMPARISONS.has(expr.op)) return comparison(flow, expr, frame);
  if (expr.kind === "Call" && expr.args.some((arg) => isError(flow, arg, frame))) return verdict(USUAL);
  return isTrue(flow, flow.values(expr, frame));
}

export function isTrue(flow: Flow, values: Value[]): Verdict {
  return compare(flow, "==", values, [constant(true)]);
}

function comparison(flow: Flow, { op, left, right }: Binary, frame: Frame): Verdict {
  const isCheck = isError(flow, left, frame);
  if (isCheck && !comesFromSetting(flow, left, frame)) return verdict(USUAL);
  const values = flow.values(left, frame);
  const outcome = values.some(isData)
    ? withData(taintOf(values))
    : compare(flow, op, values, flow.values(right, frame));
  // A lookup also gives the zero value, for a key that is not there.
  if (outcome.settings.length === 0 && isLookUp(flow, left, frame)) return SOMETIMES;
  return isCheck && outcome.level === MAYBE ? verdict(USUAL) : outcome;
}

function isLookUp({ checker }: Flow, expr: Expr, { func }: Frame): boolean {
  return expr.kind === "Index" && checker.types.underlying(checker.typeOf(expr.base, func)).kind === "map";
}

function isError({ checker }: Flow, expr: Expr, { func }: Frame): boolean {
  return /^err$|Err(or)?$/.test(lastName(expr) ?? "") || typeKey(checker.typeOf(expr, func)) === "error";
}

/** Most errors can happen in any run. Those from reading a setting are worth working out. */
function comesFromSetting({ checker }: Flow, error: Expr, { func }: Frame): boolean {
  const variable = error.kind === "Ident" ? checker.names.lookup(error, func) : undefined;
  const write =
    variable?.kind === "variable" ? variable.writes.findLast(({ offset }) => offset <= error.start) : undefined;
  if (write?.source.kind !== "expr" || write.source.expr.kind !== "Call") return false;
  const callee = checker.calleeOf(write.source.expr, write.func);
  const calls = callee.kind === "func" ? checker.bodyOf(callee.func).calls : [write.source.expr];
  return calls.length <= 12 && calls.some((call) => READS_SETTING.test(lastName(call.callee) ?? ""));
}

export function valuesOfVerdict(outcome: Verdict): Value[] {
  if (outcome.level === YES || outcome.level === NO) return [constant(outcome.level === YES, taintFrom(outcome))];
  return [outcome.level === UNSURE ? unknown(UNKNOWN_TYPE, taintFrom(outcome)) : unknown()];
}

/** Whether a place is reached in any run of its function. */
export function runs(flow: Flow, site: Site): Verdict {
  const running = flow.reach.of(site.func);
  return running.level === NO ? running : and(running, judgeSite(flow, site, flow.frameOf(site.func)));
}

/** The values from those sources that run. Where all sources give the same, which of them run does not matter. */
export function ofRunning<Source>(given: Map<Source, Value[]>, outcomeOf: (source: Source) => Verdict): Value[] {
  const all = distinct(gather([...given.values()], (values) => values));
  if (given.size === 1 || all.length === 1 || all.every(isData)) return all;
  const running = [...given].flatMap(([source, values]) => {
    const outcome = values.every(isData) ? SOMETIMES : outcomeOf(source);
    return outcome.level === NO ? [] : outcome.level === UNSURE ? tainted(values, taintFrom(outcome)) : values;
  });
  return running.length > 0 ? running : all;
}
