import type { GoPackage } from "../program/package.ts";
import type { Call, Composite, Expr, Node } from "../syntax/ast.ts";
import type { Func, Site, TypeDecl, Variable, Write } from "../types/symbols.ts";

/** A function that can run, or a type that can have values. */
export type Vertex = Func | TypeDecl;

export interface Edge {
  /**
   * `dispatch` goes through an interface. `guess` goes through a foreign type, which may not be an interface at all,
   * so it holds only if the receiver's value bears it out. `callback` is a method that foreign code calls, and
   * `exposure` one that an unknown library is able to call.
   */
  kind: "root" | "call" | "dispatch" | "guess" | "reference" | "callback" | "exposure" | "make";
  from: Vertex | undefined;
  /** The place in `from`, if that is a function. */
  node: Node | undefined;
  to: Vertex;
  /** The type that must have values for a dispatch to arrive here. */
  through?: TypeDecl;
}

const NO_ITEMS: readonly never[] = [];

/** A map from a key to a list. */
export class Index<Key, Item> {
  private readonly lists = new Map<Key, Item[]>();

  add(key: Key, item: Item): void {
    const list = this.lists.get(key);
    if (list) list.push(item);
    else this.lists.set(key, [item]);
  }

  get(key: Key): readonly Item[] {
    return this.lists.get(key) ?? NO_ITEMS;
  }

  has(key: Key): boolean {
    return this.lists.has(key);
  }

  entries(): IterableIterator<[Key, readonly Item[]]> {
    return this.lists.entries();
  }
}

/** The code that a command can reach, whatever its settings, indexed for the questions that value flow asks. */
export class Graph {
  /** In the order found, so the first edge lies on a shortest path from `main`. */
  readonly incoming = new Index<Vertex, Edge>();
  /** Calls that may go to foreign code, by the name of the function or method. */
  readonly foreignCalls = new Index<string, Site<Call>>();
  /** Calls of function values, by their number of arguments. */
  readonly valueCalls = new Index<number, Site<Call>>();
  /** Names of foreign functions and methods that are taken as values. */
  readonly foreignMentions = new Set<string>();
  readonly dispatches = new Index<Call, Func>();
  /** By type key. */
  readonly literals = new Index<string, Site<Composite>>();
  /** Types of which a zero value is made with `var` or `new`. */
  readonly zeroed = new Set<TypeDecl>();
  /** Types of which a whole value is stored through a pointer, as in `*p = other`. */
  readonly overwritten = new Set<TypeDecl>();
  /** Types that are handed to a decoder, which may set any field, and whether it reads the program's configuration. */
  readonly decoded = new Map<TypeDecl, boolean>();
  readonly fieldWrites = new Index<string, Write>();
  /** By the type key of the slice or map. */
  readonly elementWrites = new Index<string, Write>();
  /** Calls of `delete`, by the type key of the map. */
  readonly deletions = new Index<string, Site<Call>>();
  /** The channels that are sent on or given to a library, and those that are closed, by their type key. */
  readonly sends = new Index<string, Site<Expr>>();
  readonly closes = new Index<string, Site<Expr>>();
  readonly globalWrites = new Index<Variable, Write>();

  /** `packages` is the import closure, as far as it is searched for calls. */
  constructor(readonly packages: ReadonlySet<GoPackage>) {}

  /** The literals of each type whose key matches. */
  literalsOf(type: RegExp): Site<Composite>[] {
    return [...this.literals.entries()].flatMap(([key, sites]) => (type.test(key) ? sites : []));
  }
}
