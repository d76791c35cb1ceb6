import type { Call, Composite, Expr, FuncLit, Ident, Node, Return, Selector } from "../syntax/ast.ts";
import type { Guard } from "./guard.ts";
import type { Func, Variable, Write } from "./symbols.ts";

/** What one walk over a function's body finds, so that no later question has to walk it again. */
export interface Body {
  calls: Call[];
  composites: Composite[];
  closures: Map<FuncLit, Func>;
  /** The variables and parameters whose uses are noted. */
  functionVariables: Variable[];
  /** Names that are read and not called, any of which may be a function or a package-level variable. */
  mentions: (Ident | Selector)[];
  /** The types of variables declared with no value. */
  zeroTypes: Expr[];
  returns: Return[];
  /** Writes to anything but a local variable, which keeps its own. */
  writes: Write[];
  results: Variable[];
  guards: Guard[];
  /** For a literal with no type of its own, the literal that holds it. */
  holders: Map<Composite, { literal: Composite; isKey: boolean }>;
}

export function emptyBody(): Body {
  return {
    calls: [],
    composites: [],
    closures: new Map(),
    functionVariables: [],
    mentions: [],
    zeroTypes: [],
    returns: [],
    writes: [],
    results: [],
    guards: [],
    holders: new Map(),
  };
}

/** Where a function calls or hands on its parameter, if that has a function type. */
export function usesOfParameter({ functionVariables }: Body, index: number): Variable["uses"] {
  return functionVariables.find(
    ({ writes: [first] }) => first?.source.kind === "argument" && first.source.index === index,
  )?.uses;
}

/** The call that has this node as an argument. */
export function callGiven({ calls }: Body, node: Node): Call | undefined {
  return calls.find(({ args }) => args.some((arg) => arg === node));
}
