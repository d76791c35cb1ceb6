import type { GoPackage } from "../program/package.ts";
import type { SourceFile } from "../program/source-file.ts";
import type {
  Call,
  Composite,
  Expr,
  FuncDecl,
  FuncLit,
  FuncType,
  Ident,
  Node,
  Selector,
  TypeSpec,
  ValueSpec,
} from "../syntax/ast.ts";
import type { Type } from "./type.ts";

/** Where names are looked up: a function or a type declaration, then what encloses it, then the file. */
export interface Scope {
  file: SourceFile;
  parent: Func | undefined;
  /** Each name's declarations, with the offsets between which they are visible. */
  names: Map<string, { symbol: GoSymbol; from: number; to: number }[]>;
}

/** A function, a method, a closure, or the initializer of a package-level variable or constant. */
export interface Func extends Scope {
  kind: "func";
  name: string;
  node: FuncDecl | FuncLit | ValueSpec;
  signature: FuncType | undefined;
  /** The type that declares this method. */
  owner: TypeDecl | undefined;
  /** Its own. Those of a method's receiver are its owner's. */
  typeParams: TypeParam[];
}

export interface Variable {
  kind: "variable";
  name: string;
  role: "local" | "parameter" | "receiver" | "result" | "global" | "constant";
  /** The function that declares it; for a package-level name, its initializer. */
  func: Func;
  node: Node;
  type: Expr | undefined;
  /** Its type, once the checker has worked that out. */
  resolved: Type | undefined;
  /** In source order. A global has its initializer here, and the call graph knows the rest. */
  writes: Write[];
  /** For a variable that is declared as a closure or with a function type: where it is called or handed on. */
  uses: Site<Call | Ident>[] | undefined;
}

export interface TypeDecl extends Scope {
  kind: "type";
  name: string;
  /** Its import path and name. */
  key: string;
  spec: TypeSpec;
  typeParams: TypeParam[];
  methods: Map<string, Func>;
  /** The interfaces that it is declared to implement. */
  assertions: Site<Expr>[];
}

export interface TypeParam {
  kind: "typeParam";
  index: number;
  owner: Func | TypeDecl;
  constraint: Expr | undefined;
}

/** An imported package. `source` is absent for one that is outside the repository or is not followed. */
export interface Imported {
  kind: "import";
  path: string;
  source: GoPackage | undefined;
}

/** A name declared by a package whose source is not read. */
export interface ForeignName {
  kind: "foreign";
  path: string;
  name: string;
}

export type GoSymbol = Func | Variable | TypeDecl | TypeParam | Imported | ForeignName;

/** What a write stores. */
export type Source =
  /** `index` picks one of several results. */
  | { kind: "expr"; expr: Expr; index: number }
  | { kind: "key" | "element"; collection: Expr }
  | { kind: "zero" }
  | { kind: "argument"; index: number }
  /** The variable of a type switch, in the case that lists `types`. */
  | { kind: "narrowed"; subject: Expr; types: Expr[] }
  /** The target's address goes to a call or into a literal, which may write through it. */
  | { kind: "address"; holder: Call | Composite; pointer: Expr }
  /** `+=`, `++` and the like. */
  | { kind: "changed" };

export interface Write {
  func: Func;
  target: Node;
  /** Where the write has taken effect. */
  offset: number;
  source: Source;
}

/** A node with the function that holds it. */
export interface Site<T extends Node = Node> {
  func: Func;
  node: T;
}

export function declare(scope: Scope, name: string, symbol: GoSymbol, from = 0, to = scope.file.text.length): void {
  if (name === "_") return;
  const declarations = scope.names.get(name);
  if (declarations) declarations.push({ symbol, from, to });
  else scope.names.set(name, [{ symbol, from, to }]);
}

/** What a name stands for, if a function or a type declaration around it declares it. */
export function localSymbol(node: Ident, scope: Scope): GoSymbol | undefined {
  const { name, start } = node;
  for (let current: Scope | undefined = scope; current; current = current.parent) {
    const namesakes = current.names.get(name);
    // This is the hottest loop of the analysis, so it makes no closure.
    for (let index = namesakes ? namesakes.length - 1 : -1; index >= 0; index--) {
      const visible = namesakes?.[index];
      if (!visible || start < visible.from || start >= visible.to) continue;
      node.symbol = visible.symbol;
      return visible.symbol;
    }
  }
  return undefined;
}

/** The first of a function's variables whose declaration stores what is looked for. */
export function declaredWith(func: Func, isWanted: (source: Source) => boolean): Variable | undefined {
  for (const namesakes of func.names.values())
    for (const { symbol } of namesakes)
      if (symbol.kind === "variable" && symbol.writes[0] && isWanted(symbol.writes[0].source)) return symbol;
  return undefined;
}

/** The variable that a `range` loop over this collection declares for its keys or its elements. */
export function loopVariable(func: Func, part: "key" | "element", collection: Expr): Variable | undefined {
  return declaredWith(func, (source) => source.kind === part && source.collection === collection);
}

/** The field or variable `x`, for a variable that is declared as `p := &x`. */
export function addressIn({ writes: [first] }: Variable): Ident | Selector | undefined {
  const value = first?.source.kind === "expr" ? first.source.expr : undefined;
  const place = value?.kind === "Unary" && value.op === "&" ? value.operand : undefined;
  return place?.kind === "Ident" || place?.kind === "Selector" ? place : undefined;
}

/** Whether an expression is just the name of one of the function's own parameters, or of its receiver. */
export function isParameter(expr: Expr | undefined, func: Func): boolean {
  const symbol = expr?.kind === "Ident" ? localSymbol(expr, func) : undefined;
  return symbol?.kind === "variable" && symbol.func === func && symbol.writes[0]?.source.kind === "argument";
}

/** Whether the function is `outer` or one of its closures. */
export function isWithin(func: Func | undefined, outer: Func): boolean {
  return func !== undefined && (func === outer || isWithin(func.parent, outer));
}

export function spans(node: { start: number; end: number }, offset: number): boolean {
  return node.start <= offset && offset < node.end;
}

export function textOf({ func, node }: Site): string {
  return func.file.text.slice(node.start, node.end);
}

export function funcText(func: Func): string {
  return textOf({ func, node: func.node });
}

/** The last name in `f`, `a.b.f` or `f[T]`. */
export function lastName(expr: Node | undefined): string | undefined {
  if (expr?.kind === "Index") return lastName(expr.base);
  if (expr?.kind === "Unary") return lastName(expr.operand);
  if (expr?.kind === "Selector") return expr.name.name;
  return expr?.kind === "Ident" ? expr.name : undefined;
}
