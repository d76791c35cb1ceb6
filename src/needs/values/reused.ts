// One unstructured object may be given several kinds in turn. A value has them all, so the line must tell which holds.
import type { Frame } from "../../go/flow/frame.ts";
import type { Call, Expr } from "../../go/syntax/ast.ts";
import { guardsAt } from "../../go/types/guard.ts";
import { lastName, spans } from "../../go/types/symbols.ts";
import type { Target } from "../probe.ts";
import type { Reader } from "../reader.ts";
import { kindTargets } from "./schema.ts";

/** The kind of a variable that its function sets more than once, if the last setter above surely comes just before. */
export function kindLastSet(reader: Reader, use: Expr | undefined, frame: Frame): (Target | undefined)[] | undefined {
  const { flow } = reader;
  const { func } = frame;
  const symbolOf = (expr: Expr): unknown =>
    flow.checker.names.symbolOf(expr.kind === "Unary" ? expr.operand : expr, func);
  const variable = use && symbolOf(use);
  if (!use || !variable) return undefined;
  const { calls, guards } = flow.checker.bodyOf(func);
  const sets = ({ callee }: Call): boolean =>
    callee.kind === "Selector" && lastName(callee) === "SetGroupVersionKind" && symbolOf(callee.base) === variable;
  const setters = calls.filter(sets);
  const last = setters.length > 1 ? setters.findLast(({ end }) => end <= use.start) : undefined;
  if (!last || !guardsAt(guards, last.start).every((guard) => spans(guard, use.start))) return undefined;
  // An earlier round of a loop may have set another.
  const repeats = guardsAt(guards, use.start).some((guard) => guard.test.kind === "loop" && !spans(guard, last.start));
  return repeats ? undefined : kindTargets(reader, flow.values(last.args[0], frame));
}
