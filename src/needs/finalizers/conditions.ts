// What the tests around a line say of the object that it handles.
import { enteredBy } from "../../go/flow/calls.ts";
import type { Flow } from "../../go/flow/flow.ts";
import type { Frame } from "../../go/flow/frame.ts";
import type { Expr } from "../../go/syntax/ast.ts";
import { type Guard, guardsAt, type Test } from "../../go/types/guard.ts";
import { lastName } from "../../go/types/symbols.ts";

/** An expression that is known to be true, or to be false. */
interface Fact {
  expr: Expr;
  holds: boolean;
  frame: Frame;
}

/** How many predicates and variables a test is followed through. */
const DEEPEST_TEST = 3;

function factsOfTest(flow: Flow, test: Test, frame: Frame, depth: number, holds = true): Fact[] {
  if (test.kind === "condition") return factsOf(flow, { expr: test.expr, holds: test.holds === holds, frame }, depth);
  if (test.kind === "case" && !test.tag) {
    const own = test.values.length === 1 ? test.values.map((expr) => ({ expr, holds, frame })) : [];
    const earlier = holds ? test.excluded.map((expr) => ({ expr, holds: false, frame })) : [];
    return [...own, ...earlier].flatMap((fact) => factsOf(flow, fact, depth));
  }
  if (test.kind !== "past") return [];
  return test.exits.flatMap(([only, ...more]) =>
    only && more.length === 0 && only.kind !== "past" ? factsOfTest(flow, only, frame, depth, false) : [],
  );
}

/** Takes a fact apart, through `!`, `&&`, `||`, variables that are set once, and the repository's predicates. */
function factsOf(flow: Flow, fact: Fact, depth: number): Fact[] {
  const { expr, holds, frame } = fact;
  if (expr.kind === "Unary" && expr.op === "!")
    return factsOf(flow, { expr: expr.operand, holds: !holds, frame }, depth);
  if (expr.kind === "Binary" && expr.op === (holds ? "&&" : "||"))
    return [expr.left, expr.right].flatMap((side) => factsOf(flow, { ...fact, expr: side }, depth));
  if (depth >= DEEPEST_TEST) return [fact];
  if (expr.kind === "Ident") {
    const symbol = flow.checker.names.lookup(expr, frame.func);
    const [write, ...others] = symbol?.kind === "variable" && symbol.role === "local" ? symbol.writes : [];
    const home = write && others.length === 0 ? frame.enclosing(write.func) : undefined;
    const isPlain = home && write?.source.kind === "expr" && write.source.index === 0;
    return isPlain && write.source.kind === "expr"
      ? factsOf(flow, { expr: write.source.expr, holds, frame: home }, depth + 1)
      : [fact];
  }
  const [entered] = expr.kind === "Call" ? enteredBy(flow, expr, frame).frames : [];
  return entered ? [fact, ...factsOfResult(flow, entered, holds, depth + 1)] : [fact];
}

/** If only one `return` can give this answer, all that leads to it holds. */
function factsOfResult(flow: Flow, frame: Frame, holds: boolean, depth: number): Fact[] {
  const { returns, guards } = flow.checker.bodyOf(frame.func);
  const [only, ...others] = returns.filter(({ results }) => lastName(results[0]) !== String(!holds));
  const expr = only?.results[0];
  if (!expr || others.length > 0) return [];
  return [
    ...guardsAt(guards, only.start).flatMap(({ test }) => factsOfTest(flow, test, frame, depth)),
    ...factsOf(flow, { expr, holds, frame }, depth),
  ];
}

/** Whether an expression reads this field of an object, directly or through its getter. */
function reads(expr: Expr, field: string): boolean {
  return expr.kind === "Call" ? lastName(expr.callee) === `Get${field}` : lastName(expr) === field;
}

function saysDeleting({ expr, holds }: Fact): boolean {
  if (expr.kind === "Call" && expr.callee.kind === "Selector" && expr.callee.name.name === "IsZero")
    return !holds && reads(expr.callee.base, "DeletionTimestamp");
  // A library's own name for the test, such as `meta.WasDeleted`.
  if (expr.kind === "Call") return holds && /^(Was|Is(Being)?)Delet(ed|ing)$/.test(lastName(expr.callee) ?? "");
  if (expr.kind !== "Binary" || expr.op !== (holds ? "!=" : "==")) return false;
  return reads(expr.left, "DeletionTimestamp") && lastName(expr.right) === "nil";
}

/** The outermost guard at an offset that lets only an object which is being deleted through. */
export function deletionGuard(flow: Flow, frame: Frame, offset: number): Guard | undefined {
  const guards = guardsAt(flow.checker.bodyOf(frame.func).guards, offset);
  return guards.findLast(({ test }) => factsOfTest(flow, test, frame, 0).some(saysDeleting));
}

/** What the guards at an offset hold an object's namespace equal to. */
export function requiredNamespaces(flow: Flow, frame: Frame, offset: number): { expr: Expr; frame: Frame }[] {
  const facts = guardsAt(flow.checker.bodyOf(frame.func).guards, offset).flatMap(({ test }) =>
    factsOfTest(flow, test, frame, 0),
  );
  return facts.flatMap(({ expr, holds, frame: at }) => {
    if (expr.kind !== "Binary" || expr.op !== (holds ? "==" : "!=")) return [];
    const sides = [expr.left, expr.right];
    return sides
      .filter((_, index) => reads(sides[1 - index] as Expr, "Namespace"))
      .map((side) => ({ expr: side, frame: at }));
  });
}
