// Most tests ask a helper about the object at hand, as in `if isReady(pod)`. To see that from the helper's text is
// much quicker than to work out every way in which the object is made.
import type { Call, Expr } from "../syntax/ast.ts";
import type { Checker } from "../types/checker.ts";
import { type Func, funcText, type Site } from "../types/symbols.ts";
import type { Flow } from "./flow.ts";

/** Packages whose functions go by their arguments, or by the clock. */
const SELF_CONTAINED =
  /^(bytes|cmp|errors|fmt|maps|math|reflect|slices|sort|strconv|strings|time)$|^k8s\.io\/api(machinery)?\//;

const known = new WeakMap<Func, boolean>();

/** Whether a call gives the helper nothing but data and constants, and the helper looks at nothing else. */
export function asksAboutData(flow: Flow, { func, node }: Site<Call>, helper: Func): boolean {
  const receiver = helper.owner && node.callee.kind === "Selector" ? [node.callee.base] : [];
  const given = [...receiver, ...node.args].filter((arg) => !isConstant(flow.checker, arg, func));
  return (
    given.length > 0 && given.every((arg) => isPartOfData(flow, arg, func)) && isSelfContained(flow.checker, helper)
  );
}

function isConstant({ names }: Checker, expr: Expr, func: Func): boolean {
  const symbol = names.symbolOf(expr, func);
  if (symbol?.kind === "foreign") return SELF_CONTAINED.test(symbol.path);
  return expr.kind === "Literal" || (symbol?.kind === "variable" && symbol.role === "constant");
}

function isPartOfData(flow: Flow, expr: Expr, func: Func): boolean {
  if (flow.models.isDataType(flow.checker.typeOf(expr, func))) return true;
  const whole = expr.kind === "Selector" ? expr.base : expr.kind === "Unary" ? expr.operand : undefined;
  return whole !== undefined && isPartOfData(flow, whole, func);
}

function isSelfContained(checker: Checker, func: Func): boolean {
  const answer = known.get(func);
  if (answer !== undefined) return answer;
  known.set(func, false); // ends a cycle
  // The type of an object is no data.
  const isContained = !funcText(func).includes(".(") && readsOnlyArguments(checker, func);
  known.set(func, isContained);
  return isContained;
}

function readsOnlyArguments(checker: Checker, func: Func): boolean {
  const { mentions, calls, closures } = checker.bodyOf(func);
  const isOutside = (expr: Expr): boolean =>
    checker.names.symbolOf(expr, func) !== undefined &&
    !isConstant(checker, expr, func) &&
    !checker.types.isType(expr, func);
  const staysInside = (call: Call): boolean => {
    const callee = checker.calleeOf(call, func);
    if (callee.kind === "func") return isSelfContained(checker, callee.func);
    if (callee.kind === "foreign") return SELF_CONTAINED.test(callee.path);
    return callee.kind === "method" ? callee.member.kind === "foreign" : callee.kind !== "value";
  };
  return (
    !mentions.some(isOutside) &&
    calls.every(staysInside) &&
    [...closures.values()].every((closure) => readsOnlyArguments(checker, closure))
  );
}
