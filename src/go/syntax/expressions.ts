import type { Composite, Expr, Ident } from "./ast.ts";
import type { Scanner } from "./scanner.ts";
import { parseBlock } from "./statements.ts";
import { unquote } from "./strings.ts";
import { precedence, startsType } from "./tokens.ts";
import { parseSignature, parseType } from "./types.ts";

export function parseIdent(s: Scanner): Ident {
  const ident: Ident = { kind: "Ident", start: s.start, end: s.end, name: s.spelling(), symbol: undefined };
  if (s.token !== "name") s.fail("a name");
  s.next();
  return ident;
}

export function parseNames(s: Scanner): Ident[] {
  const names = [parseIdent(s)];
  while (s.accept(",")) names.push(parseIdent(s));
  return names;
}

export function parseString(s: Scanner): string {
  const literal = s.spelling();
  s.expect("string");
  return unquote(literal);
}

export function parseExpression(s: Scanner): Expr {
  return parseBinary(s, 1);
}

export function parseExpressions(s: Scanner): Expr[] {
  const list = [parseBinary(s, 1)];
  while (s.accept(",")) list.push(parseBinary(s, 1));
  return list;
}

/** An expression inside brackets, where a composite literal is allowed even in the header of a statement. */
export function parseBracketed(s: Scanner): Expr {
  const inHeader = s.inHeader;
  s.inHeader = false;
  const expression = parseBinary(s, 1);
  s.inHeader = inHeader;
  return expression;
}

function parseBinary(s: Scanner, weakest: number): Expr {
  const start = s.start;
  s.descend();
  const outer = s.beginChain();
  let left = s.token === "name" ? parsePrimary(s) : parseUnary(s);
  for (let strength = precedence(s.token); strength >= weakest; strength = precedence(s.token)) {
    const op = s.token;
    s.next();
    const right = parseBinary(s, strength + 1);
    if (op === "+" && left.kind === "Literal" && left.type === "string" && right.kind === "Literal") {
      // Generated code joins thousands of lines this way. As one literal they stay within the nesting limit.
      left = { kind: "Literal", start, end: s.previousEnd, type: "string", value: left.value + right.value };
    } else {
      s.lengthenChain();
      left = { kind: "Binary", start, end: s.previousEnd, op, left, right };
    }
  }
  s.endChain(outer);
  s.ascend();
  return left;
}

function parseUnary(s: Scanner): Expr {
  const { token: op, start } = s;
  if (op !== "&" && op !== "*" && op !== "!" && op !== "-" && op !== "<-" && op !== "+" && op !== "^" && op !== "~") {
    return parsePrimary(s);
  }
  s.next();
  s.descend();
  const operand = parseUnary(s);
  s.ascend();
  if (op === "<-" && operand.kind === "ChanType") {
    return { kind: "ChanType", start, end: s.previousEnd, element: operand.element };
  }
  return { kind: "Unary", start, end: s.previousEnd, op, operand };
}

function parsePrimary(s: Scanner): Expr {
  const start = s.start;
  let expression = s.token === "name" ? parseIdent(s) : parseOperand(s);
  for (;;) {
    const { token } = s;
    if (token === ".") expression = parseAfterDot(s, start, expression);
    else if (token === "(") expression = parseCall(s, start, expression);
    else if (token === "[") expression = parseIndexOrSlice(s, start, expression);
    else if (token === "{" && takesLiteral(s, expression)) expression = parseComposite(s, start, expression);
    else return expression;
    s.lengthenChain();
  }
}

function takesLiteral(s: Scanner, { kind }: Expr): boolean {
  if (kind === "Ident" || kind === "Selector" || kind === "Index") return !s.inHeader;
  return kind === "ArrayType" || kind === "MapType" || kind === "StructType";
}

function parseOperand(s: Scanner): Expr {
  const { token, start, end } = s;
  if (token === "string") return { kind: "Literal", start, end, type: token, value: parseString(s) };
  if (token === "int" || token === "float" || token === "char" || token === "imaginary") {
    const value = s.spelling();
    s.next();
    return { kind: "Literal", start, end, type: token, value };
  }
  if (s.accept("(")) {
    const inner = parseBracketed(s);
    s.expect(")");
    return inner;
  }
  if (s.accept("func")) {
    const type = parseSignature(s, start);
    if (!s.at("{")) return type;
    const body = parseBlock(s);
    return { kind: "FuncLit", start, end: body.end, type, body };
  }
  return startsType(token) ? parseType(s) : s.fail("an expression");
}

function parseAfterDot(s: Scanner, start: number, base: Expr): Expr {
  s.next();
  if (!s.accept("(")) {
    const name = parseIdent(s);
    return { kind: "Selector", start, end: name.end, base, name };
  }
  const type = s.accept("type") ? undefined : parseType(s);
  s.expect(")");
  return { kind: "TypeAssert", start, end: s.previousEnd, base, type };
}

function parseCall(s: Scanner, start: number, callee: Expr): Expr {
  s.next();
  const args: Expr[] = [];
  let spread = false;
  while (!s.at(")") && !spread) {
    args.push(parseBracketed(s));
    spread = s.accept("...");
    if (!s.accept(",")) break;
  }
  s.expect(")");
  return { kind: "Call", start, end: s.previousEnd, callee, args, spread, target: undefined };
}

function parseIndexOrSlice(s: Scanner, start: number, base: Expr): Expr {
  s.next();
  const low = s.at(":") ? undefined : parseBracketed(s);
  if (low && !s.at(":")) {
    const indices = [low];
    while (s.accept(",") && !s.at("]")) indices.push(parseType(s));
    s.expect("]");
    return { kind: "Index", start, end: s.previousEnd, base, indices };
  }
  s.next();
  const high = s.at("]") ? undefined : parseBracketed(s);
  const max = s.accept(":") ? parseBracketed(s) : undefined;
  s.expect("]");
  return { kind: "Slice", start, end: s.previousEnd, base, low, high, max };
}

function parseComposite(s: Scanner, start: number, type: Expr | undefined): Composite {
  const elements: Composite["elements"] = [];
  s.descend();
  s.next();
  while (!s.at("}")) {
    const first = parseElement(s);
    elements.push(s.accept(":") ? { key: first, value: parseElement(s) } : { key: undefined, value: first });
    if (!s.accept(",")) break;
  }
  s.expect("}");
  s.ascend();
  return { kind: "Composite", start, end: s.previousEnd, type, elements };
}

function parseElement(s: Scanner): Expr {
  return s.at("{") ? parseComposite(s, s.start, undefined) : parseBracketed(s);
}
