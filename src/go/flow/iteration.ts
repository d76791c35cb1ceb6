// Iterators, and the helpers of `slices`, `maps` and samber/lo that hand a collection's items on.
import type { Call } from "../syntax/ast.ts";
import { callGiven, usesOfParameter } from "../types/body.ts";
import { returned } from "./calls.ts";
import { elementsOf, keysOf } from "./collections.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import {
  type Collection,
  type Entry,
  type FuncValue,
  listOf,
  memberOf,
  taintOf,
  unknown,
  type Value,
} from "./value.ts";

const GIVES_ITEMS_BACK =
  /^(slices\.(Clone|Compact|Collect|Sorted|Delete|Clip|Grow|All|Backward)(Func)?|maps\.(Clone|All)|lo\.(Filter|Reject|Uniq|UniqBy|Compact|Reverse))$/;
const PASSES_ITEMS = /\b(slices\.\w+Func|lo\.(ForEach|(Filter|Flat)?Map|Filter|Reject|Find|\w+By)|\w+\.EachListItem)$/;

/** An iterator gives its item where a slice gives its index. */
export function sequenceOf(list: Collection): Collection {
  return { ...list, entries: list.entries.map(({ values }) => ({ keys: values(), values })) };
}

/** What a helper gives, if this is one. */
export function helperResult(flow: Flow, name: string, call: Call, frame: Frame): Value[] | undefined {
  const arg = (position: number): Value[] => flow.values(call.args[position], frame);
  const holding = (items: Value[], from: Value[]): Collection => ({ ...listOf([items], taintOf(from)), exact: false });
  switch (name) {
    case "maps.Keys":
    case "lo.Keys":
      return [sequenceOf(holding(keysOf(flow, arg(0)), arg(0)))];
    case "maps.Values":
    case "slices.Values":
    case "lo.Values":
      return [sequenceOf(holding(elementsOf(flow, arg(0)), arg(0)))];
    case "slices.Concat": {
      const lists = call.args.flatMap((_, position) => arg(position));
      return [holding(elementsOf(flow, lists), lists)];
    }
    case "lo.Map":
    case "lo.FilterMap": {
      const results = arg(1).flatMap((mapper) =>
        mapper.kind === "func" ? returned(flow, flow.runOf(mapper), 0) : unknown(),
      );
      return [holding(results, arg(0))];
    }
    case "lo.Ternary":
      return [...arg(1), ...arg(2)];
    default:
      if (!GIVES_ITEMS_BACK.test(name)) return undefined;
      return /Delete|Filter|Reject/.test(name)
        ? arg(0).map((list) => (list.kind === "collection" ? { ...list, exact: false } : list))
        : arg(0);
  }
}

/** What a function gives when it is ranged over: whatever it passes to its `yield`. */
export function yielded(flow: Flow, iterator: FuncValue): Entry[] | undefined {
  const run = flow.runOf(iterator);
  return usesOfParameter(flow.checker.bodyOf(iterator.func), 0)?.map(({ func, node }) => {
    const given = (position: number): Value[] =>
      node.kind === "Call" ? flow.values(node.args.at(position), run.related(func) ?? flow.frameOf(func)) : [unknown()];
    return { keys: given(0), values: () => given(-1) };
  });
}

/** What a helper such as `lo.ForEach(items, func(item, _))` passes to a closure's parameter. */
export function itemsPassed(flow: Flow, index: number, { func, outer }: Frame): Value[] | undefined {
  const call = index === 0 && outer ? callGiven(flow.checker.bodyOf(outer.func), func.node) : undefined;
  const callee = outer && call && flow.checker.calleeOf(call, outer.func);
  if (!outer || !call || callee?.kind !== "foreign" || !PASSES_ITEMS.test(`${callee.path}.${callee.name}`))
    return undefined;
  const lists = flow.values(call.args[0], outer);
  return callee.name === "EachListItem" ? lists.map((list) => memberOf(list, "[]")) : elementsOf(flow, lists);
}
