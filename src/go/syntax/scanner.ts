import type { SyntaxProblem } from "./ast.ts";
import { endsStatement, operatorAt, type Token, wordAt } from "./tokens.ts";

/** How deep a syntax tree may be. Each link of a chain such as `a + b + c` or `a.b().c()` counts as a level. */
export const MAX_NESTING = 500;

/** Thrown to abandon a declaration. It is no Error, since recording a stack would cost more than the parse. */
export class ParseFailure implements SyntaxProblem {
  constructor(
    readonly offset: number,
    readonly message: string,
  ) {}
}

const TAB = 9;
const NEWLINE = 10;
const RETURN = 13;
const SPACE = 32;
const QUOTE = 34;
const APOSTROPHE = 39;
const STAR = 42;
const DOT = 46;
const SLASH = 47;
const BACKSLASH = 92;
const UNDERSCORE = 95;
const BACKTICK = 96;
const OPEN_BRACE = 123;
const CLOSE_BRACE = 125;
const BYTE_ORDER_MARK = 0xfeff;

const NUMBER =
  /(?:0[xX][\da-fA-F_]*(?:\.[\da-fA-F_]*)?(?:[pP][+-]?[\d_]+)?|0[bBoO][\d_]+|[\d_]*(?:\.[\d_]*)?(?:[eE][+-]?[\d_]+)?)i?/y;
const FLOAT = /^0[xX].*[pP]|^[\d_]*[.eE]/;

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Outside strings and comments, valid Go has characters beyond ASCII only in names. */
function isLetter(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === UNDERSCORE || code >= 128;
}

// A pattern is compiled at once, while a loop is interpreted for most of a short run.
const REST_OF_NAME = /[\w\u0080-\uffff]*/y;
const NOT_BRACES = /(?:[^{}"'`/]+|"(?:[^"\\\n]|\\.){0,200}"){0,200}/y;

/** A cursor over Go source that holds one token at a time, and the little state that the parser needs. */
export class Scanner {
  token: Token = ";";
  start = 0;
  end = 0;
  /** Where the last token other than a semicolon ended, which is the end of the node just parsed. */
  previousEnd = 0;
  /** In the header of `if`, `for` or `switch`, where `name {` opens the block rather than a literal. */
  inHeader = false;
  /** The level of the node being parsed, and the deepest level in the chain being parsed. */
  private depth = 0;
  private deepest = 0;

  constructor(
    readonly text: string,
    offset: number,
  ) {
    this.end = offset === 0 && text.charCodeAt(0) === BYTE_ORDER_MARK ? 1 : offset;
  }

  next(): void {
    const text = this.text;
    let at = this.end;
    if (this.token !== ";") this.previousEnd = at;
    while (at < text.length) {
      const code = text.charCodeAt(at);
      if (code === SPACE || code === TAB || code === RETURN) at++;
      else if (code === NEWLINE) {
        if (endsStatement(this.token)) break;
        at++;
      } else {
        const after = code === SLASH ? this.endOfComment(at) : at;
        if (after === at) {
          this.scanToken(at, code);
          return;
        }
        if (endsStatement(this.token) && text.slice(at, after).includes("\n")) break;
        at = after;
      }
    }
    this.set(endsStatement(this.token) ? ";" : "end of file", at, at);
  }

  /** A method, because TypeScript would keep `token` narrowed across calls that change it. */
  at(token: Token): boolean {
    return this.token === token;
  }

  accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  expect(token: Token): void {
    if (!this.accept(token)) this.fail(token === "name" || token === "string" ? `a ${token}` : `"${token}"`);
  }

  /** A semicolon may be left out before a closing bracket. */
  expectEndOfLine(): void {
    if (!this.accept(";") && this.token !== ")" && this.token !== "}") this.fail("the end of the line");
  }

  fail(expected: string): never {
    const found = this.start < this.end ? JSON.stringify(this.spelling().slice(0, 30)) : "the end of the line";
    throw new ParseFailure(this.start, `expected ${expected}, found ${found}`);
  }

  spelling(): string {
    return this.text.slice(this.start, this.end);
  }

  /** A second cursor, on the token after this one. */
  lookAhead(): Scanner {
    const ahead = new Scanner(this.text, this.end);
    ahead.next();
    return ahead;
  }

  descend(): void {
    if (++this.depth > this.deepest) this.lengthenChain();
  }

  ascend(): void {
    this.depth--;
  }

  /** A chain is parsed by a loop, but each link pushes all that came before it one level down the tree. */
  beginChain(): number {
    const outer = this.deepest;
    this.deepest = this.depth;
    return outer;
  }

  lengthenChain(): void {
    if (++this.deepest > MAX_NESTING) {
      throw new ParseFailure(this.start, `the code is nested or chained more than ${MAX_NESTING} levels deep`);
    }
  }

  endChain(outer: number): void {
    if (outer > this.deepest) this.deepest = outer;
  }

  /** Moves from an opening brace to the token after its match, without making tokens of what lies between. */
  skipBlock(): void {
    const text = this.text;
    let open = 1;
    let at = this.end;
    while (open > 0) {
      NOT_BRACES.lastIndex = at;
      NOT_BRACES.test(text);
      at = NOT_BRACES.lastIndex;
      if (at >= text.length) throw new ParseFailure(this.start, "this brace is never closed");
      const code = text.charCodeAt(at);
      if (code === QUOTE || code === APOSTROPHE || code === BACKTICK) at = this.endOfQuoted(at, code);
      else if (code === SLASH) at = Math.max(this.endOfComment(at), at + 1);
      else {
        if (code === OPEN_BRACE) open++;
        else if (code === CLOSE_BRACE) open--;
        at++;
      }
    }
    this.set("}", at - 1, at);
    this.next();
  }

  private set(token: Token, start: number, end: number): void {
    this.token = token;
    this.start = start;
    this.end = end;
  }

  private scanToken(start: number, first: number): void {
    const text = this.text;
    if (isLetter(first)) {
      REST_OF_NAME.lastIndex = start + 1;
      REST_OF_NAME.test(text);
      const end = REST_OF_NAME.lastIndex;
      this.set(wordAt(text, start, end), start, end);
    } else if (first === QUOTE || first === BACKTICK || first === APOSTROPHE) {
      this.set(first === APOSTROPHE ? "char" : "string", start, this.endOfQuoted(start, first));
    } else if (isDigit(first) || (first === DOT && isDigit(text.charCodeAt(start + 1)))) {
      this.scanNumber(start);
    } else {
      const operator = operatorAt(text, start, first);
      if (operator === undefined) throw new ParseFailure(start, `unexpected character ${JSON.stringify(text[start])}`);
      this.set(operator, start, start + operator.length);
    }
  }

  private scanNumber(start: number): void {
    NUMBER.lastIndex = start;
    NUMBER.test(this.text);
    const end = NUMBER.lastIndex;
    if (this.text[end - 1] === "i") this.set("imaginary", start, end);
    else this.set(FLOAT.test(this.text.slice(start, end)) ? "float" : "int", start, end);
  }

  private endOfQuoted(start: number, quote: number): number {
    const text = this.text;
    if (quote === BACKTICK) return this.after("`", start, 1, "string");
    for (let at = start + 1; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === quote) return at + 1;
      if (code === NEWLINE) break;
      if (code === BACKSLASH) at++;
    }
    throw new ParseFailure(start, "this string is never closed");
  }

  /** Gives `start` back if the slash there begins no comment. */
  private endOfComment(start: number): number {
    const second = this.text.charCodeAt(start + 1);
    if (second === STAR) return this.after("*/", start, 2, "comment");
    if (second !== SLASH) return start;
    const newline = this.text.indexOf("\n", start);
    return newline < 0 ? this.text.length : newline;
  }

  private after(closer: string, start: number, openerLength: number, what: string): number {
    const found = this.text.indexOf(closer, start + openerLength);
    if (found < 0) throw new ParseFailure(start, `this ${what} is never closed`);
    return found + closer.length;
  }
}
