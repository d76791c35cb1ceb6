import type { Call, Composite, Expr } from "../syntax/ast.ts";
import { isParameter, type Write } from "../types/symbols.ts";
import { type Type, typeKey, UNKNOWN_TYPE } from "../types/type.ts";
import { frameOfUse, runsOf, writerRuns } from "./aliases.ts";
import { judgeSite } from "./conditions.ts";
import { afterDeletions } from "./deletions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { gather } from "./gather.ts";
import { yielded } from "./iteration.ts";
import { compare } from "./operators.ts";
import {
  type Collection,
  constant,
  distinct,
  type Entry,
  isNil,
  joinTaints,
  memberOf,
  stringsOf,
  tainted,
  taintOf,
  typed,
  UNTAINTED,
  unknown,
  type Value,
} from "./value.ts";
import { agreed, and, MAYBE, NO, SOMETIMES, some, taintFrom, UNSURE, type Verdict, verdict, YES } from "./verdict.ts";
import { stored } from "./writes.ts";

export type Contents = Pick<Collection, "entries" | "exact" | "taint">;

const MOST_ENTRIES = 256;
const LOST: Contents = { entries: [{ keys: [unknown()], values: () => [unknown()] }], exact: false, taint: UNTAINTED };

export function collectionOf(flow: Flow, node: Composite, type: Type, frame: Frame): Collection {
  const entries = node.elements.map(({ key, value }) => ({
    keys: flow.values(key, frame),
    values: () => flow.values(value, frame),
  }));
  return { kind: "collection", type, taint: UNTAINTED, node, frame, entries, exact: true };
}

/** The arguments of a call from `first` on, as the slice that a variadic function gets. */
export function variadic(flow: Flow, call: Call, first: number, frame: Frame): Value[] {
  if (call.spread) return flow.values(call.args.at(-1), frame);
  const entries = call.args.slice(first).map((arg) => ({ keys: [], values: () => flow.values(arg, frame) }));
  return [
    { kind: "collection", type: { kind: "unknown" }, taint: UNTAINTED, node: undefined, frame, entries, exact: true },
  ];
}

/** Joins all the alternatives into one slice, since a slice that is appended to many times would have too many. */
export function appended(flow: Flow, call: Call, frame: Frame): Value[] {
  const sides = [flow.values(call.args[0], frame), variadic(flow, call, 1, frame)];
  const parts = sides.flat().filter((part) => !isNil(part));
  const entries = parts.flatMap((part) => entriesOf(flow, part).entries);
  const exact = sides.every((side) => side.length === 1) && parts.every((part) => entriesOf(flow, part).exact);
  const type = flow.checker.typeOf(call, frame.func);
  const unique = [...new Set(entries)];
  const kept = unique.length > MOST_ENTRIES ? [...unique.slice(0, MOST_ENTRIES), ...LOST.entries] : unique;
  return [
    {
      kind: "collection",
      type,
      taint: taintOf(sides.flat()),
      node: undefined,
      frame,
      entries: kept,
      exact: exact && kept.length === entries.length,
    },
  ];
}

/** A collection's entries, with those that are assigned to it later. Anything else has one unknown entry. */
export function entriesOf(flow: Flow, value: Value): Contents {
  if (value.kind !== "collection" || !value.node || !value.frame) return contentsOf(flow, value);
  // Copies of a collection differ only in their taint, so they share this answer.
  const plain = { ...value, taint: UNTAINTED };
  const { entries, exact, taint } = flow.memo.get<Contents>(
    value.frame.memo,
    value.entries,
    { cycle: plain, cut: LOST },
    () => contentsOf(flow, plain),
  );
  return { entries, exact: exact && value.exact, taint: joinTaints(value.taint, taint) };
}

function contentsOf(flow: Flow, value: Value): Contents {
  if (isNil(value)) return { entries: [], exact: true, taint: value.taint };
  const yields = value.kind === "func" ? yielded(flow, value) : undefined;
  if (yields) return { entries: yields, exact: false, taint: value.taint };
  const isEmptyForeign =
    value.kind === "instance" && value.node.kind === "Composite" && value.node.elements.length === 0;
  if (value.kind !== "collection" && !isEmptyForeign) {
    const element = typed([memberOf(value, "[]")], flow.checker.elementType(value.type));
    return {
      entries: [{ keys: [unknown(undefined, value.taint)], values: () => element }],
      exact: false,
      taint: value.taint,
    };
  }
  let { taint } = value;
  const own = value.kind === "collection" ? value.entries : [];
  const added: Entry[] = [];
  const writes = "node" in value && value.node ? elementWritesTo(flow, value) : [];
  for (const { write, key, frame } of gather(writes, (one) => placed(flow, value, one))) {
    const running = writerRuns(flow, value, write.func);
    const local = judgeSite(flow, { func: write.func, node: write.target }, frame);
    const outcome = and(running, local);
    taint = joinTaints(taint, taintFrom(outcome));
    if (outcome.level === NO) continue;
    const keys = flow.values(key, frame);
    taint = joinTaints(taint, taintOf(keys));
    added.push({
      keys,
      optional: outcome.level === UNSURE || (local.level === MAYBE && taintOf(keys).settings.length === 0),
      values: () =>
        flow.remember(frame.memo, write, () => stored(flow, write, flow.checker.elementType(value.type), frame).values),
    });
  }
  return afterDeletions(flow, value, {
    entries: added.length > 0 ? [...own, ...added] : own,
    exact: value.kind === "collection" && value.exact && added.length === 0,
    taint,
  });
}

/** The runs in which a write may go to this collection. Each call of `register(name, thing)` makes an entry of its own. */
function placed(flow: Flow, value: Value, write: Write): { write: Write; key: Expr | undefined; frame: Frame }[] {
  const { func, target } = write;
  if (target.kind !== "Index" || !mayAlias(flow, value, write)) return [];
  const frame = frameOfUse(flow, value, { func, node: target.base });
  if (!frame) return [];
  const [key] = target.indices;
  const isRegistry = !frame.call && isParameter(key, func) && stringsOf(flow.values(key, frame)) !== undefined;
  return ((isRegistry && runsOf(flow, value, func)) || [frame]).map((run) => ({ write, key, frame: run }));
}

function elementWritesTo({ graph, checker }: Flow, value: Value): readonly Write[] {
  const shape = checker.types.underlying(value.type);
  const ofType = graph.elementWrites.get(typeKey(shape));
  const home = "frame" in value && shape.kind === "map" && shape.element.kind === "foreign" && value.frame?.func.file;
  if (!home) return ofType;
  // A map in a foreign struct, as in `options.Cache.DefaultNamespaces[name] = …`, is written with no known type.
  const isInStruct = ({ func, target }: Write): boolean =>
    func.file.package === home.package && target.kind === "Index" && target.base.kind === "Selector";
  return [...ofType, ...graph.elementWrites.get(typeKey(UNKNOWN_TYPE)).filter(isInStruct)];
}

/** Slices and maps of plain values are written all over, so for those only the writes nearby are looked at. */
function mayAlias(flow: Flow, value: Value, { func, target }: Write): boolean {
  const frame = "frame" in value ? value.frame : undefined;
  if (!frame || frame.related(func)) return true;
  const shape = flow.checker.types.underlying(value.type);
  if (shape.kind !== "map") return false;
  const isShared = target.kind === "Index" && (target.base.kind === "Selector" || frame.func.node.kind === "ValueSpec");
  return shape.element.kind !== "basic" || (isShared && frame.func.file.package === func.file.package);
}

export function elementsOf(flow: Flow, collections: Value[]): Value[] {
  return partsOf(flow, collections, (entry) => entry.values());
}

export function keysOf(flow: Flow, collections: Value[]): Value[] {
  return partsOf(flow, collections, ({ keys }) => (keys.length > 0 ? keys : [unknown()]));
}

function partsOf(flow: Flow, collections: Value[], part: (entry: Entry) => Value[]): Value[] {
  return distinct(
    gather(collections, (collection) => {
      const { entries, taint } = entriesOf(flow, collection);
      return tainted(distinct(gather(entries, part)), taint);
    }),
  );
}

export function lookUp(flow: Flow, collections: Value[], keys: Value[]): Value[] {
  return gather(collections, (collection) => {
    const { entries, exact, taint } = entriesOf(flow, collection);
    const [key] = keys;
    const position =
      exact && keys.length === 1 && key?.kind === "constant" && typeof key.value === "number"
        ? entries[key.value]
        : undefined;
    if (position && position.keys.length === 0) return tainted(position.values(), taint);
    const matches = entries.map((entry) => ({
      entry,
      match: entry.keys.length > 0 ? compare(flow, "==", entry.keys, keys) : SOMETIMES,
    }));
    const found = matches.flatMap(({ entry, match }) =>
      match.level === NO ? [] : tainted(entry.values(), taintFrom(match)),
    );
    const element = flow.checker.elementType(collection.type);
    const isSure = matches.some(({ entry, match }) => match.level === YES && !entry.optional);
    // A count that was never set is zero.
    if (!isSure && /^u?int/.test(typeKey(element))) return [unknown(element)];
    if (isSure || collection.kind !== "collection" || typeKey(element) !== "bool")
      return found.length > 0 ? tainted(found, taint) : [unknown(element)];
    const absent =
      distrust(verdict(NO, joinTaints(taint, taintOf(keys)).settings)).level === NO
        ? constant(false, joinTaints(taint, taintOf(keys)))
        : unknown();
    return [...tainted(found, taint), absent];
  });
}

export function containsKey(flow: Flow, collections: Value[], keys: Value[]): Verdict {
  return holds(flow, collections, keys, (entry) => entry.keys);
}

export function containsValue(flow: Flow, collections: Value[], wanted: Value[]): Verdict {
  return holds(flow, collections, wanted, (entry) => entry.values());
}

function holds(flow: Flow, collections: Value[], wanted: Value[], part: (entry: Entry) => Value[]): Verdict {
  return agreed(collections, (collection) => {
    const { entries, exact, taint } = entriesOf(flow, collection);
    const match = some(entries, (entry) => compare(flow, "==", part(entry), wanted));
    const settings = joinTaints(taint, taintFrom(match)).settings;
    if (taint.unsure) return verdict(UNSURE, settings);
    return distrust(
      verdict(match.level === YES && !exact && taint.settings.length === 0 ? MAYBE : match.level, settings),
    );
  });
}

/** Whether a loop over these runs at all. */
export function hasElements(flow: Flow, collections: Value[]): Verdict {
  return agreed(collections, (collection) => {
    if (collection.kind === "constant" && collection.value === 0)
      return distrust(verdict(NO, collection.taint.settings));
    const { entries, taint } = entriesOf(flow, collection);
    if (taint.unsure && (collection.kind !== "collection" || !collection.exact || collection.entries.length === 0))
      return verdict(UNSURE, taint.settings);
    if (entries.length === 0) return distrust(verdict(NO, taint.settings));
    return verdict(
      collection.kind === "collection" && (collection.exact || taint.settings.length > 0) ? YES : MAYBE,
      taint.settings,
    );
  });
}

export function lengthOf(flow: Flow, values: Value[]): Value[] {
  return values.map((value) => {
    if (value.kind === "constant" && typeof value.value === "string") return constant(value.value.length, value.taint);
    // A foreign map or set that the settings leave unset.
    if (value.kind === "instance" && value.zero && value.taint.settings.length > 0) return constant(0, value.taint);
    const { entries, exact, taint } = entriesOf(flow, value);
    if (taint.settings.length === 0 || (value.kind !== "collection" && !isNil(value)))
      return unknown(undefined, taint.unsure ? taint : UNTAINTED);
    if (exact) return constant(entries.length, taint);
    // Built from settings one entry at a time: each key that was found is there.
    return taint.unsure
      ? unknown(undefined, taint)
      : constant(
          entries.reduce((sum, entry) => sum + Math.max(1, entry.keys.length), 0),
          taint,
        );
  });
}

/** A collection can be filled in ways that are not followed, so "it is not there" counts only of settings. */
function distrust(outcome: Verdict): Verdict {
  return outcome.level === NO && outcome.settings.length === 0 ? SOMETIMES : outcome;
}
