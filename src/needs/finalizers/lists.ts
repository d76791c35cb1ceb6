// How a list of finalizers that the code stores differs from the one that the object had.
import { enteredBy } from "../../go/flow/calls.ts";
import { elementsOf } from "../../go/flow/collections.ts";
import type { Flow } from "../../go/flow/flow.ts";
import type { Frame } from "../../go/flow/frame.ts";
import { typed, unknown, type Value } from "../../go/flow/value.ts";
import type { Call, Expr, Ident, Node } from "../../go/syntax/ast.ts";
import { forEachChild } from "../../go/syntax/walk.ts";
import { lastName, textOf } from "../../go/types/symbols.ts";
import { declOf, nameOf } from "../../go/types/type.ts";

/** How many variables and helpers a list is followed through. */
const MOST_STEPS = 12;

/** The objects that an expression may be. A struct's type says enough, and spares tracing it. */
export function valuesOf(flow: Flow, expr: Expr, frame: Frame): Value[] {
  const type = flow.checker.typeOf(expr, frame.func);
  const isStruct = declOf(type)?.spec.type.kind === "StructType" || /^k8s\.io\/api\//.test(nameOf(type)?.path ?? "");
  return isStruct ? [unknown(type)] : typed(flow.values(expr, frame), type);
}

/** Follows the syntax that builds a list. Value flow would tell what is in it, but not what was left out. */
export class ListEdit {
  /** The objects whose finalizers it was made from. */
  readonly owners: Value[] = [];
  readonly added: Value[] = [];
  /** Whether it may lack some that the object had. */
  shrinks = false;
  /** It comes from a parameter, so only a caller can tell the rest. */
  fromCallers = false;
  /** The runs in which it shrinks, where the names that it loses are to be found. */
  private readonly filters = new Set<Frame>();
  private readonly seen = new Set<Node>();

  constructor(
    private readonly flow: Flow,
    list: Expr,
    frame: Frame,
  ) {
    this.follow(list, frame, 0);
  }

  /** The names that the list is searched for where it shrinks. None means that they are not known. */
  removed(): Value[] {
    return [...this.filters].flatMap((frame) => soughtIn(this.flow, frame));
  }

  private shrink(frame: Frame): void {
    this.shrinks = true;
    this.filters.add(frame);
  }

  private follow(expr: Expr, frame: Frame, steps: number, result = 0): void {
    if (this.seen.has(expr)) return;
    this.seen.add(expr);
    if (steps > MOST_STEPS) this.shrinks = true;
    else if (expr.kind === "Ident") this.variable(expr, frame, steps + 1);
    else if (expr.kind === "Call") this.call(expr, frame, steps + 1, result);
    else if (expr.kind === "Selector" && expr.name.name === "Finalizers") this.own(expr.base, frame);
    else if (expr.kind === "Slice") {
      this.shrink(frame);
      this.follow(expr.base, frame, steps);
    } else this.added.push(...elementsOf(this.flow, this.flow.values(expr, frame)));
  }

  private own(owner: Expr, frame: Frame): void {
    this.owners.push(...valuesOf(this.flow, withoutMeta(owner), frame));
  }

  private variable(node: Ident, frame: Frame, steps: number): void {
    const symbol = this.flow.checker.names.lookup(node, frame.func);
    if (symbol?.kind !== "variable") return;
    const home = frame.enclosing(symbol.func) ?? this.flow.frameOf(symbol.func);
    for (const { source } of symbol.writes) {
      if (source.kind === "expr") this.follow(source.expr, home, steps, source.index);
      if (source.kind !== "argument") continue;
      const isVariadic = symbol.type?.kind === "Ellipsis";
      const passed = isVariadic ? undefined : home.call?.node.args[source.index];
      if (passed && home.call) this.follow(passed, home.call.caller, steps);
      else if (isVariadic) this.added.push(...elementsOf(this.flow, this.flow.values(node, frame)));
      else this.fromCallers = true;
    }
  }

  private call(call: Call, frame: Frame, steps: number, result: number): void {
    const name = lastName(call.callee) ?? "";
    const [first, ...rest] = call.args;
    if (name === "GetFinalizers" && call.callee.kind === "Selector") this.own(call.callee.base, frame);
    if (name === "GetFinalizers" || name === "make") return;
    const { frames } = enteredBy(this.flow, call, frame);
    for (const entered of frames)
      for (const { results, start } of this.flow.checker.bodyOf(entered.func).returns) {
        const named = this.flow.checker.bodyOf(entered.func).results[result];
        const returned: Expr | undefined =
          results[result] ?? (named && { kind: "Ident", name: named.name, start, end: start, symbol: undefined });
        if (returned) this.follow(returned, entered, steps);
      }
    if (frames.length > 0) return;
    if (first) this.follow(first, frame, steps);
    if (/^(append|Add|Append|Insert|Union)/.test(name))
      for (const item of rest) call.spread ? this.follow(item, frame, steps) : this.item(item, frame, steps);
    else if (!/^(Clone|Compact|Sorted|Uniq)/.test(name)) this.shrink(frame);
  }

  /** An item that is taken from the object's own list is one that a filter keeps. Any other is new. */
  private item(item: Expr, frame: Frame, steps: number): void {
    const from = collectionBehind(this.flow, item, frame);
    const owners = this.owners.length;
    if (!from) this.added.push(...this.flow.values(item, frame));
    else {
      const added = this.added.length;
      const isKnown = this.seen.has(from);
      this.follow(from, frame, steps);
      if (isKnown || this.owners.length > owners || this.added.length === added) this.shrink(frame);
    }
  }
}

/** `x` for `x.ObjectMeta` and `x.GetObjectMeta()`. */
export function withoutMeta(expr: Expr): Expr {
  const named = expr.kind === "Call" ? expr.callee : expr;
  return named.kind === "Selector" && /^(Get)?ObjectMeta$/.test(named.name.name) ? named.base : expr;
}

/** The list that `list[i]`, or the variable of a `range`, is an item of. */
function collectionBehind(flow: Flow, item: Expr, frame: Frame): Expr | undefined {
  if (item.kind === "Index") return item.base;
  const symbol = item.kind === "Ident" ? flow.checker.names.lookup(item, frame.func) : undefined;
  const source = symbol?.kind === "variable" ? symbol.writes[0]?.source : undefined;
  return source?.kind === "element" ? source.collection : undefined;
}

/** The strings that a function compares a list's items with, or looks up in a list of finalizers. */
function soughtIn(flow: Flow, frame: Frame): Value[] {
  const { func } = frame;
  const { closures } = flow.checker.bodyOf(func);
  const found: Value[] = [];
  const isItem = (expr: Expr): boolean => {
    const symbol = expr.kind === "Ident" ? flow.checker.names.lookup(expr, func) : undefined;
    const isPredicateArgument = symbol?.kind === "variable" && symbol.role === "parameter" && symbol.func.parent;
    return Boolean(isPredicateArgument) || collectionBehind(flow, expr, frame) !== undefined;
  };
  const visit = (node: Node): void => {
    const closure = node.kind === "FuncLit" ? closures.get(node) : undefined;
    if (closure) return void found.push(...soughtIn(flow, frame.closure(closure)));
    const [list, name] = node.kind === "Call" && node.args.length === 2 ? node.args : [];
    const isLookup = node.kind === "Call" && lastName(node.callee) !== "append";
    if (isLookup && list && /finalizers/i.test(textOf({ func, node: list }))) found.push(...flow.values(name, frame));
    if (node.kind === "Binary" && /^[=!]=$/.test(node.op) && [node.left, node.right].some(isItem))
      found.push(...flow.values(node.left, frame), ...flow.values(node.right, frame));
    forEachChild(node, visit);
  };
  forEachChild(func.node, visit);
  return found.filter((value) => value.kind === "constant" && typeof value.value === "string" && value.value !== "");
}
