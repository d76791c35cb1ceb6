// Some things are made in any case, and put to work only under a setting: `informer := …; if on { informer.Run() }`.
import type { Node } from "../syntax/ast.ts";
import { guardsAt } from "../types/guard.ts";
import { spans, type Variable } from "../types/symbols.ts";
import { judgeGuards } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { ALWAYS, MAYBE, some, UNSURE, type Verdict } from "./verdict.ts";

/** Whether the variable that is declared with this expression is used afterwards. */
export function whenKeptIsUsed(flow: Flow, node: Node, frame: Frame): Verdict {
  const holds = ({ writes: [first] }: Variable): boolean =>
    first?.source.kind === "expr" && first.source.index === 0 && isChainFrom(first.source.expr, node);
  for (const namesakes of frame.func.names.values())
    for (const { symbol } of namesakes)
      if (symbol.kind === "variable" && holds(symbol)) return whenUsed(flow, symbol, node.end, frame);
  return ALWAYS;
}

/** Whether an expression is this one, holds it, or goes on from it with methods that do not yet put it to work. */
function isChainFrom(expr: Node, start: Node): boolean {
  if (expr === start) return true;
  if (expr.kind === "Composite") return expr.elements.some(({ value }) => value === start);
  const method = expr.kind === "Call" && expr.callee.kind === "Selector" ? expr.callee : undefined;
  return (
    method !== undefined && !/^(Build|Complete|Run|Start)/.test(method.name.name) && isChainFrom(method.base, start)
  );
}

/** Whether a local variable is used past an offset, as far as settings have a say. */
export function whenUsed(flow: Flow, variable: Variable, offset: number, frame: Frame): Verdict {
  const { func } = frame;
  const { guards } = flow.checker.bodyOf(func);
  if (variable.role !== "local" || variable.func !== func || !guards.some(({ start }) => start > offset)) return ALWAYS;
  const uses = [
    ...func.file.text.slice(offset, func.node.end).matchAll(new RegExp(`(?<![\\w."])${variable.name}\\b`, "g")),
  ];
  const outcome = some(uses, ({ index }) => {
    const later = guardsAt(guards, offset + index).filter((guard) => !spans(guard, offset - 1));
    const reached = judgeGuards(flow, later, frame);
    return reached.level >= MAYBE ? ALWAYS : reached;
  });
  return outcome.level <= UNSURE && outcome.settings.length > 0 ? outcome : ALWAYS;
}
