import type { FuncType, InterfaceType, StructType } from "../syntax/ast.ts";
import type { Scope, TypeDecl, TypeParam } from "./symbols.ts";

/** The types that stand for type parameters. */
export type Bindings = ReadonlyMap<TypeParam, Type>;

/** A struct, interface or function type stays as syntax, and its parts are resolved when asked for. */
export interface Written<Kind, Syntax> {
  kind: Kind;
  node: Syntax;
  scope: Scope;
  bindings: Bindings;
}

export type Type =
  | { kind: "named"; decl: TypeDecl; args: Type[] }
  /** Declared by a package whose source is not read. */
  | { kind: "foreign"; path: string; name: string; args: Type[] }
  | { kind: "basic"; name: string }
  | { kind: "pointer"; element: Type }
  /** Also arrays and channels. */
  | { kind: "slice"; element: Type; isChannel?: boolean }
  | { kind: "map"; key: Type; element: Type }
  | Written<"struct", StructType>
  | Written<"interface", InterfaceType>
  | Written<"func", FuncType>
  | { kind: "param"; param: TypeParam }
  | { kind: "unknown" };

export const UNKNOWN_TYPE: Type = { kind: "unknown" };
export const NO_BINDINGS: Bindings = new Map();

export function basic(name: string): Type {
  return { kind: "basic", name };
}

/** The type with its pointers taken off. */
export function pointee(type: Type): Type {
  let bare = type;
  while (bare.kind === "pointer") bare = bare.element;
  return bare;
}

export function isChannel(type: Type): boolean {
  return type.kind === "slice" && type.isChannel === true;
}

export function declOf(type: Type): TypeDecl | undefined {
  const bare = pointee(type);
  return bare.kind === "named" ? bare.decl : undefined;
}

/** The import path and name of a named type, read or not, through any pointer. */
export function nameOf(type: Type): { path: string; name: string } | undefined {
  const bare = pointee(type);
  if (bare.kind === "named") return { path: bare.decl.file.package.importPath, name: bare.decl.name };
  return bare.kind === "foreign" ? bare : undefined;
}

/** Equal for the same type, pointers and type arguments aside. */
export function typeKey(type: Type): string {
  const bare = pointee(type);
  if (bare.kind === "named") return bare.decl.key;
  if (bare.kind === "foreign") return `${bare.path}.${bare.name}`;
  if (bare.kind === "slice") return `[]${typeKey(bare.element)}`;
  if (bare.kind === "map") return `map[${typeKey(bare.key)}]${typeKey(bare.element)}`;
  return bare.kind === "basic" ? bare.name : bare.kind;
}

export function bindingsOf(type: Type): Bindings {
  const bare = pointee(type);
  if (bare.kind !== "named" || bare.args.length === 0) return NO_BINDINGS;
  return new Map(bare.decl.typeParams.map((param, index) => [param, bare.args[index] ?? UNKNOWN_TYPE]));
}

export function substitute(type: Type, bindings: Bindings): Type {
  if (bindings.size === 0) return type;
  const apply = (part: Type): Type => substitute(part, bindings);
  switch (type.kind) {
    case "param":
      return bindings.get(type.param) ?? type;
    case "named":
    case "foreign":
      return type.args.length === 0 ? type : { ...type, args: type.args.map(apply) };
    case "pointer":
    case "slice":
      return { ...type, element: apply(type.element) };
    case "map":
      return { ...type, key: apply(type.key), element: apply(type.element) };
    case "struct":
    case "interface":
    case "func": {
      const inner = [...type.bindings].map(([param, bound]) => [param, apply(bound)] as const);
      return { ...type, bindings: new Map([...bindings, ...inner]) };
    }
    default:
      return type;
  }
}

/** The type parameters that a type mentions. */
export function paramsIn(type: Type): TypeParam[] {
  if (type.kind === "param") return [type.param];
  if (type.kind === "named" || type.kind === "foreign") return type.args.flatMap(paramsIn);
  return "element" in type ? paramsIn(type.element) : [];
}
