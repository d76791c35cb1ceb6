import type { Block, Case, Expr, Ident, If, SelectCase, Stmt } from "./ast.ts";
import { parseExpression, parseExpressions, parseIdent } from "./expressions.ts";
import type { Scanner } from "./scanner.ts";
import { parseSpecs } from "./specs.ts";
import { isAssignment } from "./tokens.ts";

export function parseBlock(s: Scanner): Block {
  const { start, inHeader } = s;
  s.inHeader = false;
  s.expect("{");
  const statements = parseStatements(s);
  s.expect("}");
  s.inHeader = inHeader;
  return { kind: "Block", start, end: s.previousEnd, statements };
}

function parseStatements(s: Scanner): Stmt[] {
  const statements: Stmt[] = [];
  while (!s.at("}") && !s.at("case") && !s.at("default")) {
    if (s.accept(";")) continue;
    addStatement(s, statements);
    s.expectEndOfLine();
  }
  return statements;
}

/** Adds rather than returns, since a grouped declaration gives several statements. */
function addStatement(s: Scanner, into: Stmt[]): void {
  s.descend();
  if (s.at("var") || s.at("const") || s.at("type")) parseSpecs(s, into);
  else {
    const statement = parseStatement(s);
    const isLabel = s.at(":") && statement.kind === "ExprStmt";
    if (isLabel && statement.expr.kind === "Ident") addLabeled(s, statement.expr, into);
    else into.push(statement);
  }
  s.ascend();
}

function addLabeled(s: Scanner, label: Ident, into: Stmt[]): void {
  const labeled: Stmt[] = [];
  s.next();
  if (!s.at("}") && !s.at(";")) addStatement(s, labeled);
  into.push({ kind: "Labeled", start: label.start, end: s.previousEnd, label: label.name, statement: labeled.shift() });
  for (const statement of labeled) into.push(statement);
}

function parseStatement(s: Scanner): Stmt {
  const { token, start } = s;
  switch (token) {
    case "name":
      return parseSimple(s);
    case "if":
      return parseIf(s);
    case "return": {
      s.next();
      const results = s.at(";") || s.at("}") ? [] : parseExpressions(s);
      return { kind: "Return", start, end: s.previousEnd, results };
    }
    case "for":
      return parseFor(s);
    case "switch":
      return parseSwitch(s);
    case "select": {
      s.next();
      const cases = parseClauses(s, parseSelectCase);
      return { kind: "Select", start, end: s.previousEnd, cases };
    }
    case "go":
    case "defer": {
      s.next();
      const call = parseExpression(s);
      return { kind: "Deferred", start, end: s.previousEnd, keyword: token, call };
    }
    case "break":
    case "continue":
    case "goto":
    case "fallthrough": {
      s.next();
      const label = s.at("name") ? parseIdent(s).name : undefined;
      return { kind: "Branch", start, end: s.previousEnd, keyword: token, label };
    }
    case "{":
      return parseBlock(s);
    default:
      return parseSimple(s);
  }
}

/** In the header of a loop, stops before `range` and gives an assignment with nothing on its right. */
function parseSimple(s: Scanner, mayRange = false): Stmt {
  const start = s.start;
  const left = parseExpressions(s);
  const op = s.token;
  if (isAssignment(op)) {
    s.next();
    const right = mayRange && s.at("range") ? [] : parseExpressions(s);
    return { kind: "Assign", start, end: s.previousEnd, op, left, right };
  }
  if (left.length > 1) s.fail("an assignment");
  if (s.accept("++") || s.accept("--")) return { kind: "Assign", start, end: s.previousEnd, op, left, right: [] };
  const first = left[0] as Expr;
  if (!s.accept("<-")) return { kind: "ExprStmt", start, end: s.previousEnd, expr: first };
  const value = parseExpression(s);
  return { kind: "Send", start, end: s.previousEnd, channel: first, value };
}

/** The `init; subject` between `if` or `switch` and its brace. */
function parseHeading(s: Scanner): { init: Stmt | undefined; subject: Stmt | undefined } {
  s.next();
  s.inHeader = true;
  let init: Stmt | undefined;
  let subject = s.at(";") || s.at("{") ? undefined : parseSimple(s);
  if (s.accept(";")) {
    init = subject;
    subject = s.at("{") ? undefined : parseSimple(s);
  }
  s.inHeader = false;
  return { init, subject };
}

function asCondition(s: Scanner, statement: Stmt | undefined): Expr {
  return statement?.kind === "ExprStmt" ? statement.expr : s.fail("a condition");
}

function parseIf(s: Scanner): If {
  const start = s.start;
  const { init, subject } = parseHeading(s);
  const condition = asCondition(s, subject);
  const body = parseBlock(s);
  let otherwise: If | Block | undefined;
  if (s.accept("else")) {
    s.descend();
    otherwise = s.at("if") ? parseIf(s) : parseBlock(s);
    s.ascend();
  }
  return { kind: "If", start, end: s.previousEnd, init, condition, body, otherwise };
}

function parseSwitch(s: Scanner): Stmt {
  const start = s.start;
  const { init, subject } = parseHeading(s);
  const tag = subject?.kind === "Assign" ? subject.right[0] : subject && asCondition(s, subject);
  const isTypeSwitch = tag?.kind === "TypeAssert" && !tag.type;
  const bound = subject?.kind === "Assign" ? subject.left[0] : undefined;
  if (bound && (!isTypeSwitch || bound.kind !== "Ident")) s.fail("a condition");
  const cases = parseClauses(s, parseCase);
  const end = s.previousEnd;
  if (!isTypeSwitch) return { kind: "Switch", start, end, init, tag, cases };
  return { kind: "TypeSwitch", start, end, init, binding: bound as Ident | undefined, subject: tag.base, cases };
}

function parseClauses<Clause>(s: Scanner, parseClause: (s: Scanner) => Clause): Clause[] {
  const clauses: Clause[] = [];
  s.expect("{");
  while (!s.accept("}")) clauses.push(parseClause(s));
  return clauses;
}

/** Reads `case` or `default`, and tells whether it was `case`. */
function parseCaseKeyword(s: Scanner): boolean {
  if (s.accept("default")) return false;
  s.expect("case");
  return true;
}

function parseCase(s: Scanner): Case {
  const start = s.start;
  const values = parseCaseKeyword(s) ? parseExpressions(s) : [];
  s.expect(":");
  const statements = parseStatements(s);
  return { kind: "Case", start, end: s.previousEnd, values, statements };
}

function parseSelectCase(s: Scanner): SelectCase {
  const start = s.start;
  const operation = parseCaseKeyword(s) ? parseSimple(s) : undefined;
  s.expect(":");
  const statements = parseStatements(s);
  return { kind: "SelectCase", start, end: s.previousEnd, operation, statements };
}

function parseFor(s: Scanner): Stmt {
  const start = s.start;
  s.next();
  s.inHeader = true;
  const first = s.at("{") || s.at(";") || s.at("range") ? undefined : parseSimple(s, true);
  if (s.at("range")) return parseRange(s, start, first);
  const hasClauses = s.accept(";");
  let condition: Expr | undefined;
  let post: Stmt | undefined;
  if (hasClauses) {
    condition = s.at(";") ? undefined : parseExpression(s);
    s.expect(";");
    post = s.at("{") ? undefined : parseSimple(s);
  } else if (first) condition = asCondition(s, first);
  s.inHeader = false;
  const body = parseBlock(s);
  return { kind: "For", start, end: body.end, init: hasClauses ? first : undefined, condition, post, body };
}

function parseRange(s: Scanner, start: number, variables: Stmt | undefined): Stmt {
  if (variables && (variables.kind !== "Assign" || variables.right.length > 0)) s.fail('"{"');
  s.next();
  const collection = parseExpression(s);
  s.inHeader = false;
  const body = parseBlock(s);
  const key = variables?.left[0];
  const value = variables?.left[1];
  return { kind: "Range", start, end: body.end, key, value, defines: variables?.op === ":=", collection, body };
}
