import { importNameCandidates } from "../program/import-name.ts";
import type { GoPackage } from "../program/package.ts";
import type { GoRepository } from "../program/repository.ts";
import type { SourceFile } from "../program/source-file.ts";
import type { Expr, Field, FuncDecl, FuncLit, Ident, TypeSpec, ValueSpec } from "../syntax/ast.ts";
import {
  declare,
  type Func,
  type GoSymbol,
  type Imported,
  lastName,
  localSymbol,
  type Scope,
  type TypeDecl,
} from "./symbols.ts";
import type { Type } from "./type.ts";

/** Which source to read. Whatever is left out is foreign: calls into it are handed to the library models. */
export interface ReadingPolicy {
  /** Asked before a package is looked for, so that a vendored library with a model costs nothing. */
  mayRead(importPath: string): boolean;
  reads(found: GoPackage): boolean;
  /** For its declared types only, as with a generated client. */
  readsOnlyTypes(found: GoPackage): boolean;
  readsFile(file: SourceFile): boolean;
  /** The type of a field of a type that is not read, where a convention tells it. */
  foreignField(owner: Type, name: string): Type | undefined;
}

interface PackageScope {
  members: Map<string, GoSymbol>;
  /** What runs when the package is imported. */
  initializers: Func[];
}

/** Resolves identifiers. A package is parsed when one of its names is first asked for. */
export class Names {
  private readonly packages = new Map<GoPackage, PackageScope>();
  private readonly imports = new Map<SourceFile, Map<string, Imported[]>>();

  constructor(
    readonly repository: GoRepository,
    readonly policy: ReadingPolicy,
  ) {}

  /** Gives nothing for a predeclared name such as `len` or `nil`. */
  lookup(node: Ident, scope: Scope): GoSymbol | undefined {
    if (node.symbol === undefined)
      node.symbol = localSymbol(node, scope) ?? this.seenFrom(scope.file, node.name) ?? null;
    return node.symbol ?? undefined;
  }

  private seenFrom(file: SourceFile, name: string): GoSymbol | undefined {
    const own = this.scopeOf(file.package).members.get(name);
    if (own) return own;
    const imports = this.importsOf(file);
    const dotted = imports.get(".");
    return imports.get(name)?.[0] ?? (dotted && this.dotImported(name, dotted));
  }

  /** The symbol that `name` or `pkg.Name` stands for. */
  symbolOf(expr: Expr, scope: Scope): GoSymbol | undefined {
    if (expr.kind === "Ident") return this.lookup(expr, scope);
    if (expr.kind !== "Selector" || expr.base.kind !== "Ident") return undefined;
    const base = this.lookup(expr.base, scope);
    if (base?.kind !== "import") return undefined;
    expr.name.symbol ??= this.memberOf(base, expr.name.name);
    return expr.name.symbol;
  }

  scopeOf(found: GoPackage): PackageScope {
    return this.packages.getOrInsertComputed(found, () =>
      declarePackage(found.files.filter((file) => this.policy.readsFile(file))),
    );
  }

  /** What runs when a package is imported. Looking at its text first spares parsing the many that run nothing. */
  initializersOf(found: GoPackage): Func[] {
    const mayHaveSome = found.files.some(
      (file) => this.policy.readsFile(file) && /\bfunc init\(|^(var _ =|\t_ += )/m.test(file.text),
    );
    return mayHaveSome && !this.policy.readsOnlyTypes(found) ? this.scopeOf(found).initializers : [];
  }

  /** The package behind an import path, if its source is to be read. */
  follow(path: string, from: GoPackage): GoPackage | undefined {
    const found = this.policy.mayRead(path) ? this.repository.resolve(path, from.module) : undefined;
    return found && this.policy.reads(found) ? found : undefined;
  }

  private memberOf({ path, source }: Imported, name: string): GoSymbol {
    return (source && this.scopeOf(source).members.get(name)) ?? { kind: "foreign", path, name };
  }

  private dotImported(name: string, imports: Imported[]): GoSymbol | undefined {
    if (!/^[A-Z]/.test(name)) return undefined;
    const members = imports.map((imported) => this.memberOf(imported, name));
    return members.find((member) => member.kind !== "foreign") ?? members[0];
  }

  private importsOf(file: SourceFile): Map<string, Imported[]> {
    let byName = this.imports.get(file);
    if (byName) return byName;
    byName = new Map();
    for (const { alias, path } of file.header.imports) {
      const source = this.follow(path, file.package);
      const known = alias ?? source?.name;
      for (const [rank, name] of (known ? [known] : importNameCandidates(path)).entries()) {
        const imported: Imported = { kind: "import", path, source };
        const others = byName.get(name) ?? [];
        // A guessed name gives way to a surer one.
        byName.set(name, rank === 0 && (known || others.length === 0) ? [imported, ...others] : [...others, imported]);
      }
    }
    this.imports.set(file, byName);
    return byName;
  }
}

function declarePackage(files: SourceFile[]): PackageScope {
  const scope: PackageScope = { members: new Map(), initializers: [] };
  const methods: [FuncDecl, SourceFile][] = [];
  const assertions: [ValueSpec, SourceFile][] = [];
  for (const file of files) {
    for (const node of file.syntax().declarations) {
      if (node.kind === "TypeSpec") scope.members.set(node.name.name, newTypeDecl(node, file, undefined));
      else if (node.kind === "ValueSpec" && node.type && node.names[0]?.name === "_") assertions.push([node, file]);
      else if (node.kind === "ValueSpec") declareValues(node, file, scope);
      else if (node.receiver) methods.push([node, file]);
      else if (node.name.name === "init") scope.initializers.push(newFunc("init", node, file, undefined));
      else scope.members.set(node.name.name, newFunc(node.name.name, node, file, undefined));
    }
  }
  for (const [node, file] of methods) declareMethod(node, file, scope);
  for (const [node, file] of assertions) noteAssertion(node, file, scope);
  return scope;
}

/** Reads `var _ Interface = &T{}` and `var _ Interface = (*T)(nil)`. */
function noteAssertion(spec: ValueSpec, file: SourceFile, scope: PackageScope): void {
  const value = spec.values[0]?.kind === "Unary" ? spec.values[0].operand : spec.values[0];
  const written = value?.kind === "Composite" ? value.type : value?.kind === "Call" ? value.callee : undefined;
  const decl = scope.members.get(lastName(written) ?? "");
  if (decl?.kind === "type" && spec.type)
    decl.assertions.push({ func: newFunc("_", spec, file, undefined), node: spec.type });
}

function declareValues(spec: ValueSpec, file: SourceFile, scope: PackageScope): void {
  const func = newFunc(spec.names[0]?.name ?? "_", spec, file, undefined);
  const role = spec.keyword === "const" ? "constant" : "global";
  for (const [index, node] of spec.names.entries()) {
    if (node.name === "_") continue;
    const writes = [{ func, target: node, offset: spec.end, source: sourceAt(spec.values, index) }];
    scope.members.set(node.name, {
      kind: "variable",
      name: node.name,
      role,
      func,
      node,
      type: spec.type,
      resolved: undefined,
      uses: undefined,
      writes,
    });
  }
  // Other variables are initialized too, but matter only once something reads them.
  if (func.name === "_") scope.initializers.push(func);
}

/** What the name at `index` on the left of a declaration or an assignment gets. */
export function sourceAt(
  values: Expr[],
  index: number,
): { kind: "zero" } | { kind: "expr"; expr: Expr; index: number } {
  const own = values[index];
  if (own) return { kind: "expr", expr: own, index: 0 };
  return values[0] ? { kind: "expr", expr: values[0], index } : { kind: "zero" };
}

function declareMethod(node: FuncDecl, file: SourceFile, scope: PackageScope): void {
  const written = node.receiver?.type;
  const owner = scope.members.get(lastName(written) ?? "");
  if (owner?.kind !== "type") return;
  const method = newFunc(`${owner.name}.${node.name.name}`, node, file, undefined);
  method.owner = owner;
  const receiverType = written?.kind === "Unary" ? written.operand : written;
  for (const [index, name] of (receiverType?.kind === "Index" ? receiverType.indices : []).entries()) {
    const param = owner.typeParams[index];
    if (param) declare(method, lastName(name) ?? "_", param);
  }
  owner.methods.set(node.name.name, method);
}

export function newFunc(
  name: string,
  node: FuncDecl | FuncLit | ValueSpec,
  file: SourceFile,
  parent: Func | undefined,
): Func {
  const signature = node.kind === "ValueSpec" ? undefined : node.type;
  const func: Func = {
    kind: "func",
    name,
    node,
    signature,
    file,
    parent,
    names: new Map(),
    owner: undefined,
    typeParams: [],
  };
  if (node.kind === "FuncDecl") declareTypeParams(func, node.typeParams);
  return func;
}

export function newTypeDecl(spec: TypeSpec, file: SourceFile, parent: Func | undefined): TypeDecl {
  const name = spec.name.name;
  const decl: TypeDecl = {
    kind: "type",
    name,
    key: `${file.package.importPath}.${name}`,
    spec,
    file,
    parent,
    names: new Map(),
    typeParams: [],
    methods: new Map(),
    assertions: [],
  };
  declareTypeParams(decl, spec.typeParams);
  return decl;
}

function declareTypeParams(owner: Func | TypeDecl, fields: Field[]): void {
  for (const [index, field] of fields.entries()) {
    const param = { kind: "typeParam", index, owner, constraint: field.type } as const;
    owner.typeParams.push(param);
    declare(owner, field.name?.name ?? "_", param);
  }
}
