import type { Call, Composite, Expr, FuncLit, Ident, Return, Selector } from "../syntax/ast.ts";
import type { Guard } from "./guard.ts";
import type { Func, Variable, Write } from "./symbols.ts";

/** What one walk over a function's body finds, so that no later question has to walk it again. */
export interface Body {
  calls: Call[];
  composites: Composite[];
  closures: Map<FuncLit, Func>;
  /** The variables that are declared as one of those. */
  namedClosures: Variable[];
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
    namedClosures: [],
    mentions: [],
    zeroTypes: [],
    returns: [],
    writes: [],
    results: [],
    guards: [],
    holders: new Map(),
  };
}
