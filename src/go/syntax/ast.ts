// The syntax tree of a Go file. Types are expressions, as in go/ast; parentheses leave no node.

import type { Callee } from "../types/checker.ts";
import type { GoSymbol } from "../types/symbols.ts";

interface Span {
  /** Offsets into the file's text, the end excluded. */
  start: number;
  end: number;
}

export interface Ident extends Span {
  kind: "Ident";
  name: string;
  /** What it stands for, once that is looked up; null for a predeclared name. A table beside the tree is far slower. */
  symbol: GoSymbol | null | undefined;
}
/** For a string, `value` is the text with its escapes decoded; for the others, the source text. */
export interface Literal extends Span {
  kind: "Literal";
  type: "string" | "int" | "float" | "imaginary" | "char";
  value: string;
}
/** `type` is absent where the enclosing literal implies it. */
export interface Composite extends Span {
  kind: "Composite";
  type: Expr | undefined;
  elements: { key: Expr | undefined; value: Expr }[];
}
export interface FuncLit extends Span {
  kind: "FuncLit";
  type: FuncType;
  body: Block;
}
export interface Selector extends Span {
  kind: "Selector";
  base: Expr;
  name: Ident;
}
/** An element, or an instantiation of a generic. */
export interface Index extends Span {
  kind: "Index";
  base: Expr;
  indices: Expr[];
}
export interface Slice extends Span {
  kind: "Slice";
  base: Expr;
  low: Expr | undefined;
  high: Expr | undefined;
  max: Expr | undefined;
}
/** `type` is absent in `x.(type)`. */
export interface TypeAssert extends Span {
  kind: "TypeAssert";
  base: Expr;
  type: Expr | undefined;
}
export interface Call extends Span {
  kind: "Call";
  callee: Expr;
  args: Expr[];
  /** The last argument ends in `...`. */
  spread: boolean;
  /** What it calls, once the checker has worked that out. */
  target: Callee | undefined;
}
/** `*x` is a dereference or a pointer type, and `~T` appears in constraints. */
export interface Unary extends Span {
  kind: "Unary";
  op: string;
  operand: Expr;
}
export interface Binary extends Span {
  kind: "Binary";
  op: string;
  left: Expr;
  right: Expr;
}
/** `length` is absent for a slice, and an Ellipsis for `[...]T`. */
export interface ArrayType extends Span {
  kind: "ArrayType";
  length: Expr | undefined;
  element: Expr;
}
export interface Ellipsis extends Span {
  kind: "Ellipsis";
  element: Expr | undefined;
}
export interface MapType extends Span {
  kind: "MapType";
  key: Expr;
  value: Expr;
}
export interface ChanType extends Span {
  kind: "ChanType";
  element: Expr;
}
export interface StructType extends Span {
  kind: "StructType";
  fields: Field[];
}
/** A method has one name and a FuncType; an embedded interface or a union has no name. */
export interface InterfaceType extends Span {
  kind: "InterfaceType";
  fields: Field[];
}
export interface FuncType extends Span {
  kind: "FuncType";
  params: Field[];
  results: Field[];
}
/** One name each: `a, b int` is two fields that share their type. Embedded fields and bare parameters have none. */
export interface Field {
  name: Ident | undefined;
  type: Expr;
  tag: string | undefined;
}

export type Expr =
  | Ident
  | Literal
  | Composite
  | FuncLit
  | Selector
  | Index
  | Slice
  | TypeAssert
  | Call
  | Unary
  | Binary
  | ArrayType
  | Ellipsis
  | MapType
  | ChanType
  | StructType
  | InterfaceType
  | FuncType;

export interface Block extends Span {
  kind: "Block";
  statements: Stmt[];
}
export interface ExprStmt extends Span {
  kind: "ExprStmt";
  expr: Expr;
}
/** `op` is `=`, `:=`, `+=` and so on, or `++` and `--`, which have nothing on the right. */
export interface Assign extends Span {
  kind: "Assign";
  op: string;
  left: Expr[];
  right: Expr[];
}
export interface Send extends Span {
  kind: "Send";
  channel: Expr;
  value: Expr;
}
export interface Deferred extends Span {
  kind: "Deferred";
  keyword: "go" | "defer";
  call: Expr;
}
export interface Return extends Span {
  kind: "Return";
  results: Expr[];
}
export interface Branch extends Span {
  kind: "Branch";
  keyword: "break" | "continue" | "goto" | "fallthrough";
  label: string | undefined;
}
export interface Labeled extends Span {
  kind: "Labeled";
  label: string;
  statement: Stmt | undefined;
}
export interface If extends Span {
  kind: "If";
  init: Stmt | undefined;
  condition: Expr;
  body: Block;
  otherwise: If | Block | undefined;
}
/** `values` is empty for `default`. */
export interface Case extends Span {
  kind: "Case";
  values: Expr[];
  statements: Stmt[];
}
export interface Switch extends Span {
  kind: "Switch";
  init: Stmt | undefined;
  tag: Expr | undefined;
  cases: Case[];
}
/** `switch binding := subject.(type)`. */
export interface TypeSwitch extends Span {
  kind: "TypeSwitch";
  init: Stmt | undefined;
  binding: Ident | undefined;
  subject: Expr;
  cases: Case[];
}
/** `operation` is absent for `default`. */
export interface SelectCase extends Span {
  kind: "SelectCase";
  operation: Stmt | undefined;
  statements: Stmt[];
}
export interface Select extends Span {
  kind: "Select";
  cases: SelectCase[];
}
export interface For extends Span {
  kind: "For";
  init: Stmt | undefined;
  condition: Expr | undefined;
  post: Stmt | undefined;
  body: Block;
}
export interface Range extends Span {
  kind: "Range";
  key: Expr | undefined;
  value: Expr | undefined;
  /** `:=` rather than `=`. */
  defines: boolean;
  collection: Expr;
  body: Block;
}
/** One line of a `var` or `const` group. A constant that repeats the line above shares its type and values. */
export interface ValueSpec extends Span {
  kind: "ValueSpec";
  keyword: "var" | "const";
  names: Ident[];
  type: Expr | undefined;
  values: Expr[];
  /** Its position in its group, which is the value of `iota`. */
  iota: number;
}
export interface TypeSpec extends Span {
  kind: "TypeSpec";
  name: Ident;
  typeParams: Field[];
  alias: boolean;
  type: Expr;
}

/** A grouped declaration inside a function gives one statement for each of its lines. Empty statements give none. */
export type Stmt =
  | Block
  | ExprStmt
  | Assign
  | Send
  | Deferred
  | Return
  | Branch
  | Labeled
  | If
  | Switch
  | TypeSwitch
  | Select
  | For
  | Range
  | ValueSpec
  | TypeSpec;

export interface FuncDecl extends Span {
  kind: "FuncDecl";
  name: Ident;
  receiver: Field | undefined;
  typeParams: Field[];
  type: FuncType;
  /** Parses the body on first use. Gives nothing if there is none, or if it does not parse (see the file's errors). */
  body(): Block | undefined;
}

export interface Import extends Span {
  /** The name given in the file, which may be `.` or `_`. */
  alias: string | undefined;
  path: string;
}

export interface SyntaxProblem {
  offset: number;
  message: string;
}

/** What stands above a file's first declaration. */
export interface FileHeader {
  packageName: string;
  imports: Import[];
  /** The offset of the `package` keyword. Build constraints and "Code generated" comments come before it. */
  packageStart: number;
}

export interface SyntaxFile extends FileHeader {
  declarations: (FuncDecl | ValueSpec | TypeSpec)[];
  /** A declaration that does not parse is left out and noted here. The list grows as bodies are parsed. */
  errors: SyntaxProblem[];
}

export type Node = Expr | Stmt | Case | SelectCase | FuncDecl;
