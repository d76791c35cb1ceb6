import { commandLine, leadingWord } from "../settings/positional.ts";
import type { Call, Composite, Expr, Ident, Index, Literal, Selector, TypeAssert, Unary } from "../syntax/ast.ts";
import { type GoSymbol, lastName, textOf } from "../types/symbols.ts";
import { pointee, type Type, typeKey, UNKNOWN_TYPE } from "../types/type.ts";
import { resultsOf } from "./calls.ts";
import { collectionOf, lookUp } from "./collections.ts";
import { isTrue, truthOf, valuesOfVerdict } from "./conditions.ts";
import { durationNamed } from "./durations.ts";
import { select } from "./fields.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { gather } from "./gather.ts";
import { concreteTypes, unknownOf } from "./generics.ts";
import { arithmetic } from "./operators.ts";
import { constant, isOpaque, tainted, typed, UNTAINTED, unknown, type Value } from "./value.ts";
import { globalValues, variableValues } from "./variables.ts";
import { MAYBE } from "./verdict.ts";

const LOGICAL = new Set(["&&", "||", "==", "!=", "<", "<=", ">", ">=", "!"]);

export function evaluate(flow: Flow, expr: Expr, frame: Frame): Value[] {
  const { checker } = flow;
  switch (expr.kind) {
    case "Literal":
      return [literal(expr)];
    case "Ident":
      return named(flow, expr, checker.names.lookup(expr, frame.func), frame);
    case "Selector":
      return selection(flow, expr, frame);
    case "Call":
      return callValues(flow, expr, frame);
    case "Composite":
      return composite(flow, expr, frame);
    case "FuncLit": {
      const func = checker.bodyOf(frame.func).closures.get(expr);
      return func ? [{ kind: "func", type: UNKNOWN_TYPE, taint: UNTAINTED, func, outer: frame }] : [unknown()];
    }
    case "Index":
      return leadingWord(flow, textOf({ func: frame.func, node: expr })) ?? indexed(flow, expr, frame);
    case "Slice":
      if (frame.func.file.text.startsWith("[:]", expr.end - 3)) return flow.values(expr.base, frame);
      return flow
        .values(expr.base, frame)
        .map((value) => (value.kind === "collection" ? { ...value, exact: false } : unknown(value.type)));
    case "TypeAssert":
      return assertion(flow, expr, frame);
    case "Unary":
    case "Binary":
      if (LOGICAL.has(expr.op)) return valuesOfVerdict(truthOf(flow, expr, frame));
      return expr.kind === "Unary"
        ? unary(flow, expr, frame)
        : arithmetic(expr.op, flow.values(expr.left, frame), flow.values(expr.right, frame));
    default:
      return [unknown()];
  }
}

function indexed(flow: Flow, expr: Index, frame: Frame): Value[] {
  const bases = flow.values(expr.base, frame);
  if (flow.checker.typeOf(expr.base, frame.func).kind === "func") return bases;
  return typed(lookUp(flow, bases, flow.values(expr.indices[0], frame)), flow.checker.typeOf(expr, frame.func));
}

function callValues(flow: Flow, call: Call, frame: Frame): Value[] {
  const values = resultsOf(flow, call, frame, 0);
  const byLooks = flow.models.switchAt(flow, call, frame);
  if (!byLooks) return values;
  const isLost = values.every(({ kind }) => kind === "result") || isTrue(flow, values).level === MAYBE;
  return isLost ? valuesOfVerdict(byLooks) : values;
}

function literal({ type, value }: Literal): Value {
  if (type === "string") return constant(value);
  const number = Number(value.replaceAll("_", ""));
  return Number.isNaN(number) ? unknown() : constant(number);
}

function named(flow: Flow, node: Ident, symbol: GoSymbol | undefined, frame: Frame): Value[] {
  if (symbol?.kind === "variable")
    return symbol.role === "global" || symbol.role === "constant"
      ? globalValues(flow, symbol)
      : variableValues(flow, symbol, node.start, frame);
  if (symbol?.kind === "foreign") {
    const duration = symbol.path === "time" ? durationNamed(symbol.name) : undefined;
    if (duration) return [constant(duration)];
    if (symbol.path === "os" && symbol.name === "Args") return commandLine(flow);
    if (symbol.path === "runtime" && symbol.name === "GOOS") return [constant("linux")];
    return flow.models.name(symbol) ?? [{ ...symbol, type: UNKNOWN_TYPE, taint: UNTAINTED }];
  }
  if (symbol?.kind === "func") {
    const common = { type: UNKNOWN_TYPE, taint: UNTAINTED };
    if (!flow.checker.isOpaque(symbol)) return [{ kind: "func", ...common, func: symbol, outer: undefined }];
    return [{ kind: "foreign", ...common, path: symbol.file.package.importPath, name: symbol.name }];
  }
  if (node.name === "true" || node.name === "false") return [constant(node.name === "true")];
  const { node: declaration } = frame.func;
  if (node.name === "iota" && declaration.kind === "ValueSpec") return [constant(declaration.iota)];
  return [node.name === "nil" ? constant(null) : unknown()];
}

function selection(flow: Flow, expr: Selector, frame: Frame): Value[] {
  const { checker, models } = flow;
  const { name } = expr.name;
  const symbol = checker.names.symbolOf(expr, frame.func);
  if (symbol) return named(flow, expr.name, symbol, frame);
  const member = checker.memberOf(expr, frame.func);
  if (member.kind === "method" && !checker.isOpaque(member.func)) return named(flow, expr.name, member.func, frame);
  const isModelled = Object.hasOwn(models.fields, name);
  if (member.kind === "field" && !isModelled && models.isData(member)) return [unknown(member.type)];
  if (member.kind === "foreign" && !isModelled && models.isForeignData(checker.typeOf(expr.base, frame.func), name))
    return [unknown()];
  const owners = typed(flow.values(expr.base, frame), checker.typeOf(expr.base, frame.func));
  const modelled =
    member.kind !== "field" || models.isData(member) ? isModelled && models.fields[name]?.(flow, owners) : undefined;
  if (modelled) return modelled;
  // The settings that chose a row of a table chose the function in it too.
  const isFunction = member.kind === "field" && checker.types.underlying(member.type).kind === "func";
  return gather(owners, (owner) => {
    const values = select(flow, owner, name, { func: frame.func, node: expr });
    return isFunction ? tainted(values, owner.taint) : values;
  });
}

function composite(flow: Flow, node: Composite, frame: Frame): Value[] {
  const written = flow.checker.typeOf(node, frame.func);
  return concreteTypes(flow, written, frame).map((type) => {
    const { kind } = flow.checker.types.underlying(type);
    // A foreign type with elements but no field names, such as a set of labels, is a collection too.
    const hasFields = node.elements.every(
      ({ key }) => key?.kind === "Ident" && !flow.checker.names.lookup(key, frame.func)?.kind.startsWith("var"),
    );
    const isStruct =
      kind === "struct" || (kind !== "slice" && kind !== "map" && (hasFields || node.elements.some(isFieldKey)));
    return isStruct
      ? { kind: "instance", type, taint: UNTAINTED, node, frame, zero: false }
      : collectionOf(flow, node, type, frame);
  });
}

function isFieldKey({ key }: Composite["elements"][number]): boolean {
  return key?.kind === "Ident" && /^[A-Z]/.test(key.name);
}

function unary(flow: Flow, { op, operand }: Unary, frame: Frame): Value[] {
  if (op === "<-") return unknownOf(flow, flow.checker.elementType(flow.checker.typeOf(operand, frame.func)), frame);
  const values = flow.values(operand, frame);
  if (op === "-") return arithmetic(op, [constant(0)], values);
  // A pointer is the value that it points to, but never nil.
  if (op === "&")
    return values.map((value) => (value.kind === "instance" && value.zero ? { ...value, zero: false } : value));
  if (op !== "*") return [unknown()];
  // What `modified := ptr.To(false)` points to may be changed by any call that is given it.
  const isLent = ({ args }: Call): boolean =>
    args.some((arg) => arg.kind === "Ident" && arg.name === lastName(operand));
  const isFixed =
    operand.kind === "Ident" && values.every(({ kind, taint }) => kind === "constant" && taint.settings.length === 0);
  return isFixed && flow.checker.bodyOf(frame.func).calls.some(isLent) ? [unknown()] : values;
}

function assertion(flow: Flow, { base, type }: TypeAssert, frame: Frame): Value[] {
  const values = flow.values(base, frame);
  return type ? asType(flow, values, flow.checker.types.resolve(type, frame.func), frame) : values;
}

/** The values that pass an assertion to a type. */
export function asType(flow: Flow, values: Value[], written: Type, frame: Frame): Value[] {
  const types = concreteTypes(flow, written, frame);
  if (!types.every((type) => isConcrete(flow, type))) return typed(values, written);
  const keys = new Set(types.map(typeKey));
  const passing = values.flatMap((value): Value[] => {
    if (keys.has(typeKey(value.type)) || value.kind === "constant") return [value];
    return isOpaque(value) && !isConcrete(flow, value.type) ? types.map((type) => ({ ...value, type })) : [];
  });
  return passing.length > 0 ? passing : types.map((type) => unknown(type));
}

/** Whether a type is surely not an interface. A foreign one is, if it is used through a pointer. */
export function isConcrete(flow: Flow, type: Type): boolean {
  if (pointee(type).kind === "param") return false;
  const { kind } = flow.checker.types.underlying(type);
  if (kind === "foreign") return type.kind === "pointer";
  return kind !== "interface" && kind !== "unknown" && typeKey(type) !== "any" && typeKey(type) !== "error";
}
