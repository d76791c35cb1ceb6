import type { Call } from "../syntax/ast.ts";
import type { Func, Variable } from "../types/symbols.ts";
import type { Table } from "./memo.ts";
import type { Value } from "./value.ts";

let frames = 0;

/** One run of a function. With no `call`, it stands for every run, and its parameters are what any caller passes. */
export class Frame {
  readonly id = ++frames;
  readonly memo: Table = new Map();
  readonly depth: number;
  private children: Map<Call | Func, Frame[]> | undefined;
  private pins: Map<Value, Frame> | undefined;

  constructor(
    readonly func: Func,
    /** The run of the enclosing function, for a closure. */
    readonly outer: Frame | undefined,
    readonly call?: { node: Call; caller: Frame },
    /** A variable held at one of its values, to see which guards that value passes. */
    readonly pin?: { variable: Variable; value: Value },
  ) {
    this.depth = call ? call.caller.depth + 1 : (outer?.depth ?? 0);
  }

  /** The run of `func` that this frame starts with `node`. */
  enter(node: Call, func: Func, outer: Frame | undefined): Frame {
    return this.child(node, func, outer, () => new Frame(func, outer, { node, caller: this }));
  }

  /** Every run of a closure that this frame makes. */
  closure(func: Func): Frame {
    return this.child(func, func, this, () => new Frame(func, this));
  }

  /** This run, with a variable held at one of its values. */
  pinned(variable: Variable, value: Value): Frame {
    this.pins ??= new Map();
    const known = this.pins.get(value);
    if (known?.pin?.variable === variable) return known;
    const frame = new Frame(this.func, this.outer, this.call, { variable, value });
    this.pins.set(value, frame);
    return frame;
  }

  private child(key: Call | Func, func: Func, outer: Frame | undefined, make: () => Frame): Frame {
    this.children ??= new Map();
    const siblings = this.children.get(key) ?? [];
    const known = siblings.find((frame) => frame.func === func && frame.outer === outer);
    if (known) return known;
    const frame = make();
    siblings.push(frame);
    this.children.set(key, siblings);
    return frame;
  }

  /** The frame of `func` among this one and those that it captures. */
  enclosing(func: Func): Frame | undefined {
    return this.func === func ? this : this.outer?.enclosing(func);
  }

  /** The frame of `func` among this one, those that it captures, its callers, and their closures. */
  related(func: Func): Frame | undefined {
    const direct = this.enclosing(func) ?? this.callerRunning(func);
    return direct ?? (func.parent && this.related(func.parent)?.closure(func));
  }

  callerRunning(func: Func): Frame | undefined {
    const caller = this.call?.caller ?? this.outer;
    return caller && (caller.enclosing(func) ?? caller.callerRunning(func));
  }
}

/** Whether two frames of one function may be the same run: their known callers agree. */
export function mayCoincide(a: Frame | undefined, b: Frame | undefined): boolean {
  if (a === b || !a?.call || !b?.call) return true;
  return a.call.node === b.call.node && mayCoincide(a.call.caller, b.call.caller);
}
