// To mention a function is taken for calling it, unless what it is given to shows that settings decide.
import { callbackFlag } from "../settings/flags.ts";
import type { Call, Expr, Node } from "../syntax/ast.ts";
import { callGiven, usesOfParameter } from "../types/body.ts";
import { type Func, lastName, type Site } from "../types/symbols.ts";
import { judgeSite } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import { valueCallsTo } from "./parameters.ts";
import { whenKeptIsUsed } from "./uses.ts";
import { isNil, taintOf } from "./value.ts";
import { ALWAYS, bySettingsOnly, NO, SOMETIMES, some, UNSURE, type Verdict, verdict } from "./verdict.ts";

/** Whether the function that is mentioned at a place is called. `reaches` judges other places. */
export function isMentionCalled(
  flow: Flow,
  { func, node }: Site,
  callee: Func,
  reaches: (site: Site) => Verdict,
): Verdict {
  const body = flow.checker.bodyOf(func);
  const holder = body.functionVariables.find(
    ({ writes: [first] }) => first?.source.kind === "expr" && first.source.expr === node,
  );
  if (holder?.uses?.length) return some(holder.uses, reaches);
  const call = callGiven(body, node);
  if (call ? isRegistered(flow, { func, node: call }, node) : isTableEntry(flow, func, node))
    return isLookedUp(flow, callee);
  return call ? isArgumentCalled(flow, { func, node: call }, node) : whenKeptIsUsed(flow, node, flow.frameOf(func));
}

/** As in `when(enabled, start)`, or `flag.Func("name", usage, parse)`. */
function isArgumentCalled(flow: Flow, { func, node: call }: Site<Call>, argument: Node): Verdict {
  const frame = flow.frameOf(func);
  const callee = flow.checker.calleeOf(call, func);
  if (callee.kind !== "func") return callbackFlag(flow, call, frame) ?? ALWAYS;
  const uses = usesOfParameter(flow.checker.bodyOf(callee.func), call.args.indexOf(argument as Expr));
  if (!uses?.length || uses.some((use) => use.func !== callee.func)) return ALWAYS;
  const outcome = some(uses, (use) => judgeSite(flow, use, frame.enter(call, callee.func, undefined)));
  return bySettingsOnly(outcome);
}

/** A function that is kept in a table, such as constructors by name, runs only if its entry is ever chosen. */
function isLookedUp(flow: Flow, callee: Func): Verdict {
  return flow.memo.ask(flow.frameOf(callee).memo, "looked up", { cycle: SOMETIMES, cut: SOMETIMES }, () => {
    const called = valueCallsTo(flow, callee)
      .flatMap(({ func, node: call }) => flow.valuesAt({ func, node: call.callee }))
      .filter((value) => !isNil(value));
    const hits = called.filter((value) => value.kind === "func" && value.func === callee);
    if (hits.length > 0)
      return hits.every(({ taint }) => taint.unsure) ? verdict(UNSURE, taintOf(hits).settings) : SOMETIMES;
    const { settings } = taintOf(called);
    return settings.length > 0 && called.every(({ kind }) => kind === "func") ? verdict(NO, settings) : SOMETIMES;
  });
}

/** As in `register("name", start)`, where all that is done with `start` is to put it in a table. */
function isRegistered(flow: Flow, { func, node: call }: Site<Call>, argument: Node): boolean {
  const callee = flow.checker.calleeOf(call, func);
  if (callee.kind !== "func") return false;
  const name = callee.func.signature?.params[call.args.indexOf(argument as Expr)]?.name?.name;
  const isIt = (expr: Expr): boolean => expr.kind === "Ident" && expr.name === name;
  const { writes, calls } = flow.checker.bodyOf(callee.func);
  return (
    writes.some(({ target, source }) => target.kind === "Index" && source.kind === "expr" && isIt(source.expr)) &&
    !calls.some(({ callee: called, args }) => isIt(called) || args.some(isIt))
  );
}

function isTableEntry({ checker }: Flow, func: Func, node: Node): boolean {
  const { composites, writes } = checker.bodyOf(func);
  const literal = composites.find(({ elements }) => elements.some(({ value }) => value === node));
  if (literal) {
    const { kind } = checker.types.underlying(checker.typeOf(literal, func));
    const hasName = kind === "struct" && literal.elements.some(({ key }) => /^name$/i.test(lastName(key) ?? ""));
    // A row has no type of its own, but that of the table around it. One that is registered alone has a name.
    return !literal.type || kind === "map" || hasName;
  }
  return writes.some(({ target, source }) => target.kind === "Index" && source.kind === "expr" && source.expr === node);
}
