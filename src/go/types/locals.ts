import type * as ast from "../syntax/ast.ts";
import { spelledOut } from "../syntax/implied.ts";
import type { Body } from "./body.ts";
import type { Exit } from "./exits.ts";
import { addressIn, declare, type Func, localSymbol, type Source, type Variable } from "./symbols.ts";

/** Declares a function's variables, and notes what is written to them, while its body is read. */
export class Locals {
  /** Where the innermost block ends, and with it the names that it declares. */
  blockEnd: number;

  constructor(
    private readonly func: Func,
    private readonly body: Body,
  ) {
    this.blockEnd = func.node.end;
  }

  scoped(end: number, read: () => Exit[]): Exit[] {
    const outer = this.blockEnd;
    this.blockEnd = end;
    const exits = read();
    this.blockEnd = outer;
    return exits;
  }

  declareSignature(node: ast.FuncDecl | ast.FuncLit, offset: number): void {
    const add = ({ name, type }: ast.Field, role: Variable["role"], source: Source): Variable | undefined =>
      name && this.declare(name, role, type, source, offset);
    if (node.kind === "FuncDecl" && node.receiver) add(node.receiver, "receiver", { kind: "argument", index: -1 });
    for (const [index, field] of node.type.params.entries()) add(field, "parameter", { kind: "argument", index });
    this.body.results = node.type.results.flatMap((field) => add(field, "result", { kind: "zero" }) ?? []);
  }

  declare(
    node: ast.Ident,
    role: Variable["role"],
    type: ast.Expr | undefined,
    source: Source,
    offset: number,
  ): Variable {
    const { func } = this;
    const writes = [{ func, target: node, offset, source }];
    const isFunction = source.kind === "expr" ? source.expr.kind === "FuncLit" : type?.kind === "FuncType";
    const uses = isFunction ? [] : undefined;
    const { name } = node;
    const variable: Variable = { kind: "variable", name, role, func, node, type, resolved: undefined, uses, writes };
    if (isFunction) this.body.functionVariables.push(variable);
    declare(func, name, variable, offset, this.blockEnd);
    return variable;
  }

  write(target: ast.Expr, source: Source, offset: number): void {
    const place =
      target.kind === "Unary" && target.op === "*" && target.operand.kind === "Ident" ? target.operand : target;
    const write = { func: this.func, target, offset, source };
    const symbol = place.kind === "Ident" ? localSymbol(place, this.func) : undefined;
    const isLocal = symbol?.kind === "variable";
    if (isLocal) symbol.writes.push(write);
    // `*p = v` also changes what the caller passed.
    if (!isLocal || place !== target) this.body.writes.push(write);
    const pointed = isLocal && place !== target ? addressIn(symbol) : undefined;
    if (pointed) this.write(pointed, { kind: "changed" }, offset);
  }

  assign(target: ast.Expr, source: Source, defines: boolean, offset: number): void {
    if (target.kind === "Ident" && target.name === "_") return;
    if (defines && target.kind === "Ident" && !this.isInBlock(target))
      this.declare(target, "local", undefined, source, offset);
    else this.write(target, source, offset);
  }

  /** `x |= y` is `x = x | y` where it happens once at most. A count that goes on and on may be anything. */
  change(target: ast.Expr, node: ast.Assign, repeats: boolean): Source {
    const variable = target.kind === "Ident" ? localSymbol(target, this.func) : undefined;
    const isOwn = variable?.kind === "variable" && variable.func === this.func;
    return isOwn && !repeats ? { kind: "expr", expr: spelledOut(target, node), index: 0 } : { kind: "changed" };
  }

  private isInBlock({ name }: ast.Ident): boolean {
    return this.func.names.get(name)?.some(({ to }) => to === this.blockEnd) === true;
  }
}
