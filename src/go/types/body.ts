import type { Call, Composite, Expr, FuncLit, Ident, Node, Return, Selector } from "../syntax/ast.ts";
import type { Guard } from "./guard.ts";
import { type Func, spans, type Variable, type Write } from "./symbols.ts";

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
  /** The channels that are sent on. */
  sends: Expr[];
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
    sends: [],
    results: [],
    guards: [],
    holders: new Map(),
  };
}

/** What a body leads to if these parts of it never run. */
export function bodyWithout(body: Body, parts: Node[]): Body {
  if (parts.length === 0) return body;
  const isKept = ({ start }: Node): boolean => !parts.some((part) => spans(part, start));
  return {
    ...body,
    calls: body.calls.filter(isKept),
    composites: body.composites.filter(isKept),
    closures: new Map([...body.closures].filter(([node]) => isKept(node))),
    mentions: body.mentions.filter(isKept),
    sends: body.sends.filter(isKept),
    zeroTypes: body.zeroTypes.filter(isKept),
    writes: body.writes.filter(({ target }) => isKept(target)),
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
  return calls.find((call) => spans(call, node.start) && call.args.includes(node as Expr));
}
