// The ways out of a statement, and which of them say something about the code that follows.
import type * as ast from "../syntax/ast.ts";
import type { Test } from "./guard.ts";
import { type Func, lastName } from "./symbols.ts";

/** A way out of a statement other than its end, with the tests that lead there. */
export interface Exit {
  keyword: "return" | "break" | "continue" | "goto";
  label?: string | undefined;
  tests: Test[];
  /** It returns an error. */
  fails?: boolean;
}

export function endsSwitch({ keyword, label }: Exit): boolean {
  return keyword === "break" && !label;
}

export function endsRound({ keyword, label }: Exit): boolean {
  return keyword !== "return" && !label;
}

/** The exits that leave a statement, given which of them land inside it or right after it. */
export function leaving(exits: Exit[], isLocal: (exit: Exit) => boolean): Exit[] {
  const outward = exits.filter((exit) => !isLocal(exit));
  if (outward.length === exits.length) return outward;
  // One of those may come first, which makes the other exits uncertain.
  return outward.map((exit) => ({ ...exit, tests: [...exit.tests, { kind: "chance" }] }));
}

export function isFailure({ results }: ast.Return, { signature }: Func): boolean {
  const last = results.at(-1);
  const name = lastName(last?.kind === "Call" ? last.callee : last) ?? "";
  return (
    lastName(signature?.results.at(-1)?.type) === "error" && /^(err|New|Errorf|Wrap\w*)$|^[eE]rr[A-Z]|Err$/.test(name)
  );
}

/** An error for a bad value says nothing of which features are on. One for a switch that is off does. */
export function isValidation({ fails, tests }: Exit): boolean {
  const last = tests.at(-1);
  const tested = last?.kind === "condition" ? last.expr : undefined;
  return (
    fails === true &&
    last !== undefined &&
    (tested === undefined || (tested.kind === "Binary" && !refusesFeature(tested)))
  );
}

function refusesFeature({ op, left, right }: ast.Binary): boolean {
  return op === "&&" && [left, right].some((side) => side.kind === "Unary" && side.op === "!");
}

/** `os.Exit(0)`, `os.Exit(run())` and `log.Fatal(run())` end one mode. A failure is no guard: a deployed program gets past it. */
export function endsWell(expr: ast.Expr): boolean {
  const name = expr.kind === "Call" ? lastName(expr.callee) : undefined;
  const [status] = expr.kind === "Call" ? expr.args : [];
  if (name === "Fatal") return status?.kind === "Call" && /run|serve|start/i.test(lastName(status.callee) ?? "");
  return name === "Exit" && (status?.kind === "Call" || (status?.kind === "Literal" && status.value === "0"));
}
