// Some things are made in any case, and put to work only under a setting: `informer := …; if on { informer.Run() }`.
import type { Node } from "../syntax/ast.ts";
import { guardsAt } from "../types/guard.ts";
import { declaredWith, spans, type Variable } from "../types/symbols.ts";
import { judgeGuards } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { ALWAYS, bySettingsOnly, MAYBE, some, type Verdict } from "./verdict.ts";

/** Whether the variable that is declared with this expression is used afterwards. */
export function whenKeptIsUsed(flow: Flow, node: Node, frame: Frame): Verdict {
  const holder = declaredWith(
    frame.func,
    (source) => source.kind === "expr" && source.index === 0 && isChainFrom(source.expr, node),
  );
  return holder ? whenUsed(flow, holder, node.end, frame) : ALWAYS;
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
  return bySettingsOnly(outcome);
}
