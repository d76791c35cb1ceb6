import type { Expr } from "../syntax/ast.ts";
import type { Checker } from "./checker.ts";
import type { Func } from "./symbols.ts";
import { declOf, nameOf } from "./type.ts";

/** What a library returns has no known type, so in `runner := cron.New(); runner.AddJob(…)` its maker tells whose it is. */
export function libraryBehind(checker: Checker, expr: Expr, func: Func): string | undefined {
  if (expr.kind === "Unary") return libraryBehind(checker, expr.operand, func);
  const symbol = checker.names.symbolOf(expr, func);
  if (symbol?.kind === "foreign") return symbol.path;
  const type = checker.typeOf(expr, func);
  if (type.kind !== "unknown") return declOf(type) ? undefined : nameOf(type)?.path;
  if (expr.kind === "Call") return libraryBehind(checker, expr.callee, func);
  if (expr.kind === "Selector" && !symbol) return libraryBehind(checker, expr.base, func);
  const first = symbol?.kind === "variable" && symbol.role === "local" ? symbol.writes[0] : undefined;
  if (first?.source.kind === "element") return libraryBehind(checker, first.source.collection, first.func);
  return first?.source.kind === "expr" ? libraryBehind(checker, first.source.expr, first.func) : undefined;
}
