// Types, and the lists of fields and parameters inside them.
import type { Expr, Field, FuncType, Ident } from "./ast.ts";
import { parseBracketed, parseIdent, parseNames, parseString } from "./expressions.ts";
import type { Scanner } from "./scanner.ts";
import { startsType } from "./tokens.ts";

export function parseType(s: Scanner): Expr {
  s.descend();
  const type = s.at("name") ? parseTypeName(s, parseIdent(s)) : parseTypeLiteral(s);
  s.ascend();
  return type;
}

function parseTypeLiteral(s: Scanner): Expr {
  const start = s.start;
  if (s.accept("*")) {
    const operand = parseType(s);
    return { kind: "Unary", start, end: s.previousEnd, op: "*", operand };
  }
  if (s.accept("[")) {
    const length = s.at("]") ? undefined : parseArrayLength(s);
    s.expect("]");
    return finishArray(s, start, length);
  }
  if (s.accept("map")) {
    s.expect("[");
    const key = parseType(s);
    s.expect("]");
    const value = parseType(s);
    return { kind: "MapType", start, end: s.previousEnd, key, value };
  }
  if (s.accept("func")) return parseSignature(s, start);
  if (s.accept("struct")) {
    const fields = parseMembers(s, parseStructLine);
    return { kind: "StructType", start, end: s.previousEnd, fields };
  }
  if (s.accept("interface")) {
    const fields = parseMembers(s, parseInterfaceLine);
    return { kind: "InterfaceType", start, end: s.previousEnd, fields };
  }
  if (s.accept("(")) {
    const type = parseType(s);
    s.expect(")");
    return type;
  }
  if (s.accept("<-")) s.expect("chan");
  else if (s.accept("chan")) s.accept("<-");
  else s.fail("a type");
  const element = parseType(s);
  return { kind: "ChanType", start, end: s.previousEnd, element };
}

function parseArrayLength(s: Scanner): Expr {
  const start = s.start;
  return s.accept("...") ? { kind: "Ellipsis", start, end: s.previousEnd, element: undefined } : parseBracketed(s);
}

function finishArray(s: Scanner, start: number, length: Expr | undefined): Expr {
  const element = parseType(s);
  return { kind: "ArrayType", start, end: s.previousEnd, length, element };
}

/** What may follow a type's first name: `.Name`, then `[Arguments]`. */
function parseTypeName(s: Scanner, first: Ident): Expr {
  let base: Expr = first;
  if (s.accept(".")) {
    const name = parseIdent(s);
    base = { kind: "Selector", start: first.start, end: name.end, base, name };
  }
  if (!s.at("[")) return base;
  const indices = parseIndices(s, parseType);
  if (indices.length === 0) s.fail("a type argument");
  return { kind: "Index", start: first.start, end: s.previousEnd, base, indices };
}

function parseIndices(s: Scanner, parseItem: (s: Scanner) => Expr): Expr[] {
  const indices: Expr[] = [];
  s.expect("[");
  while (!s.at("]")) {
    indices.push(parseItem(s));
    if (!s.accept(",")) break;
  }
  s.expect("]");
  return indices;
}

/** `name [N]T` and `Generic[T]` look alike up to the closing bracket. */
function parseArrayFieldOrInstance(s: Scanner, name: Ident): Field {
  const start = s.start;
  const indices = parseIndices(s, parseArrayLength);
  if (indices.length === 0 || (indices.length === 1 && startsType(s.token))) {
    return field(name, finishArray(s, start, indices[0]));
  }
  return field(undefined, { kind: "Index", start: name.start, end: s.previousEnd, base: name, indices });
}

function field(name: Ident | undefined, type: Expr): Field {
  return { name, type, tag: undefined };
}

function parseMembers(s: Scanner, parseLine: (s: Scanner, fields: Field[]) => void): Field[] {
  const fields: Field[] = [];
  s.expect("{");
  while (!s.at("}")) {
    parseLine(s, fields);
    s.expectEndOfLine();
  }
  s.next();
  return fields;
}

function parseStructLine(s: Scanner, fields: Field[]): void {
  const first = fields.length;
  if (s.at("name")) {
    const names = parseNames(s);
    const only = names.length === 1 ? names[0] : undefined;
    if (only && s.at("[")) fields.push(parseArrayFieldOrInstance(s, only));
    else if (only && !startsType(s.token)) fields.push(field(undefined, parseTypeName(s, only)));
    else {
      const type = parseType(s);
      for (const name of names) fields.push(field(name, type));
    }
  } else fields.push(field(undefined, parseType(s)));
  if (!s.at("string")) return;
  const tag = parseString(s);
  for (let i = first; i < fields.length; i++) (fields[i] as Field).tag = tag;
}

function parseInterfaceLine(s: Scanner, fields: Field[]): void {
  const start = s.start;
  const outer = s.beginChain();
  const name = s.at("name") ? parseIdent(s) : undefined;
  if (name && s.at("(")) fields.push(field(name, parseSignature(s, s.start)));
  else fields.push(field(undefined, parseUnion(s, start, name ? parseTypeName(s, name) : parseTerm(s))));
  s.endChain(outer);
}

/** A type, with the `~` that a constraint allows or the `...` that a last parameter does. */
function parseTerm(s: Scanner): Expr {
  const start = s.start;
  if (s.accept("~")) {
    const operand = parseType(s);
    return { kind: "Unary", start, end: s.previousEnd, op: "~", operand };
  }
  if (!s.accept("...")) return parseType(s);
  const element = parseType(s);
  return { kind: "Ellipsis", start, end: s.previousEnd, element };
}

function parseUnion(s: Scanner, start: number, first: Expr): Expr {
  let left = first;
  while (s.accept("|")) {
    s.lengthenChain();
    const right = parseTerm(s);
    left = { kind: "Binary", start, end: s.previousEnd, op: "|", left, right };
  }
  return left;
}

export function parseSignature(s: Scanner, start: number): FuncType {
  const params = parseParameters(s, "(", ")");
  let results: Field[];
  if (s.at("(")) results = parseParameters(s, "(", ")");
  else results = startsType(s.token) ? [field(undefined, parseType(s))] : [];
  return { kind: "FuncType", start, end: s.previousEnd, params, results };
}

export function parseParameters(s: Scanner, open: "(" | "[", close: ")" | "]"): Field[] {
  const fields: Field[] = [];
  s.expect(open);
  while (!s.at(close)) {
    const parameter = parseParameter(s);
    if (parameter.name) shareType(s, fields, parameter.type);
    fields.push(parameter);
    if (!s.accept(",")) break;
  }
  s.expect(close);
  return fields;
}

/** In `a, b int`, `a` reads as a type until `b int` shows that it was a name. */
function shareType(s: Scanner, earlier: Field[], type: Expr): void {
  for (let i = earlier.length - 1; i >= 0; i--) {
    const parameter = earlier[i] as Field;
    if (parameter.name) return;
    if (parameter.type.kind !== "Ident") s.fail("a name for every parameter");
    parameter.name = parameter.type;
    parameter.type = type;
  }
}

function parseParameter(s: Scanner): Field {
  if (!s.at("name")) return field(undefined, parseTerm(s));
  const name = parseIdent(s);
  if (s.at(".") || s.at(",") || s.at(")") || s.at("]")) return field(undefined, parseTypeName(s, name));
  const start = s.start;
  const outer = s.beginChain();
  const parameter = s.at("[") ? parseArrayFieldOrInstance(s, name) : field(name, parseTerm(s));
  parameter.type = parseUnion(s, start, parameter.type);
  s.endChain(outer);
  return parameter;
}

/** Tells `type T[P any] …` from `type T [N]int`, with the scanner on the bracket. */
export function startsTypeParameters(s: Scanner): boolean {
  if (!s.at("[")) return false;
  const ahead = s.lookAhead();
  if (!ahead.accept("name")) return false;
  if (!ahead.at("*") && !ahead.at("(")) return ahead.at(",") || ahead.at("~") || startsType(ahead.token);
  // `[P *C]` and `[P(C)]` are lengths, unless a comma follows or C can only be a type.
  const isProduct = ahead.at("*");
  for (let open = 0, previous = ahead.token; !ahead.at("end of file"); previous = ahead.token, ahead.next()) {
    const token = ahead.token;
    if (open === 0 && (token === "," || token === "]")) return token === ",";
    const isTypeLiteral = token === "~" || (startsType(token) && token !== "name" && token !== "(" && token !== "*");
    if (isProduct && open === 0 && isTypeLiteral && (previous === "*" || previous === "|")) return true;
    if (token === "(" || token === "[" || token === "{") open++;
    else if (token === ")" || token === "]" || token === "}") open--;
  }
  return false;
}
