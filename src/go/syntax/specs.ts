// `var`, `const` and `type` declarations, which are the same inside and outside functions.
import type { TypeSpec, ValueSpec } from "./ast.ts";
import { parseExpressions, parseIdent, parseNames } from "./expressions.ts";
import type { Scanner } from "./scanner.ts";
import { startsType } from "./tokens.ts";
import { parseParameters, parseType, startsTypeParameters } from "./types.ts";

/** Reads the one line, or the lines in parentheses, after the keyword under the scanner. */
export function parseGroup(s: Scanner, parseLine: () => void): void {
  s.next();
  if (!s.accept("(")) {
    parseLine();
    return;
  }
  while (!s.accept(")")) {
    parseLine();
    s.expectEndOfLine();
  }
}

export function parseSpecs(s: Scanner, into: { push(spec: ValueSpec | TypeSpec): void }): void {
  const keyword = s.token;
  let above: ValueSpec | undefined;
  parseGroup(s, () => {
    if (keyword === "var" || keyword === "const") {
      above = parseValueSpec(s, keyword, above);
      into.push(above);
    } else into.push(parseTypeSpec(s));
  });
}

function parseValueSpec(s: Scanner, keyword: "var" | "const", above: ValueSpec | undefined): ValueSpec {
  const start = s.start;
  const names = parseNames(s);
  let type = startsType(s.token) ? parseType(s) : undefined;
  let values = s.accept("=") ? parseExpressions(s) : [];
  if (!type && values.length === 0) {
    if (keyword === "var" || !above) s.fail("a type or a value");
    ({ type, values } = above);
  }
  return {
    kind: "ValueSpec",
    start,
    end: s.previousEnd,
    keyword,
    names,
    type,
    values,
    iota: above ? above.iota + 1 : 0,
  };
}

function parseTypeSpec(s: Scanner): TypeSpec {
  const name = parseIdent(s);
  const typeParams = startsTypeParameters(s) ? parseParameters(s, "[", "]") : [];
  const alias = s.accept("=");
  const type = parseType(s);
  return { kind: "TypeSpec", start: name.start, end: s.previousEnd, name, typeParams, alias, type };
}
