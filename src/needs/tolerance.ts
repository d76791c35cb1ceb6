import type { Call } from "../go/syntax/ast.ts";
import type { Checker } from "../go/types/checker.ts";
import { lastName, type Site } from "../go/types/symbols.ts";

/** How far after a call, in characters, a test of its error may stand. */
const NEARBY = 400;
const REFUSAL_TEST = /^(is\w*)?(forbidden|denied)/i;
const ANSWERS_NO = /^[;\s]*(if )?err != nil \{\s*return false\s*\}/;

/** Why a refusal of this call does no harm, if the code shows that it expects one. `sites` are the call and its callers. */
export function toleranceAt(checker: Checker, sites: Site[]): string | undefined {
  if (sites.some((site) => testsForRefusal(checker, site))) return "the code tests for a refusal";
  return sites.some(isProbe) ? "the code only asks whether this works, and takes a failure for no" : undefined;
}

function testsForRefusal(checker: Checker, { func, node }: Site): boolean {
  const isNear = ({ start }: Call): boolean => start > node.start && start - node.end < NEARBY;
  return checker.bodyOf(func).calls.some((call) => isNear(call) && REFUSAL_TEST.test(lastName(call.callee) ?? ""));
}

/** As in `if _, err := c.Get(…); err != nil { return false }`, where what is read is thrown away. */
function isProbe({ func: { file }, node }: Site): boolean {
  return (
    /\b_, err :?= $/.test(file.text.slice(node.start - "_, err := ".length, node.start)) &&
    ANSWERS_NO.test(file.text.slice(node.end, node.end + NEARBY))
  );
}
