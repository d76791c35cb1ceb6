// Why a refusal of one request need not stop a cleanup.
import type { Checker } from "../../go/types/checker.ts";
import { guardsAt, testedBy } from "../../go/types/guard.ts";
import { type Site, spans, textOf } from "../../go/types/symbols.ts";

/** Whether a function carries on when this call fails: it drops the result, or only logs the error. */
export function carriesOn(checker: Checker, { func, node }: Site): boolean {
  const { text } = func.file;
  const lead = text.slice(text.lastIndexOf("\n", node.start) + 1, node.start);
  if (/^\s*(go |defer |(_, )*_ = )?$/.test(lead) && text[node.end] !== ",") return true;
  const { guards, returns } = checker.bodyOf(func);
  if (returns.some((one) => spans(one, node.start))) return false;
  const next = guards.find(({ start, test }) => start >= node.end && test.kind === "condition");
  const isErrorTest =
    next && testedBy(next.test).some((test) => /err\w*\)? != nil/i.test(textOf({ func, node: test })));
  return Boolean(isErrorTest && !/\b(return|append)\b|[eE]rr\w* = /.test(text.slice(next.start, next.end)));
}

/** Whether a call is one case of a type switch, as in a helper that deletes whatever a manifest holds. */
export function hangsOnType(checker: Checker, { func, node }: Site): boolean {
  return guardsAt(checker.bodyOf(func).guards, node.start).some(({ test }) => test.kind === "type");
}
