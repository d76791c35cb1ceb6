import type { Call } from "../syntax/ast.ts";
import { callGiven } from "../types/body.ts";
import { type Func, funcText, type Site } from "../types/symbols.ts";
import { declOf, type Type, typeKey } from "../types/type.ts";
import { receiversOf, resultsOf } from "./calls.ts";
import { variadic } from "./collections.ts";
import { ofRunning, runs } from "./conditions.ts";
import { follow } from "./fields.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { gather } from "./gather.ts";
import { unknownOf } from "./generics.ts";
import { type Edge, type Graph, Index } from "./graph.ts";
import { accepts } from "./graph-builder.ts";
import { itemsPassed } from "./iteration.ts";
import type { Fallbacks } from "./memo.ts";
import { isNil, isSaturated, UNTAINTED, type Value } from "./value.ts";
import { NO, type Verdict } from "./verdict.ts";

/** A call that may start a function. */
export interface Caller extends Site<Call> {
  /** How far it is taken to happen. This takes its guards, so it is asked only where it makes a difference. */
  outcome(): Verdict;
  /** What the function captured, if it is a closure. */
  outer: Frame | undefined;
}

interface Callers {
  callers: Caller[];
  /** Foreign code may call it too, with arguments that cannot be seen. */
  open: boolean;
}

const NOT_KNOWN: Fallbacks<Callers> = { cycle: { callers: [], open: false }, cut: { callers: [], open: true } };

/** The values of a parameter in a frame. The receiver has the index -1. */
export function argumentValues(flow: Flow, index: number, type: Type, frame: Frame): Value[] {
  return flow.remember(frame.memo, index, () => {
    if (frame.call) return passed(flow, frame.func, index, type, frame.call.node, frame.call.caller);
    // A struct's fields can be looked up by its type, which is much cheaper than asking every caller.
    if (isPlainStruct(flow, type) && !(index < 0 && testsReceiver(frame.func))) return unknownOf(flow, type, frame);
    const { callers, open } = callersOf(flow, frame.func);
    const lost = open ? (itemsPassed(flow, index, frame) ?? fromLibrary(flow, index, type, frame)) : [];
    const given = new Map<Caller, Value[]>();
    if (isSaturated(lost, type)) return lost;
    for (const caller of callers) {
      const values = passed(
        flow,
        frame.func,
        index,
        type,
        caller.node,
        frame.outer?.related(caller.func) ?? flow.frameOf(caller.func),
      );
      if (type.kind === "basic" && isSaturated(values, type)) return values;
      given.set(caller, values);
    }
    return [...lost, ...ofRunning(given, (caller) => caller.outcome())];
  });
}

/** Options that a library passes by value are the function's own copy, so what it sets in them can be followed. */
function fromLibrary(flow: Flow, index: number, type: Type, frame: Frame): Value[] {
  const node = frame.func.signature?.params[index]?.name;
  return node && type.kind === "foreign" && type.name === "Options" && frame.func.signature?.results.length
    ? [{ kind: "instance", type, taint: UNTAINTED, node, frame, zero: false }]
    : unknownOf(flow, type, frame);
}

function isPlainStruct(flow: Flow, type: Type): boolean {
  const { types } = flow.checker;
  const decl = declOf(type);
  return (
    decl !== undefined &&
    types.underlying(type).kind === "struct" &&
    flow.graph.literals.get(typeKey(type)).length <= 1 &&
    type.kind !== "named"
  );
}

/** A method that starts with `if x == nil { return }` is meant to be called on a part that is switched off. */
function testsReceiver(method: Func): boolean {
  const { node } = method;
  const name = node.kind === "FuncDecl" ? node.receiver?.name?.name : undefined;
  return name !== undefined && funcText(method).includes(`if ${name} == nil`);
}

function passed(flow: Flow, callee: Func, index: number, type: Type, call: Call, caller: Frame): Value[] {
  if (index < 0) return receiverValues(flow, callee, type, call, caller);
  const params = callee.signature?.params ?? [];
  const [first] = call.args;
  if (params[index]?.type.kind === "Ellipsis") return variadic(flow, call, index, caller);
  // In `f(g())`, g's results are f's arguments.
  if (first?.kind === "Call" && call.args.length === 1 && index > 0) return resultsOf(flow, first, caller, index);
  return flow.values(call.args[index], caller);
}

function receiverValues(flow: Flow, method: Func, type: Type, call: Call, caller: Frame): Value[] {
  const name = method.node.kind === "FuncDecl" ? method.node.name.name : "";
  const isMethodCall = flow.checker.calleeOf(call, caller.func).kind !== "value";
  const receivers = isMethodCall ? receiversOf(flow, call, caller) : [];
  const values = gather(receivers, (receiver) => {
    const member = flow.checker.types.member(receiver.type, name);
    if (member.kind === "method") return member.func === method ? follow(flow, [receiver], member.via) : [];
    return receiver.kind === "constant" && !isNil(receiver) ? [receiver] : [];
  });
  // A method may test its receiver for nil, which is what settings have left there.
  const absent = receivers.filter((one) => isNil(one) && one.taint.settings.length > 0 && testsReceiver(method));
  return values.length + absent.length > 0 ? [...values, ...absent] : unknownOf(flow, type, caller);
}

/** The calls that may start a function. */
export function callersOf(flow: Flow, callee: Func): Callers {
  return flow.memo.get(flow.table, callee, NOT_KNOWN, () => {
    const edges = flow.graph.incoming.get(callee);
    const callers = edges.flatMap((edge) => directCaller(flow, edge));
    const references = edges.filter(({ kind }) => kind === "reference");
    const held = references.filter((edge) => !goesToForeignCode(flow, edge));
    const indirect = held.length > 0 ? valueCallers(flow, callee) : [];
    const isCalledUnseen = held.length < references.length || (held.length > 0 && indirect.length === 0);
    const open =
      isCalledUnseen ||
      edges.some(({ kind }) => kind === "callback" || kind === "exposure") ||
      callers.length + indirect.length === 0;
    return { callers: [...callers, ...indirect], open };
  });
}

function directCaller(flow: Flow, edge: Edge): Caller[] {
  const { kind, from: func, node } = edge;
  if (func?.kind !== "func" || node?.kind !== "Call" || (kind !== "call" && kind !== "dispatch" && kind !== "guess"))
    return [];
  // A guess is wrong far more often than right, so it is put to the test at once.
  if (kind === "guess" && flow.reach.along(edge).level === NO) return [];
  return [{ func, node, outcome: () => flow.reach.along(edge), outer: undefined }];
}

function goesToForeignCode({ checker }: Flow, { from, node }: Edge): boolean {
  if (from?.kind !== "func") return false;
  const call = node && callGiven(checker.bodyOf(from), node);
  const callee = call && checker.calleeOf(call, from);
  return callee?.kind === "foreign" || (callee?.kind === "method" && callee.member.kind === "foreign");
}

/** The calls of function values whose signature fits this function. */
export function valueCallsTo(flow: Flow, callee: Func): Site<Call>[] {
  const wanted = signatureKey(flow, {
    kind: "func",
    node: callee.signature,
    scope: callee,
    bindings: new Map(),
  } as Type);
  const bySignature = valueCallsBySignature(flow);
  const candidates =
    wanted === undefined
      ? [...bySignature.entries()].flatMap(([, sites]) => sites)
      : [...bySignature.get(wanted), ...bySignature.get(undefined)];
  flow.memo.spend(candidates.length >> 2);
  return candidates.filter(({ node }) => accepts(callee, node));
}

/** The calls of function values that turn out to be this function. */
function valueCallers(flow: Flow, callee: Func): Caller[] {
  return valueCallsTo(flow, callee).flatMap((site) => {
    const match = flow
      .valuesAt({ func: site.func, node: site.node.callee })
      .filter((value) => value.kind === "func" && value.func === callee);
    if (match[0]?.kind !== "func") return [];
    const outer = match.length === 1 ? match[0].outer : callee.parent && flow.frameOf(callee.parent);
    return [{ ...site, outcome: () => runs(flow, site), outer }];
  });
}

const signatureIndexes = new WeakMap<Graph, Index<string | undefined, Site<Call>>>();

function valueCallsBySignature(flow: Flow): Index<string | undefined, Site<Call>> {
  const known = signatureIndexes.get(flow.graph);
  if (known) return known;
  const index = new Index<string | undefined, Site<Call>>();
  for (const [, sites] of flow.graph.valueCalls.entries())
    for (const site of sites) index.add(signatureKey(flow, flow.checker.typeOf(site.node.callee, site.func)), site);
  signatureIndexes.set(flow.graph, index);
  return index;
}

/** Equal for functions that take the same types. Nothing if a type is generic or not known. */
function signatureKey({ checker: { types } }: Flow, type: Type): string | undefined {
  const shape = types.underlying(type);
  if (shape.kind !== "func" || !shape.node) return undefined;
  const key = shape.node.params
    .map((param) => typeKey(types.resolve(param.type, shape.scope, shape.bindings)).replace(/^.*\./, ""))
    .join();
  return /\b(param|unknown|interface|any)\b/.test(key) ? undefined : key;
}
