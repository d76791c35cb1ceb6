import { taggedCommands } from "../settings/tags.ts";
import type { Call, Composite, Expr, Ident, Node, Selector } from "../syntax/ast.ts";
import { bodyWithout } from "../types/body.ts";
import type { Callee, Checker } from "../types/checker.ts";
import { libraryBehind } from "../types/library.ts";
import { type Func, lastName, type Site, type TypeDecl, type Write } from "../types/symbols.ts";
import { declOf, isChannel, nameOf, pointee, type Type, typeKey } from "../types/type.ts";
import { Decoding } from "./decoding.ts";
import type { Entry } from "./entry.ts";
import { type Edge, Graph, Index, type Vertex } from "./graph.ts";

/** Which methods foreign code calls on the values that it is given. */
export interface CallbackPolicy {
  /** Whether known libraries call this method, as they do `Reconcile` or `ServeHTTP`. */
  isCalled(name: string, method: Func): boolean;
  /** Whether a package calls no methods but those. Any other package may call every exported one. */
  isKnown(importPath: string): boolean;
}

const SERVES = /^Register\w+Server$/;

/** Most calls only print their arguments, whose types then need not be worked out. */
const PRINTERS = /^(Info|Debug|Trace|Warn(ing)?|Error|Fatal|Sprint|Print|Wrap|Event)(f|S|ln)?$|^WithValues$/;

interface MethodUse extends Site {
  receiver: Type;
  kind: "dispatch" | "guess" | "reference";
}

/** The parts of a function that are not searched, given what first led to it. */
export type LeftOut = (func: Func, from: Vertex | undefined) => Node[];

/** Finds what a `main` reaches. A call through an interface goes to the types that reached code makes. */
export function buildGraph(checker: Checker, entry: Entry, callbacks: CallbackPolicy, leftOut: LeftOut): Graph {
  return new GraphBuilder(checker, new Graph(entry.packages), callbacks, leftOut).build(entry.roots);
}

class GraphBuilder {
  private readonly decoding: Decoding;
  private readonly queue: Vertex[] = [];
  private readonly madeTypes: TypeDecl[] = [];
  private readonly typesByMethod = new Index<string, TypeDecl>();
  private readonly callbackMethods = new Map<TypeDecl, Func[]>();
  private readonly methodUses = new Index<string, MethodUse>();
  /** Types that an unknown library is given, or whose interface they are declared to implement. */
  private readonly exposed = new Set<TypeDecl>();

  constructor(
    private readonly checker: Checker,
    private readonly graph: Graph,
    private readonly callbacks: CallbackPolicy,
    private readonly leftOut: LeftOut,
  ) {
    this.decoding = new Decoding(checker, this.graph.decoded);
  }

  build(roots: Func[]): Graph {
    for (const to of roots) this.link({ kind: "root", from: undefined, node: undefined, to });
    let next = 0;
    while (next < this.queue.length) {
      for (; next < this.queue.length; next++) this.visit(this.queue[next] as Vertex);
      for (const type of this.madeTypes) this.linkUncalledCallbacks(type);
    }
    return this.graph;
  }

  private link(edge: Edge): void {
    if (!this.graph.incoming.has(edge.to)) this.queue.push(edge.to);
    this.graph.incoming.add(edge.to, edge);
  }

  private visit(vertex: Vertex): void {
    if (vertex.kind === "type") {
      this.visitType(vertex);
      return;
    }
    if (!this.graph.packages.has(vertex.file.package)) return;
    const leftOut = this.leftOut(vertex, this.graph.incoming.get(vertex)[0]?.from);
    if (leftOut.includes(vertex.node)) return;
    const body = bodyWithout(this.checker.bodyOf(vertex), leftOut);
    for (const node of body.calls) this.visitCall({ func: vertex, node });
    for (const node of body.composites) this.visitLiteral({ func: vertex, node });
    for (const node of body.mentions) this.visitMention({ func: vertex, node });
    for (const node of body.zeroTypes) this.makeZero(this.checker.types.resolve(node, vertex), { func: vertex, node });
    for (const [node, to] of body.closures) this.link({ kind: "reference", from: vertex, node, to });
    for (const node of body.sends) this.graph.sends.add(this.shapeOf(node, vertex), { func: vertex, node });
    for (const write of body.writes) this.visitWrite(write);
  }

  private visitType(decl: TypeDecl): void {
    const type: Type = { kind: "named", decl, args: [] };
    this.madeTypes.push(decl);
    // A struct holds a value of each struct that is a field of it, and a decoder makes those that tagged fields lead to.
    for (const { field, type: held } of this.checker.types.fieldsOf(type)) {
      if (held.kind === "named" || field.tag) this.make(held, decl, undefined);
      if (field.tag) this.make(this.checker.elementType(held), decl, undefined);
    }
    for (const { run } of taggedCommands(this.checker, decl))
      this.link({ kind: "callback", from: decl, node: undefined, to: run });
    for (const name of this.methodSet(type, new Set())) {
      this.typesByMethod.add(name, decl);
      for (const use of this.methodUses.get(name)) this.dispatch(use, name, decl);
    }
  }

  private methodSet(type: Type, seen: Set<TypeDecl>): Set<string> {
    const decl = declOf(type);
    if (!decl || seen.has(decl)) return new Set();
    seen.add(decl);
    const embedded = this.checker.types.fieldsOf(type).filter(({ field }) => !field.name);
    return new Set([...decl.methods.keys(), ...embedded.flatMap((part) => [...this.methodSet(part.type, seen)])]);
  }

  private make(type: Type, from: Vertex, node: Node | undefined): void {
    const to = declOf(type);
    const isConcrete = to && this.checker.types.underlying(type).kind !== "interface";
    if (isConcrete && !this.checker.names.policy.readsOnlyTypes(to.file.package))
      this.link({ kind: "make", from, node, to });
  }

  private makeZero(type: Type, { func, node }: Site): void {
    if (type.kind !== "named") return;
    this.graph.zeroed.add(type.decl);
    this.make(type, func, node);
  }

  private visitCall(site: Site<Call>): void {
    const { func, node } = site;
    const callee = this.checker.calleeOf(node, func);
    if (node.callee.kind === "Index" && callee.kind === "func")
      for (const argument of node.callee.indices) this.make(this.checker.types.resolve(argument, func), func, node);
    if (callee.kind === "func") {
      this.link({ kind: "call", from: func, node, to: callee.func });
      this.decoding.called(callee.func, site);
    } else if (callee.kind === "conversion") this.make(callee.type, func, node);
    else if (callee.kind === "value") {
      this.graph.valueCalls.add(node.args.length, site);
      const holder = node.callee.kind === "Index" ? node.callee.base : node.callee;
      if (holder.kind === "Ident" || holder.kind === "Selector") this.visitMention({ func, node: holder });
    } else if (callee.kind === "builtin") {
      if (callee.name === "new" || callee.name === "make")
        this.makeZero(pointee(this.checker.typeOf(node, func)), site);
      const [first] = node.args;
      if (first && callee.name === "delete") this.graph.deletions.add(this.shapeOf(first, func), site);
      if (first && callee.name === "close") this.graph.closes.add(this.shapeOf(first, func), { func, node: first });
    } else this.visitForeignCall(site, callee);
    if (callee.kind === "method" && callee.member.kind !== "method") {
      const kind = callee.member.kind === "abstract" ? "dispatch" : "guess";
      this.useMethod(callee.selector.name.name, { func, node, receiver: callee.receiver, kind });
    }
  }

  private visitForeignCall(site: Site<Call>, callee: Extract<Callee, { kind: "foreign" | "method" }>): void {
    const name = lastName(site.node.callee) ?? "";
    this.graph.foreignCalls.add(name, site);
    if (PRINTERS.test(name) || (callee.kind === "method" && callee.member.kind === "abstract")) return;
    const path = callee.kind === "foreign" ? callee.path : nameOf(callee.receiver)?.path;
    for (const arg of site.node.args) {
      const type = this.checker.typeOf(arg, site.func);
      this.decoding.given(name, type, site.func);
      if (isChannel(type)) this.graph.sends.add(typeKey(type), { func: site.func, node: arg });
      if (SERVES.test(name)) this.serve(type, site);
      if (declOf(type)) this.escape(type, site, path ?? libraryBehind(this.checker, site.node, site.func));
    }
  }

  /** A gRPC server calls the methods of its service, which take a request or a stream. */
  private serve(type: Type, { func, node }: Site): void {
    for (const [name, to] of declOf(type)?.methods ?? []) {
      const isHandler = /^[A-Z]/.test(name) && to.signature?.params.length === 2;
      if (isHandler) this.link({ kind: "callback", from: func, node, to });
    }
  }

  /** Foreign code that is given a value may call its methods from here on. */
  private escape(type: Type, { func, node }: Site, receiverPath: string | undefined): void {
    const decl = declOf(type);
    if (!decl) return;
    if (receiverPath && !this.callbacks.isKnown(receiverPath)) this.exposed.add(decl);
    for (const to of this.callbacksOf(decl)) this.link({ kind: "callback", from: func, node, to });
  }

  private callbacksOf(decl: TypeDecl): Func[] {
    const type: Type = { kind: "named", decl, args: [] };
    return this.callbackMethods.getOrInsertComputed(decl, () =>
      [...this.methodSet(type, new Set())].flatMap((name) => {
        const member = this.checker.types.member(type, name);
        return member.kind === "method" && this.callbacks.isCalled(name, member.func) ? member.func : [];
      }),
    );
  }

  /** A callback that nothing was seen to reach got to its library by a way that types do not show. */
  private linkUncalledCallbacks(decl: TypeDecl): void {
    const isExposed = this.exposed.has(decl) || this.implementsUnknown(decl);
    for (const [name, to] of decl.methods) {
      const isCalled = this.callbacks.isCalled(name, to);
      if (!isCalled && !(isExposed && /^[A-Z]/.test(name))) continue;
      if (this.graph.incoming.get(to).every(({ kind }) => kind === "guess"))
        this.link({ kind: isCalled ? "callback" : "exposure", from: decl, node: undefined, to });
    }
  }

  private implementsUnknown(decl: TypeDecl): boolean {
    return decl.assertions.some(({ func, node }) => {
      const wanted = this.checker.types.resolve(node, func);
      return wanted.kind === "foreign" && !this.callbacks.isKnown(wanted.path);
    });
  }

  private useMethod(name: string, use: MethodUse): void {
    const { kind, receiver } = use;
    if (kind === "guess" && receiver.kind === "pointer" && receiver.element.kind === "foreign") return;
    this.methodUses.add(name, use);
    for (const decl of this.typesByMethod.get(name)) this.dispatch(use, name, decl);
  }

  private dispatch({ func, node, receiver, kind }: MethodUse, name: string, through: TypeDecl): void {
    const { types } = this.checker;
    const type: Type = { kind: "named", decl: through, args: [] };
    const member = types.member(type, name);
    if (member.kind !== "method" || (node.kind === "Call" && !accepts(member.func, node))) return;
    if (!types.implements(type, receiver)) return;
    this.link({ kind, from: func, node, to: member.func, through });
    if (node.kind === "Call" && kind === "dispatch") this.graph.dispatches.add(node, member.func);
  }

  private visitLiteral(site: Site<Composite>): void {
    const { func, node } = site;
    const type = this.checker.typeOf(node, func);
    this.graph.literals.add(typeKey(type), site);
    this.make(type, func, node);
    this.exposeIfReturned(type, func);
    for (const inner of this.checker.impliedBy(node, func)) this.visitLiteral({ func, node: inner });
    const bare = pointee(type);
    const isMap = this.checker.types.underlying(type).kind === "map";
    for (const { key, value } of node.elements) {
      if (isMap && key?.kind === "Ident") this.visitMention({ func, node: key });
      if (bare.kind === "foreign") this.escape(this.checker.typeOf(value, func), site, bare.path);
    }
  }

  /** A constructor whose result is an interface of an unknown library makes its value for that library to call. */
  private exposeIfReturned(type: Type, func: Func): void {
    const decl = declOf(type);
    const [first] = func.signature?.results ?? [];
    const result = decl && first && /^new/i.test(func.name) ? this.checker.types.resolve(first.type, func) : undefined;
    if (decl && result?.kind === "foreign" && !this.callbacks.isKnown(result.path)) this.exposed.add(decl);
  }

  private visitMention({ func, node }: Site<Ident | Selector>): void {
    const symbol = this.checker.names.symbolOf(node, func);
    if (symbol?.kind === "func") this.link({ kind: "reference", from: func, node, to: symbol });
    else if (symbol?.kind === "foreign") this.graph.foreignMentions.add(symbol.name);
    else if (symbol?.kind === "variable") {
      if (symbol.role === "global") this.link({ kind: "reference", from: func, node, to: symbol.func });
    } else if (!symbol && node.kind === "Selector") {
      const member = this.checker.memberOf(node, func);
      if (member.kind === "method") this.link({ kind: "reference", from: func, node, to: member.func });
      if (member.kind === "foreign" || member.kind === "abstract") this.graph.foreignMentions.add(node.name.name);
      if (member.kind === "abstract")
        this.useMethod(node.name.name, {
          func,
          node,
          receiver: this.checker.typeOf(node.base, func),
          kind: "reference",
        });
    }
  }

  private visitWrite(write: Write): void {
    const { func } = write;
    const target = (write.target.kind === "Unary" ? write.target.operand : write.target) as Expr;
    const symbol = this.checker.names.symbolOf(target, func);
    const whole = write.target.kind === "Unary" && declOf(this.checker.typeOf(target, func));
    if (whole) this.graph.overwritten.add(whole);
    if (symbol?.kind === "variable" && symbol.role === "global") this.graph.globalWrites.add(symbol, write);
    else if (target.kind === "Selector") this.graph.fieldWrites.add(target.name.name, { ...write, target });
    else if (target.kind === "Index") this.graph.elementWrites.add(this.shapeOf(target.base, func), write);
  }

  private shapeOf(collection: Expr, func: Func): string {
    return typeKey(this.checker.types.underlying(this.checker.typeOf(collection, func)));
  }
}

/** Whether a function takes as many arguments as a call passes. */
export function accepts(func: Func, call: Call): boolean {
  const params = func.signature?.params ?? [];
  const isVariadic = params.at(-1)?.type.kind === "Ellipsis";
  return isVariadic ? call.args.length >= params.length - 1 : call.args.length === params.length;
}
