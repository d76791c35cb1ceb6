// A function that is kept in a table, such as constructors by name, runs only if its entry is ever chosen.
import type { Node } from "../syntax/ast.ts";
import type { Func } from "../types/symbols.ts";
import type { Flow } from "./flow.ts";
import { valueCallsTo } from "./parameters.ts";
import { isNil, taintOf } from "./value.ts";
import { ALWAYS, NO, SOMETIMES, UNSURE, type Verdict, verdict } from "./verdict.ts";

/** Whether a function that `from` mentions at `node` is called. Only settings can rule that out. */
export function isLookedUp(flow: Flow, from: Func, node: Node, callee: Func): Verdict {
  if (!isTableEntry(flow, from, node)) return ALWAYS;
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

function isTableEntry({ checker }: Flow, func: Func, node: Node): boolean {
  const { composites, writes } = checker.bodyOf(func);
  const literal = composites.find(({ elements }) => elements.some(({ value }) => value === node));
  // A row has no type of its own, but that of the table around it.
  if (literal) return !literal.type || checker.types.underlying(checker.typeOf(literal, func)).kind === "map";
  return writes.some(({ target, source }) => target.kind === "Index" && source.kind === "expr" && source.expr === node);
}
