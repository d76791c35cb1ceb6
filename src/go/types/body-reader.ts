import type * as ast from "../syntax/ast.ts";
import { entryCondition } from "../syntax/implied.ts";
import { forEachChild } from "../syntax/walk.ts";
import { type Body, emptyBody } from "./body.ts";
import { type Exit, endsRound, endsSwitch, endsWell, isFailure, isValidation, leaving } from "./exits.ts";
import { type Guard, type Test, testOfSelect } from "./guard.ts";
import { Jumps } from "./jumps.ts";
import { Locals } from "./locals.ts";
import { newFunc, newTypeDecl, sourceAt } from "./names.ts";
import { declare, type Func, localSymbol, type Source } from "./symbols.ts";

/** More ways out of one statement than this tell nothing about what follows it. */
const MOST_EXITS = 32;

/** Fills a function's Body, and those of its closures, in one walk. */
export class BodyReader {
  private readonly body = emptyBody();
  private readonly locals: Locals;
  private guard: Guard | undefined;
  private readonly jumps = new Jumps();

  constructor(
    private readonly func: Func,
    private readonly bodies: Map<Func, Body>,
  ) {
    this.locals = new Locals(func, this.body);
  }

  read(): Body {
    const { node } = this.func;
    this.bodies.set(this.func, this.body);
    if (node.kind === "ValueSpec") {
      for (const value of node.values) this.expr(value);
      if (node.type && node.values.length === 0) this.body.zeroTypes.push(node.type);
      return this.body;
    }
    const block = node.kind === "FuncLit" ? node.body : node.body();
    if (block) {
      this.locals.declareSignature(node, block.start);
      this.statements(block.statements);
    }
    return this.body;
  }

  /** Runs `read` with a test in force over a stretch of code, and adds the test to the exits found there. */
  private guarded(test: Test, span: { start: number; end: number }, read: () => Exit[]): Exit[] {
    const outer = this.guard;
    this.open(test, span.start, span.end);
    const exits = read();
    this.guard = outer;
    for (const exit of exits) exit.tests.unshift(test);
    return exits;
  }

  private open(test: Test, start: number, end: number): void {
    this.guard = { test, start, end, parent: this.guard };
    this.body.guards.push(this.guard);
  }

  private statements(statements: ast.Stmt[]): Exit[] {
    const outer = this.guard;
    const all: Exit[] = [];
    for (const statement of statements) {
      if (statement.kind === "Labeled") this.land(statement);
      const found = this.statement(statement);
      if (found.length === 0) continue;
      const exits = found.filter((exit) => !isValidation(exit));
      if (exits.length === 0 || exits.length > MOST_EXITS) continue;
      // An exit is certain only if no earlier one was taken, but then control does not get past either.
      all.push(...exits);
      if (statement === statements.at(-1) || exits.some(({ tests }) => tests.length === 0)) continue;
      this.open({ kind: "past", exits: exits.map(({ tests }) => [...tests]) }, statement.end, this.locals.blockEnd);
    }
    this.guard = outer;
    return this.jumps.outOf(statements, all);
  }

  /** A goto gets to its label without passing the tests that stand in between. */
  private land(label: ast.Labeled): void {
    const skipped = this.jumps.land(label);
    for (; this.guard && this.guard.start > skipped; this.guard = this.guard.parent) this.guard.end = label.start;
  }

  private statement(node: ast.Stmt | undefined): Exit[] {
    switch (node?.kind) {
      case "Block":
        return this.locals.scoped(node.end, () => this.statements(node.statements));
      case "If":
        return this.locals.scoped(node.end, () => this.ifStatement(node));
      case "Switch":
      case "TypeSwitch":
      case "Select":
        return this.locals.scoped(node.end, () => leaving(this.cases(node), endsSwitch));
      case "For":
      case "Range":
        return this.locals.scoped(node.end, () => leaving(this.loop(node), endsRound));
      case "Labeled":
        return leaving(
          this.statement(node.statement),
          ({ keyword, label }) => keyword !== "goto" && label === node.label,
        );
      case "Branch":
        return this.jumps.exitsOf(node);
      case "Return":
        this.body.returns.push(node);
        for (const result of node.results) this.expr(result);
        return [{ keyword: "return", tests: [], fails: isFailure(node, this.func) }];
      case "ExprStmt":
        this.expr(node.expr);
        return endsWell(node.expr) ? [{ keyword: "return", tests: [] }] : [];
      default:
        if (node) this.simpleStatement(node);
        return [];
    }
  }

  private simpleStatement(node: ast.Stmt): void {
    if (node.kind === "Assign") this.assignment(node);
    else if (node.kind === "TypeSpec")
      declare(
        this.func,
        node.name.name,
        newTypeDecl(node, this.func.file, this.func),
        node.start,
        this.locals.blockEnd,
      );
    else if (node.kind === "ValueSpec") {
      for (const value of node.values) this.expr(value);
      if (node.type && node.values.length === 0) this.body.zeroTypes.push(node.type);
      for (const [index, name] of node.names.entries())
        this.locals.declare(name, "local", node.type, sourceAt(node.values, index), node.end);
    } else forEachChild(node, (child) => this.expr(child));
    if (node.kind === "Send") this.body.sends.push(node.channel);
  }

  private assignment(node: ast.Assign): void {
    const { op, left, right, end } = node;
    for (const value of right) this.expr(value);
    left.forEach((target, index) => {
      const source: Source =
        op === "=" || op === ":=" ? sourceAt(right, index) : this.locals.change(target, node, this.mayRepeat());
      this.assign(target, source, op === ":=", end);
    });
  }

  /** Whether the statement that is being read may run more than once in one run of the function. */
  private mayRepeat(): boolean {
    for (let guard = this.guard; guard; guard = guard.parent) if (guard.test.kind === "loop") return true;
    return this.jumps.mayLeadBack;
  }

  private assign(target: ast.Expr, source: Source, defines: boolean, offset: number): void {
    if (target.kind !== "Ident") this.notFunction(target);
    this.locals.assign(target, source, defines, offset);
  }

  private ifStatement({ init, condition, body, otherwise }: ast.If): Exit[] {
    this.statement(init);
    this.expr(condition);
    const branch = (holds: boolean, node: ast.Stmt): Exit[] =>
      this.guarded({ kind: "condition", expr: condition, holds }, node, () => this.statement(node));
    return otherwise ? branch(true, body).concat(branch(false, otherwise)) : branch(true, body);
  }

  private cases(node: ast.Switch | ast.TypeSwitch | ast.Select): Exit[] {
    if (node.kind === "Select" && node.cases.length === 0) return [{ keyword: "return", tests: [] }];
    if (node.kind === "Select")
      return node.cases.flatMap((one) => this.oneCase(testOfSelect(one), one, () => this.statement(one.operation)));
    this.statement(node.init);
    const subject = node.kind === "Switch" ? node.tag : node.subject;
    if (subject) this.expr(subject);
    const all = node.cases.flatMap(({ values }) => values);
    return node.cases.flatMap((one, index) => {
      const { values } = one;
      const earlier = node.kind === "Switch" && !node.tag ? all.filter(({ start }) => start < one.start) : [];
      const excluded = values.length === 0 ? all : earlier;
      if (node.kind === "TypeSwitch") {
        const source: Source = { kind: "narrowed", subject: node.subject, types: values };
        const bind = (): unknown =>
          node.binding && this.locals.declare(node.binding, "local", undefined, source, one.start);
        return this.oneCase({ kind: "type", subject: node.subject, values, excluded }, one, bind);
      }
      for (const value of values) this.expr(value);
      const above = node.cases[index - 1]?.statements.at(-1);
      const fallenInto = above?.kind === "Branch" && above.keyword === "fallthrough";
      return this.oneCase(fallenInto ? { kind: "chance" } : { kind: "case", tag: node.tag, values, excluded }, one);
    });
  }

  private oneCase(test: Test, node: ast.Case | ast.SelectCase, prepare?: () => unknown): Exit[] {
    const start = (node.kind === "Case" ? node.values.at(-1)?.end : undefined) ?? node.start;
    return this.locals.scoped(node.end, () =>
      this.guarded(test, { start, end: node.end }, () => {
        prepare?.();
        return this.statements(node.statements);
      }),
    );
  }

  private loop(node: ast.For | ast.Range): Exit[] {
    const collection = node.kind === "Range" ? node.collection : undefined;
    if (node.kind === "For") {
      this.statement(node.init);
      if (node.condition) this.expr(node.condition);
    } else {
      this.expr(node.collection);
      const { key, value, defines, body } = node;
      if (key) this.assign(key, { kind: "key", collection: node.collection }, defines, body.start);
      if (value) this.assign(value, { kind: "element", collection: node.collection }, defines, body.start);
    }
    // The condition and the post statement run again too, so they count as inside the loop.
    const start = node.kind === "For" ? (node.init?.end ?? node.start) : node.body.start;
    const entry = node.kind === "For" ? entryCondition(node) : undefined;
    return this.guarded({ kind: "loop", collection, entry }, { start, end: node.end }, () => {
      if (node.kind === "For") this.statement(node.post);
      return this.statement(node.body);
    });
  }

  private expr(node: ast.Node): void {
    switch (node.kind) {
      case "Ident":
        this.mention(node);
        return;
      case "Selector":
        this.body.mentions.push(node);
        this.notFunction(node.base);
        return;
      case "Call":
        this.call(node);
        return;
      case "Composite":
        this.composite(node);
        return;
      case "FuncLit": {
        const closure = newFunc(this.func.name, node, this.func.file, this.func);
        this.body.closures.set(node, closure);
        new BodyReader(closure, this.bodies).read();
        return;
      }
      case "Binary":
        this.binary(node);
        return;
      case "TypeAssert":
        this.expr(node.base);
        return;
      case "Literal":
        return;
      case "Unary":
        this.notFunction(node.operand);
        return;
      default:
        if (!node.kind.endsWith("Type")) forEachChild(node, (child) => this.expr(child));
    }
  }

  /** A local variable is no news to the call graph, and most names are one. */
  private mention(node: ast.Ident): void {
    const local = localSymbol(node, this.func);
    if (local?.kind === "variable") local.uses?.push({ func: this.func, node });
    else if (!local && node.name !== "nil") this.body.mentions.push(node);
  }

  /** Reads what is selected from or compared. It is no method value, so its type need not be worked out. */
  private notFunction(node: ast.Expr): void {
    if (node.kind !== "Selector") this.expr(node);
    else if (node.base.kind !== "Ident") this.notFunction(node.base);
    else if (!localSymbol(node.base, this.func)) this.expr(node);
  }

  private binary({ op, left, right }: ast.Binary): void {
    this.notFunction(left);
    const readRight = (): Exit[] => {
      this.notFunction(right);
      return [];
    };
    if (op === "&&" || op === "||")
      this.guarded({ kind: "condition", expr: left, holds: op === "&&" }, right, readRight);
    else readRight();
  }

  private call(node: ast.Call): void {
    this.body.calls.push(node);
    // What is called is not thereby a function value.
    const callee = node.callee.kind === "Index" ? node.callee.base : node.callee;
    if (callee.kind === "Selector") this.notFunction(callee.base);
    else if (callee.kind !== "Ident") this.expr(callee);
    const local = callee.kind === "Ident" ? localSymbol(callee, this.func) : undefined;
    if (local?.kind === "variable") local.uses?.push({ func: this.func, node });
    if (node.callee.kind === "Index") for (const index of node.callee.indices) this.expr(index);
    for (const arg of node.args) this.operand(arg, node);
  }

  private composite(node: ast.Composite): void {
    this.body.composites.push(node);
    for (const { key, value } of node.elements) {
      if (key?.kind === "Composite" && !key.type) this.body.holders.set(key, { literal: node, isKey: true });
      if (value.kind === "Composite" && !value.type) this.body.holders.set(value, { literal: node, isKey: false });
      if (key && key.kind !== "Ident") this.expr(key);
      this.operand(value, node);
    }
  }

  private operand(pointer: ast.Expr, holder: ast.Call | ast.Composite): void {
    this.expr(pointer);
    if (pointer.kind !== "Unary" || pointer.op !== "&") return;
    const { operand } = pointer;
    if (operand.kind === "Ident" || operand.kind === "Selector")
      this.locals.write(operand, { kind: "address", holder, pointer }, holder.end);
  }
}
