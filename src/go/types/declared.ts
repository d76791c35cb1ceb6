import type { Expr, Field } from "../syntax/ast.ts";
import type { Names } from "./names.ts";
import { type Func, lastName, type Scope, type TypeDecl } from "./symbols.ts";
import {
  type Bindings,
  basic,
  bindingsOf,
  NO_BINDINGS,
  nameOf,
  pointee,
  substitute,
  type Type,
  UNKNOWN_TYPE,
} from "./type.ts";

const BASIC = /^(bool|string|error|any|byte|rune|u?int(8|16|32|64|ptr)?|float(32|64)|complex(64|128))$/;
/** Deeper embedding or aliasing than this is taken to be a cycle. */
const DEEPEST = 12;

export interface StructField {
  name: string;
  field: Field;
  type: Type;
  /** Where the struct is written. */
  scope: Scope;
}

/** What `x.name` is. `via` lists the embedded fields that lead to it. */
export type Member =
  | ({ kind: "field"; via: string[] } & StructField)
  | { kind: "method"; via: string[]; func: Func; bindings: Bindings }
  /** A method of an interface. */
  | { kind: "abstract"; via: string[]; type: Type }
  /** Not declared in what is read, so it belongs to a foreign type: at the end of one of these paths. */
  | { kind: "foreign"; vias: string[][] };

const FOREIGN_MEMBER: Member = { kind: "foreign", vias: [[]] };

interface Embedded {
  type: Type;
  via: string[];
}

/** Types as they are declared: what a type expression means, and which members a type has. */
export class DeclaredTypes {
  private readonly resolved = new Map<Expr, Type>();
  private readonly fields = new Map<Type, StructField[]>();
  private readonly members = new Map<TypeDecl, Map<string, Member>>();

  constructor(readonly names: Names) {}

  resolve(expr: Expr, scope: Scope, bindings: Bindings = NO_BINDINGS): Type {
    let type = this.resolved.get(expr);
    if (!type) {
      this.resolved.set(expr, UNKNOWN_TYPE); // ends a cycle of aliases
      type = this.resolveOnce(expr, scope);
      this.resolved.set(expr, type);
    }
    return bindings === NO_BINDINGS ? type : substitute(type, bindings);
  }

  private resolveOnce(node: Expr, scope: Scope): Type {
    switch (node.kind) {
      case "Unary":
        return node.op === "*"
          ? { kind: "pointer", element: this.resolve(node.operand, scope) }
          : this.resolve(node.operand, scope);
      case "ChanType":
        return { kind: "slice", element: this.resolve(node.element, scope), isChannel: true };
      case "ArrayType":
      case "Ellipsis":
        return { kind: "slice", element: node.element ? this.resolve(node.element, scope) : UNKNOWN_TYPE };
      case "MapType":
        return { kind: "map", key: this.resolve(node.key, scope), element: this.resolve(node.value, scope) };
      case "StructType":
        return { kind: "struct", node, scope, bindings: NO_BINDINGS };
      case "InterfaceType":
        return { kind: "interface", node, scope, bindings: NO_BINDINGS };
      case "FuncType":
        return { kind: "func", node, scope, bindings: NO_BINDINGS };
      case "Index":
        return this.named(
          node.base,
          scope,
          node.indices.map((index) => this.resolve(index, scope)),
        );
      default:
        return this.named(node, scope, []);
    }
  }

  private named(expr: Expr, scope: Scope, args: Type[]): Type {
    const symbol = this.names.symbolOf(expr, scope);
    if (symbol?.kind === "foreign") return { kind: "foreign", path: symbol.path, name: symbol.name, args };
    if (symbol?.kind === "typeParam") return { kind: "param", param: symbol };
    if (symbol?.kind !== "type")
      return !symbol && expr.kind === "Ident" && BASIC.test(expr.name) ? basic(expr.name) : UNKNOWN_TYPE;
    const type: Type = { kind: "named", decl: symbol, args };
    return symbol.spec.alias ? this.resolve(symbol.spec.type, symbol, bindingsOf(type)) : type;
  }

  /** Whether an expression can only be a type, so that calling it is a conversion. */
  isType(expr: Expr, scope: Scope): boolean {
    if (expr.kind === "Unary") return expr.op === "*" && this.isType(expr.operand, scope);
    if (expr.kind === "Index") return this.isType(expr.base, scope);
    if (expr.kind !== "Ident" && expr.kind !== "Selector") return expr.kind.endsWith("Type");
    const symbol = this.names.symbolOf(expr, scope);
    return symbol
      ? symbol.kind === "type" || symbol.kind === "typeParam"
      : expr.kind === "Ident" && BASIC.test(expr.name);
  }

  /** What a named type or a pointer to one is made of. A type parameter gives its constraint. */
  underlying(type: Type): Type {
    let current = pointee(type);
    for (let depth = 0; depth < DEEPEST; depth++) {
      if (current.kind === "named")
        current = pointee(this.resolve(current.decl.spec.type, current.decl, bindingsOf(current)));
      else if (current.kind === "param" && current.param.constraint)
        current = pointee(this.resolve(current.param.constraint, current.param.owner));
      else return current;
    }
    return UNKNOWN_TYPE;
  }

  fieldsOf(type: Type): readonly StructField[] {
    const shape = this.underlying(type);
    if (shape.kind !== "struct" && shape.kind !== "interface") return [];
    const fields =
      this.fields.get(shape) ??
      shape.node.fields.map((field) => ({
        name: field.name?.name ?? lastName(field.type) ?? "",
        field,
        type: this.resolve(field.type, shape.scope, shape.bindings),
        scope: shape.scope,
      }));
    if (shape.bindings === NO_BINDINGS) this.fields.set(shape, fields);
    return fields;
  }

  member(type: Type, name: string): Member {
    const bare = pointee(type);
    if (bare.kind === "foreign" || bare.kind === "unknown") return FOREIGN_MEMBER;
    if (bare.kind !== "named" || bare.args.length > 0) return this.findMember(bare, name);
    let known = this.members.get(bare.decl);
    if (!known) {
      known = new Map();
      this.members.set(bare.decl, known);
    }
    let member = known.get(name);
    if (!member) {
      member = this.findMember(bare, name);
      known.set(name, member);
    }
    return member;
  }

  /** Looks level by level through embedded fields, as Go does. */
  private findMember(type: Type, name: string): Member {
    const foreign: Embedded[] = [];
    const seen = new Set<TypeDecl>();
    let level: Embedded[] = [{ type, via: [] }];
    for (let depth = 0; depth < DEEPEST && level.length > 0; depth++) {
      const next: Embedded[] = [];
      for (const { type: outer, via } of level) {
        const bare = pointee(outer);
        if (bare.kind === "named") {
          const func = bare.decl.methods.get(name);
          if (func) return { kind: "method", via, func, bindings: bindingsOf(bare) };
          if (seen.has(bare.decl)) continue;
          seen.add(bare.decl);
        }
        const { kind } = this.underlying(bare);
        if (kind === "foreign" || kind === "unknown") foreign.push({ type: bare, via });
        for (const part of this.fieldsOf(bare)) {
          if (part.name === name && kind === "struct") return { kind: "field", via, ...part };
          if (part.name === name && part.field.name) return { kind: "abstract", via, type: part.type };
          if (!part.field.name) next.push({ type: part.type, via: kind === "struct" ? [...via, part.name] : via });
        }
      }
      level = next;
    }
    // Among several foreign types, `PodsGetter` is surely the one that has `Pods`.
    const namesakes = foreign.filter((one) => nameOf(one.type)?.name === `${name}Getter`);
    return { kind: "foreign", vias: (namesakes.length > 0 ? namesakes : foreign).map(({ via }) => via) };
  }

  /** The methods that an interface declares where we can see them, embedded interfaces included. */
  methodNames(type: Type, depth = 0): string[] {
    if (depth > DEEPEST || this.underlying(type).kind !== "interface") return [];
    return this.fieldsOf(type).flatMap((part) =>
      part.field.name ? [part.name] : this.methodNames(part.type, depth + 1),
    );
  }

  /** Whether a type has the methods of an interface, by name. A foreign embedded field is given the benefit of doubt. */
  implements(type: Type, wanted: Type): boolean {
    return this.methodNames(wanted).every((name) => {
      const member = this.member(type, name);
      return member.kind !== "foreign" || member.vias.length > 0 || name.startsWith("DeepCopy");
    });
  }
}
