// Expressions that a statement stands for, though they are not written.
import type { Assign, Binary, Expr, For } from "./ast.ts";

/** `x + y` for `x += y`, and `x + 1` for `x++`. */
export function spelledOut(left: Expr, { op, right: [operand], start, end }: Assign): Binary {
  const right: Expr = operand ?? { kind: "Literal", start: end, end, type: "int", value: "1" };
  return { kind: "Binary", start, end, op: op.slice(0, -1), left, right };
}

/** The condition as it is first tested: `0 < n` for `for i := 0; i < n; i++`. */
export function entryCondition({ init, condition }: For): Expr | undefined {
  if (init?.kind !== "Assign" || condition?.kind !== "Binary") return condition;
  const { left } = condition;
  const [counter] = init.left;
  const [first] = init.right;
  const isCounter = counter?.kind === "Ident" && left.kind === "Ident" && counter.name === left.name;
  return isCounter && first ? { ...condition, left: first } : condition;
}
