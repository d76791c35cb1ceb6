import type { Expr, SelectCase } from "../syntax/ast.ts";

/** One thing that must be so for a stretch of code to run. */
export type Test =
  | { kind: "condition"; expr: Expr; holds: boolean }
  /** A case of a switch: the tag equals one of `values`, if there are any, and none of `excluded`. */
  | { kind: "case"; tag: Expr | undefined; values: Expr[]; excluded: Expr[] }
  /** The same for a type switch. */
  | { kind: "type"; subject: Expr; values: Expr[]; excluded: Expr[] }
  /** `entry` is what must hold for the first round of a loop that has no collection. */
  | { kind: "loop"; collection: Expr | undefined; entry: Expr | undefined }
  /** A case of a select that receives from a channel. */
  | { kind: "receive"; channel: Expr }
  /** Any other case of a select, or one that another falls through to. */
  | { kind: "chance" }
  /** Control got past an earlier statement: for none of its exits did all the tests hold. */
  | { kind: "past"; exits: Test[][] };

/** A test, and the offsets of the code that it guards. Guards nest, so `parent` leads through all that apply. */
export interface Guard {
  test: Test;
  start: number;
  end: number;
  parent: Guard | undefined;
}

export function testOfSelect({ operation }: SelectCase): Test {
  const awaited = operation?.kind === "Assign" ? operation.right[0] : operation?.kind === "ExprStmt" && operation.expr;
  return awaited && awaited.kind === "Unary" ? { kind: "receive", channel: awaited.operand } : { kind: "chance" };
}

/** The guards that apply at an offset, innermost first. `guards` are a function's, in the order they open. */
export function guardsAt(guards: Guard[], offset: number): Guard[] {
  const found: Guard[] = [];
  for (let index = guards.length - 1; index >= 0 && found.length === 0; index--) {
    const innermost = guards[index] as Guard;
    if (offset < innermost.start || offset >= innermost.end) continue;
    for (let guard: Guard | undefined = innermost; guard; guard = guard.parent) found.push(guard);
  }
  return found;
}

/** The expressions that a test reads. */
export function testedBy(test: Test): Expr[] {
  switch (test.kind) {
    case "condition":
      return [test.expr];
    case "case":
      return test.tag ? [test.tag] : [...test.values, ...test.excluded];
    case "type":
      return [test.subject];
    case "past":
      return test.exits.flat().flatMap(testedBy);
    default:
      return [];
  }
}
