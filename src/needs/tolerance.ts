import type { Checker } from "../go/types/checker.ts";
import { lastName, type Site } from "../go/types/symbols.ts";

/** How far after a call, in characters, a test of its error may stand. */
const NEARBY = 400;

/** Why a refusal of this call does no harm, if the code shows that it expects one. `sites` are the call and its callers. */
export function toleranceAt(checker: Checker, sites: Site[]): string | undefined {
  const expectsRefusal = sites.some(({ func, node }) =>
    checker
      .bodyOf(func)
      .calls.some(
        (call) => call.start > node.start && call.start - node.end < NEARBY && lastName(call.callee) === "IsForbidden",
      ),
  );
  return expectsRefusal ? "the code tests for a refusal" : undefined;
}
