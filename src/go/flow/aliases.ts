// Whether an expression somewhere else in the program may be the same object as a value.
import type { Expr } from "../syntax/ast.ts";
import { type Func, isParameter, type Site } from "../types/symbols.ts";
import { type Type, typeKey } from "../types/type.ts";
import { isConcrete } from "./expressions.ts";
import { follow } from "./fields.ts";
import type { Flow } from "./flow.ts";
import { type Frame, mayCoincide } from "./frame.ts";
import { callersOf } from "./parameters.ts";
import { typed, type Value } from "./value.ts";
import { ALWAYS, type Verdict } from "./verdict.ts";

const MOST_CALLERS = 40;

/** Like `frameOfUse`, but a helper that is given several objects counts only in the calls that give it this one. */
export function framesOfUse(flow: Flow, owner: Value, site: Site<Expr>, member: string): Frame[] {
  const frame = frameOfUse(flow, owner, site, member);
  if (!frame || frame.call || !isSharedParameter(flow, owner, site, frame)) return frame ? [frame] : [];
  const mayBeOwner = (value: Value): boolean => value.kind !== "instance" || isSame(value, owner);
  const runs = runsOf(flow, owner, site.func);
  return runs ? runs.filter((run) => flow.values(site.node, run).some(mayBeOwner)) : [frame];
}

/** A frame for each call of a function that uses the owner, if they are all known and not too many. */
export function runsOf(flow: Flow, owner: Value, callee: Func): Frame[] | undefined {
  const { callers, open } = callersOf(flow, callee);
  if (open || callers.length > MOST_CALLERS) return undefined;
  return callers.map(({ func, node, outer }) =>
    (homeOf(owner)?.related(func) ?? flow.frameOf(func)).enter(node, callee, outer),
  );
}

function isSharedParameter(flow: Flow, owner: Value, { func, node }: Site<Expr>, frame: Frame): boolean {
  if (owner.kind !== "instance" || !isParameter(node, func)) return false;
  const values = flow.values(node, frame);
  return values.length > 1 && values.some((value) => isSame(value, owner));
}

/** The frame in which an expression may be this value, or hold it as an embedded field. */
export function frameOfUse(flow: Flow, owner: Value, { func, node }: Site<Expr>, member?: string): Frame | undefined {
  const { checker } = flow;
  const type = checker.typeOf(node, func);
  if (owner.kind !== "collection" && !mayHold(flow, type, owner.type, member)) return undefined;
  const found = member === undefined ? undefined : checker.types.member(type, member);
  const frame = homeOf(owner)?.related(func) ?? flow.frameOf(func);
  if (found?.kind !== "field")
    return flow.values(node, frame).some((value) => isSame(value, owner)) ? frame : undefined;
  if (owner.kind !== "instance" || !owner.frame) return frame;
  const holders = follow(flow, typed(flow.values(node, frame), type), found.via);
  return holders.some((holder) => holder.kind !== "instance" || isSame(holder, owner)) ? frame : undefined;
}

/** Whether an expression of this type may be a value of the owner's, or hold one as an embedded field. */
export function mayHold(flow: Flow, type: Type, owner: Type, member: string | undefined): boolean {
  const { types } = flow.checker;
  const [found, wanted] = member === undefined ? [] : [types.member(type, member), types.member(owner, member)];
  if (found?.kind === "field") return wanted?.kind === "field" && wanted.field === found.field;
  if (isConcrete(flow, type) && owner.kind !== "unknown" && typeKey(type) !== typeKey(owner)) return false;
  return wanted?.kind !== "field" || type.kind === "unknown";
}

/** How far a function that writes to a value runs. One that is running while the value is made surely does. */
export function writerRuns(flow: Flow, owner: Value, writer: Func): Verdict {
  const home = homeOf(owner);
  return home?.enclosing(writer) || home?.callerRunning(writer) ? ALWAYS : flow.reach.of(writer);
}

function homeOf(value: Value): Frame | undefined {
  return value.kind === "member" ? homeOf(value.of) : "frame" in value ? value.frame : undefined;
}

/** Whether two values may be one object: they are made at the same place, in runs that agree. */
export function isSame(a: Value, b: Value): boolean {
  if (a.kind === "member" && b.kind === "member") return a.name === b.name && isSame(a.of, b.of);
  if (a.kind === "result" && b.kind === "result")
    return a.call === b.call && a.index === b.index && mayCoincide(a.frame, b.frame);
  return "node" in a && "node" in b && a.node !== undefined && a.node === b.node && mayCoincide(a.frame, b.frame);
}
