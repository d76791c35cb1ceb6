import type { Call, Composite, Expr, Selector } from "../syntax/ast.ts";
import { type Body, emptyBody } from "./body.ts";
import { BodyReader } from "./body-reader.ts";
import { DeclaredTypes, type Member } from "./declared.ts";
import { inferBindings } from "./infer.ts";
import type { Names } from "./names.ts";
import { spellOutEmbedded } from "./promoted.ts";
import { type Func, type GoSymbol, lastName, type Source, type Variable } from "./symbols.ts";
import { type Bindings, basic, NO_BINDINGS, pointee, type Type, UNKNOWN_TYPE } from "./type.ts";

const COMPARISONS = new Set(["==", "!=", "<", "<=", ">", ">=", "&&", "||"]);

/** What a call's syntax and declared types say about its target. */
export type Callee =
  | { kind: "conversion"; type: Type }
  | { kind: "builtin"; name: string }
  | { kind: "func"; func: Func; bindings: Bindings }
  /** A method of an interface or of a foreign type: which code runs depends on the receiver's value. */
  | { kind: "method"; selector: Selector; receiver: Type; member: Member }
  | { kind: "foreign"; path: string; name: string }
  /** A function held in a variable or a field, or just returned. */
  | { kind: "value" };

/** Gives expressions their static types, on demand. What comes out of foreign code has an unknown type. */
export class Checker {
  readonly types: DeclaredTypes;
  private readonly bodies = new Map<Func, Body>();
  private readonly typed = new Map<Expr, Type>();
  private readonly implied = new Map<Composite, Composite[]>();

  constructor(readonly names: Names) {
    this.types = new DeclaredTypes(names);
  }

  bodyOf(func: Func): Body {
    const known = this.bodies.get(func);
    if (known) return known;
    if (func.node.kind === "ValueSpec" || !this.isOpaque(func)) return new BodyReader(func, this.bodies).read();
    return emptyBody();
  }

  /** Whether calls to this function are left to the library models, though its signature is read. */
  isOpaque(func: Func): boolean {
    return this.names.policy.readsOnlyTypes(func.file.package);
  }

  typeOf(expr: Expr, func: Func): Type {
    // A name or a literal is quicker to work out again than to remember.
    if (expr.kind === "Ident" || expr.kind === "Literal") return this.typeOnce(expr, func);
    let type = this.typed.get(expr);
    if (!type) {
      type = this.typeOnce(expr, func);
      this.typed.set(expr, type);
    }
    return type;
  }

  typeOfVariable(variable: Variable): Type {
    if (variable.resolved) return variable.resolved;
    const { type, func, writes } = variable;
    variable.resolved = UNKNOWN_TYPE; // ends a cycle of initializers
    if (!type && variable.role === "global") this.bodyOf(func);
    if (type) variable.resolved = this.types.resolve(type, func);
    else if (writes[0]) variable.resolved = this.typeOfSource(writes[0].source, func);
    return variable.resolved;
  }

  private typeOfSource(source: Source, func: Func): Type {
    switch (source.kind) {
      case "expr":
        if (source.index === 0) return this.typeOf(source.expr, func);
        return source.expr.kind === "Call" ? this.resultType(source.expr, func, source.index) : basic("bool");
      case "element":
        return this.elementType(this.typeOf(source.collection, func));
      case "key": {
        const shape = this.types.underlying(this.typeOf(source.collection, func));
        return shape.kind === "map" ? shape.key : UNKNOWN_TYPE;
      }
      case "narrowed":
        return source.types.length === 1 && source.types[0]
          ? this.types.resolve(source.types[0], func)
          : this.typeOf(source.subject, func);
      default:
        return UNKNOWN_TYPE;
    }
  }

  elementType(collection: Type): Type {
    const shape = this.types.underlying(collection);
    return shape.kind === "slice" || shape.kind === "map" ? shape.element : UNKNOWN_TYPE;
  }

  private typeOnce(expr: Expr, func: Func): Type {
    switch (expr.kind) {
      case "Ident":
        return expr.name === "true" || expr.name === "false"
          ? basic("bool")
          : this.typeOfSymbol(this.names.lookup(expr, func));
      case "Selector": {
        const symbol = this.names.symbolOf(expr, func);
        if (symbol) return this.typeOfSymbol(symbol);
        const member = this.memberOf(expr, func);
        const known =
          member.kind === "foreign" && this.names.policy.foreignField(this.typeOf(expr.base, func), expr.name.name);
        return known || typeOfMember(member);
      }
      case "Literal":
        return basic(expr.type === "string" ? "string" : "int");
      case "Composite":
        return this.literalType(expr, func);
      case "FuncLit":
        return this.types.resolve(expr.type, func);
      case "Index": {
        const base = this.typeOf(expr.base, func);
        return base.kind === "func" ? base : this.elementType(base);
      }
      case "Slice":
        return this.typeOf(expr.base, func);
      case "TypeAssert":
        return expr.type ? this.types.resolve(expr.type, func) : UNKNOWN_TYPE;
      case "Call":
        return this.resultType(expr, func, 0);
      case "Unary": {
        const operand = this.typeOf(expr.operand, func);
        if (expr.op === "&") return operand.kind === "unknown" ? operand : { kind: "pointer", element: operand };
        if (expr.op === "<-") return this.elementType(operand);
        return expr.op === "*" && operand.kind === "pointer" ? operand.element : operand;
      }
      case "Binary":
        return COMPARISONS.has(expr.op) ? basic("bool") : this.typeOf(expr.left, func);
      default:
        return UNKNOWN_TYPE;
    }
  }

  private typeOfSymbol(symbol: GoSymbol | undefined): Type {
    if (symbol?.kind === "variable") return this.typeOfVariable(symbol);
    return symbol?.kind === "func" ? signatureOf(symbol, NO_BINDINGS) : UNKNOWN_TYPE;
  }

  private literalType(literal: Composite, func: Func): Type {
    if (literal.type) return this.types.resolve(literal.type, func);
    const holder = this.bodyOf(func).holders.get(literal);
    const outer = holder ? this.types.underlying(this.typeOf(holder.literal, func)) : UNKNOWN_TYPE;
    return holder?.isKey && outer.kind === "map" ? outer.key : this.elementType(outer);
  }

  /** The literals that a struct's literal implies, by naming the fields of what it embeds. */
  impliedBy(literal: Composite, func: Func): Composite[] {
    const type = pointee(this.typeOf(literal, func));
    if (type.kind !== "named") return [];
    return this.implied.getOrInsertComputed(literal, () => {
      const implied = spellOutEmbedded(this.types, literal, type);
      for (const [inner, embedded] of implied) this.typed.set(inner, embedded);
      return [...implied.keys()];
    });
  }

  memberOf({ base, name }: Selector, func: Func): Member {
    // `T.Method` names a method too.
    const owner = this.types.isType(base, func) ? this.types.resolve(base, func) : this.typeOf(base, func);
    return this.types.member(owner, name.name);
  }

  calleeOf(call: Call, func: Func): Callee {
    call.target ??= this.calleeOnce(call.callee, func);
    return call.target;
  }

  private calleeOnce(written: Expr, func: Func): Callee {
    const expr = written.kind === "Index" ? written.base : written;
    const symbol = this.names.symbolOf(expr, func);
    if (symbol?.kind === "foreign") return symbol;
    if ((symbol || expr.kind !== "Selector") && this.types.isType(written, func))
      return { kind: "conversion", type: this.types.resolve(written, func) };
    if (symbol?.kind === "func") {
      const { importPath } = symbol.file.package;
      return this.isOpaque(symbol)
        ? { kind: "foreign", path: importPath, name: symbol.name }
        : { kind: "func", func: symbol, bindings: NO_BINDINGS };
    }
    if (expr.kind === "Ident" && !symbol) return { kind: "builtin", name: expr.name };
    if (expr.kind !== "Selector" || symbol) return { kind: "value" };
    const member = this.memberOf(expr, func);
    if (member.kind === "field") return { kind: "value" };
    if (member.kind === "method" && !this.isOpaque(member.func))
      return { kind: "func", func: member.func, bindings: member.bindings };
    return { kind: "method", selector: expr, receiver: this.typeOf(expr.base, func), member };
  }

  resultType(call: Call, func: Func, index: number): Type {
    const callee = this.calleeOf(call, func);
    const [first] = call.args;
    if (callee.kind === "conversion") return callee.type;
    if (callee.kind === "builtin") return first ? this.builtinType(callee.name, first, func) : UNKNOWN_TYPE;
    // Generated copy methods are not read, and all have this shape.
    if (callee.kind === "method" && lastName(call.callee) === "DeepCopy") return callee.receiver;
    const signature = this.types.underlying(this.typeOf(call.callee, func));
    const result = signature.kind === "func" ? signature.node.results[index] : undefined;
    if (signature.kind !== "func" || !result) return UNKNOWN_TYPE;
    const isGeneric = callee.kind === "func" && callee.func.typeParams.length > 0;
    const inferred = isGeneric ? inferBindings(this, callee.func, { func, node: call }) : NO_BINDINGS;
    return this.types.resolve(
      result.type,
      signature.scope,
      isGeneric ? new Map([...signature.bindings, ...inferred]) : signature.bindings,
    );
  }

  private builtinType(name: string, first: Expr, func: Func): Type {
    if (name === "append") return this.typeOf(first, func);
    if (name === "make") return this.types.resolve(first, func);
    if (name !== "new") return name === "len" ? basic("int") : UNKNOWN_TYPE;
    return {
      kind: "pointer",
      element: this.newsType(first, func) ? this.types.resolve(first, func) : this.typeOf(first, func),
    };
  }

  /** Whether the operand of `new` is a type. It may be a value; a foreign name is taken for a type. */
  newsType(operand: Expr, func: Func): boolean {
    return this.types.isType(operand, func) || this.names.symbolOf(operand, func)?.kind === "foreign";
  }
}

function signatureOf(func: Func, bindings: Bindings): Type {
  return func.signature ? { kind: "func", node: func.signature, scope: func, bindings } : UNKNOWN_TYPE;
}

function typeOfMember(member: Member): Type {
  if (member.kind === "method") return signatureOf(member.func, member.bindings);
  return member.kind === "foreign" ? UNKNOWN_TYPE : member.type;
}
