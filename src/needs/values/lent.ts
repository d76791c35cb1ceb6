// Options that are handed to code that is not read may come back changed, so what they lack proves nothing.
import { isSame } from "../../go/flow/aliases.ts";
import type { Flow } from "../../go/flow/flow.ts";
import type { Value } from "../../go/flow/value.ts";
import type { Call, Expr } from "../../go/syntax/ast.ts";
import { type Func, lastName } from "../../go/types/symbols.ts";

const ONLY_READS = /controller-runtime|log|spew|^(fmt|maps|slices|reflect)$|\/(maps|lo)$|json$|yaml/;
const FILLS = /^(Copy|Insert|ApplyToList)$/;

/** Whether the function that makes a struct or a map gives it, or a part of it, to a library that may write to it. */
export function isLent(flow: Flow, value: Value): boolean {
  const frame = value.kind === "instance" || value.kind === "collection" ? value.frame : undefined;
  if (!frame) return false;
  const isPart = (expr: Expr): boolean => flow.values(rootOf(expr), frame).some((one) => isSame(one, value));
  return flow.checker.bodyOf(frame.func).calls.some((call) => writableIn(flow, call, frame.func).some(isPart));
}

function writableIn({ checker }: Flow, call: Call, func: Func): Expr[] {
  const callee = checker.calleeOf(call, func);
  const name = lastName(call.callee) ?? "";
  if (name === "ApplyOptions" && call.callee.kind === "Selector") return [call.callee.base];
  if (callee.kind !== "func" && FILLS.test(name)) return call.args.slice(0, 1);
  if (callee.kind === "foreign" && name.startsWith("Unmarshal")) return call.args.slice(1);
  if (callee.kind !== "foreign" || ONLY_READS.test(callee.path)) return [];
  return call.args.filter((arg) => arg.kind === "Unary" || /^(pointer|map)$/.test(checker.typeOf(arg, func).kind));
}

/** The `options` of `&options.Cache`. */
function rootOf(expr: Expr): Expr {
  if (expr.kind === "Unary") return rootOf(expr.operand);
  return expr.kind === "Selector" ? rootOf(expr.base) : expr;
}
