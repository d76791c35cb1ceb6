// The string sets of apimachinery, in which programs keep the names of what is switched on.
import { containsValue, elementsOf, variadic } from "../../go/flow/collections.ts";
import { valuesOfVerdict } from "../../go/flow/conditions.ts";
import { callsOn, writtenCallsOn } from "../../go/flow/fields.ts";
import type { Flow } from "../../go/flow/flow.ts";
import { joinTaints, listOf, type Result, taintOf, type Value } from "../../go/flow/value.ts";
import { NO, taintFrom } from "../../go/flow/verdict.ts";
import { argOf, isResult, parentOf, pathOf } from "./terms.ts";

/** The value of `set.Has(name)`, for a set from which nothing is deleted. */
export function setHas(flow: Flow, term: Result): Value[] | undefined {
  const set = parentOf(term);
  if (!set || !isResult(set, "New", "NewString") || !pathOf(set).endsWith("/util/sets")) return undefined;
  if (callsOn(flow, set, "Delete").length > 0) return undefined;
  const inserts = writtenCallsOn(flow, set, "Insert");
  const lists = [set, ...inserts.filter(({ outcome }) => outcome.level !== NO)].flatMap(({ call, frame }) =>
    variadic(flow, call, 0, frame),
  );
  const taint = inserts.reduce((all, { outcome }) => joinTaints(all, taintFrom(outcome)), taintOf(lists));
  const items = elementsOf(flow, lists).map((item) => [item]);
  const members = inserts.length > 0 ? [{ ...listOf(items, taint), exact: false }] : lists;
  return valuesOfVerdict(containsValue(flow, members, argOf(flow, term, 0)));
}
