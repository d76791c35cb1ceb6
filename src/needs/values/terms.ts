// Small questions about values that came from foreign code.
import { elementsOf, variadic } from "../../go/flow/collections.ts";
import { isMadeHere, select } from "../../go/flow/fields.ts";
import type { Flow } from "../../go/flow/flow.ts";
import { gather } from "../../go/flow/gather.ts";
import { isNil, type Result, typed, type Value } from "../../go/flow/value.ts";
import { nameOf } from "../../go/types/type.ts";

/** Narrower than Result only for the type checker, which would else take a failed match to rule out every Result. */
interface Matched extends Result {
  matched: true;
}

/** Whether a value is what one of these functions or methods returned. */
export function isResult(value: Value, ...names: string[]): value is Matched {
  return value.kind === "result" && names.includes(value.callee.name);
}

export function argOf(flow: Flow, { call, frame }: Result, index: number): Value[] {
  const arg = call.args.at(index);
  return arg ? typed(flow.values(arg, frame), flow.checker.typeOf(arg, frame.func)) : [];
}

export function restOf(flow: Flow, { call, frame }: Result, index: number): Value[] {
  return elementsOf(flow, variadic(flow, call, index, frame));
}

/** The value that a method was called on or a field was read from. */
export function parentOf(value: Value): Value | undefined {
  if (value.kind === "result") return value.callee.kind === "member" ? value.callee.of : undefined;
  return value.kind === "member" ? value.of : undefined;
}

/** A value, its parent and so on: for `a.B().C()`, the results of C and of B, and then a. */
export function lineage(value: Value): Value[] {
  const parent = parentOf(value);
  return parent ? [value, ...lineage(parent)] : [value];
}

/** The import path that a value's type or the function that made it belongs to. */
export function pathOf(value: Value): string {
  if (value.kind === "result" && value.callee.kind === "foreign") return value.callee.path;
  return nameOf(value.type)?.path ?? (value.kind === "foreign" ? value.path : "");
}

export function typeName(value: Value): string {
  return nameOf(value.type)?.name ?? "";
}

export function fieldOf(flow: Flow, owners: Value[], ...path: string[]): Value[] {
  return path.reduce(
    (values, name) => gather(values, (value) => (isNil(value) ? [value] : select(flow, value, name))),
    owners,
  );
}

/** Whether this is an option that the code leaves at its zero value. */
export function isUnset(value: Value): boolean {
  return isNil(value) || (value.kind === "member" && isMadeHere(value)) || (value.kind === "instance" && value.zero);
}

/** Each value as a string, with undefined for one that is not known and "" for an option that is not set. */
export function textsOf(flow: Flow, values: Value[]): (string | undefined)[] {
  const texts = values.flatMap((value) => {
    if (value.kind === "constant") return [String(value.value ?? "")];
    // A foreign type with one argument, such as `types.NodeName(x)`, is a conversion.
    const isConversion =
      value.kind === "result" &&
      value.callee.kind === "foreign" &&
      /^(Feature|ResourceName|InNamespace|NodeName|PatchType|Kind|Group)$/.test(value.callee.name);
    return isConversion && value.call.args.length === 1 ? textsOf(flow, argOf(flow, value, 0)) : [undefined];
  });
  return [...new Set(texts)];
}

/** The one string that these values are, if there is just one. */
export function textOf(flow: Flow, values: Value[]): string | undefined {
  const [text, ...others] = textsOf(flow, values);
  return others.length === 0 ? text : undefined;
}
