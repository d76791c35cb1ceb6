// `if mode == Fast && !fastAllowed { return err }` says nothing by itself, but rules out a later `case Fast`.
import type { Expr } from "../syntax/ast.ts";
import type { Guard, Test } from "../types/guard.ts";
import { type Func, textOf } from "../types/symbols.ts";
import { truthOf } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { gather } from "./gather.ts";
import { ALWAYS, bySettingsOnly, every, not, type Verdict } from "./verdict.ts";

const STEPS_FOR_SWITCH = 250;

/** Whether control gets past the earlier exits that test what the guards of a place assert, and a setting besides. */
export function pastRefusals(flow: Flow, guards: Guard[], frame: Frame): Verdict {
  const exits = gather(guards, ({ test }) => (test.kind === "past" ? test.exits : [])).filter(isConjunction);
  if (exits.length === 0) return ALWAYS;
  const { func } = frame;
  const asserted = new Set(guards.flatMap(({ test }) => assertedBy(test, func)));
  return every(exits, ([test]) => {
    const parts = test?.kind === "condition" ? conjuncts(test.expr) : [];
    const open = parts.filter((node) => !asserted.has(textOf({ func, node })));
    if (open.length === parts.length) return ALWAYS;
    const outcome = not(flow.memo.briefly(STEPS_FOR_SWITCH, () => every(open, (part) => truthOf(flow, part, frame))));
    return bySettingsOnly(outcome);
  });
}

function isConjunction([test, other]: Test[]): boolean {
  return !other && test?.kind === "condition" && test.holds && test.expr.kind === "Binary" && test.expr.op === "&&";
}

function conjuncts(expr: Expr): Expr[] {
  return expr.kind === "Binary" && expr.op === "&&" ? [...conjuncts(expr.left), ...conjuncts(expr.right)] : [expr];
}

/** As source text. */
function assertedBy(test: Test, func: Func): string[] {
  const text = (node: Expr): string => textOf({ func, node });
  if (test.kind === "condition") return test.holds ? conjuncts(test.expr).map(text) : [];
  const [value, other] = test.kind === "case" ? test.values : [];
  if (test.kind !== "case" || !value || other) return [];
  return test.tag ? [`${text(test.tag)} == ${text(value)}`] : conjuncts(value).map(text);
}
