// The string sets of apimachinery, in which programs keep the names of what is switched on.
import { containsValue, variadic } from "../../go/flow/collections.ts";
import { valuesOfVerdict } from "../../go/flow/conditions.ts";
import { callsOn } from "../../go/flow/fields.ts";
import type { Flow } from "../../go/flow/flow.ts";
import type { Result, Value } from "../../go/flow/value.ts";
import { argOf, isResult, parentOf, pathOf } from "./terms.ts";

/** The value of `set.Has(name)`, for a set that nothing changes after it is made. */
export function setHas(flow: Flow, term: Result): Value[] | undefined {
  const set = parentOf(term);
  if (!set || !isResult(set, "New", "NewString") || !pathOf(set).endsWith("/util/sets")) return undefined;
  if (["Insert", "Delete"].some((name) => callsOn(flow, set, name).length > 0)) return undefined;
  return valuesOfVerdict(containsValue(flow, variadic(flow, set.call, 0, set.frame), argOf(flow, term, 0)));
}
