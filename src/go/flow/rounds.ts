// A loop's rounds, one by one. Seen all at once, one item's object would be paired with another item's test.
import type { Expr, Return } from "../syntax/ast.ts";
import { type Guard, guardsAt } from "../types/guard.ts";
import { loopVariable, type Site, spans } from "../types/symbols.ts";
import { mayEnter } from "./calls.ts";
import { entriesOf } from "./collections.ts";
import { judgeGuards } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { constant, isOpaque, type Value } from "./value.ts";
import { variableValues } from "./variables.ts";
import { NO, type Verdict, YES } from "./verdict.ts";

const MOST_ROUNDS = 48;

/** A run for each item of a loop, or undefined where that item does not get to the place. */
type Rounds = (Frame | undefined)[];

/** The rounds of the nearest loop around a place or its callers. None if its items are not all known. */
export function roundsOf(flow: Flow, site: Site, frame: Frame): Rounds {
  const guards = guardsAt(flow.checker.bodyOf(site.func).guards, site.node.start);
  const rounds = ownRounds(flow, guards, frame) ?? roundsAbove(flow, frame);
  return rounds.map((round) => (round && judgeGuards(flow, guards, round).level !== NO ? round : undefined));
}

function ownRounds(flow: Flow, guards: Guard[], frame: Frame): Rounds | undefined {
  for (const { test, start } of guards) {
    if (test.kind !== "loop" || !test.collection) continue;
    const element = loopVariable(frame.func, "element", test.collection);
    const variable = element ?? loopVariable(frame.func, "key", test.collection);
    if (!variable || variable.writes.length > 1) continue;
    const items = element ? variableValues(flow, element, start, frame) : positions(flow, test.collection, frame);
    if (items.length > 1 && items.length <= MOST_ROUNDS && !items.some(isOpaque))
      return items.map((value) => frame.pinned(variable, value));
  }
  return undefined;
}

/** What `i` is in `for i := range list`, if the whole list is known. */
function positions(flow: Flow, collection: Expr, frame: Frame): Value[] {
  const [list, other] = flow.values(collection, frame);
  const contents = list && !other ? entriesOf(flow, list) : undefined;
  const isList = contents?.exact && contents.entries.every(({ keys }) => keys.length === 0);
  return isList ? contents.entries.map((_, position) => constant(position)) : [];
}

function roundsAbove(flow: Flow, { func, outer, call }: Frame): Rounds {
  if (!call)
    return outer
      ? roundsOf(flow, { func: outer.func, node: func.node }, outer).map((round) => round?.closure(func))
      : [];
  return roundsOf(flow, { func: call.caller.func, node: call.node }, call.caller).map((round) =>
    round && mayEnter(flow, call.node, round, func)
      ? round.enter(call.node, func, outer?.func === round.func ? round : outer)
      : undefined,
  );
}

/** The return that a search of a list of settings surely ends with, as in `for _, x := range list { if x == name { return true } }`. */
export function endOfSearch(flow: Flow, frame: Frame): { node: Return; round: Frame; outcome: Verdict } | undefined {
  const { guards, returns } = flow.checker.bodyOf(frame.func);
  const loop = frame.call && guardsAt(guards, returns[0]?.start ?? -1).findLast(({ test }) => test.kind === "loop");
  const collection = loop && !loop.parent && loop.test.kind === "loop" ? loop.test.collection : undefined;
  const variable = collection && loopVariable(frame.func, "element", collection);
  const [list, other] = variable ? flow.values(collection, frame) : [];
  if (!loop || !variable || list?.kind !== "collection" || other || list.taint.settings.length === 0) return undefined;
  const { entries, exact } = entriesOf(flow, list);
  for (const [item, another] of exact ? entries.slice(0, MOST_ROUNDS).map((entry) => entry.values()) : []) {
    if (item?.kind !== "constant" || another) return undefined;
    const round = frame.pinned(variable, item);
    for (const node of returns.filter(({ start }) => spans(loop, start))) {
      const outcome = judgeGuards(flow, guardsAt(guards, node.start), round);
      if (outcome.level !== NO) return outcome.level === YES ? { node, round, outcome } : undefined;
    }
  }
  return undefined;
}
