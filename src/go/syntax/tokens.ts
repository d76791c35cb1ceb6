// A token is its own spelling. Literal strings are interned, so comparing two costs no more than comparing numbers.

// biome-ignore format: a table
const KEYWORDS = [
  "break", "case", "chan", "const", "continue", "default", "defer", "else", "fallthrough", "for", "func", "go", "goto",
  "if", "import", "interface", "map", "package", "range", "return", "select", "struct", "switch", "type", "var",
] as const;

// biome-ignore format: a table
const OPERATORS = [
  "(", ")", "[", "]", "{", "}", ",", ";", ".", "...", ":", ":=", "=", "~", "!", "<-", "++", "--",
  "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "&^", "&&", "||", "==", "!=", "<", "<=", ">", ">=",
  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "&^=",
] as const;

type Keyword = (typeof KEYWORDS)[number];
type Operator = (typeof OPERATORS)[number];
export type Token = Keyword | Operator | "name" | "string" | "int" | "float" | "imaginary" | "char" | "end of file";

/** No two keywords share a slot, so a word is compared with one keyword at most. */
function keywordSlot(text: string, start: number, length: number): number {
  return (((text.charCodeAt(start) << 4) ^ text.charCodeAt(start + 1)) + length) & 63;
}

const keywordsBySlot = Array.from({ length: 64 }, (_, slot) =>
  KEYWORDS.find((keyword) => keywordSlot(keyword, 0, keyword.length) === slot),
);

/** The keyword that stands between two offsets, or "name". */
export function wordAt(text: string, start: number, end: number): Token {
  const length = end - start;
  if (length < 2) return "name";
  const keyword = keywordsBySlot[keywordSlot(text, start, length)];
  return keyword !== undefined && keyword.length === length && continues(text, start, keyword, 0) ? keyword : "name";
}

const operatorsByFirstCharacter = Array.from({ length: 128 }, (_, code) =>
  OPERATORS.filter((operator) => operator.charCodeAt(0) === code).sort((a, b) => b.length - a.length),
);

/** The longest operator that starts at an offset. */
export function operatorAt(text: string, start: number, firstCharacter: number): Token | undefined {
  const candidates = operatorsByFirstCharacter[firstCharacter] as Operator[];
  for (let i = 0; i < candidates.length; i++) {
    const operator = candidates[i] as Operator;
    if (continues(text, start, operator, 1)) return operator;
  }
  return undefined;
}

function continues(text: string, start: number, spelling: string, matched: number): boolean {
  for (let i = matched; i < spelling.length; i++) {
    if (text.charCodeAt(start + i) !== spelling.charCodeAt(i)) return false;
  }
  return true;
}

/** Whether a line break after this token stands for a semicolon. */
export function endsStatement(token: Token): boolean {
  // biome-ignore format: a table
  switch (token) {
    case "name": case ")": case "}": case "]": case "string": case "int": case "float": case "imaginary": case "char":
    case "return": case "break": case "continue": case "fallthrough": case "++": case "--":
      return true;
    default:
      return false;
  }
}

/** How tightly a binary operator binds; 0 for any other token. */
export function precedence(token: Token): number {
  // biome-ignore format: a table
  switch (token) {
    case ",": case ";": case ")": case ":": return 0; // The usual ends of an expression leave early.
    case "==": case "!=": case "<": case "<=": case ">": case ">=": return 3;
    case "||": return 1;
    case "&&": return 2;
    case "+": case "-": case "|": case "^": return 4;
    case "*": case "/": case "%": case "<<": case ">>": case "&": case "&^": return 5;
    default: return 0;
  }
}

export function isAssignment(token: Token): boolean {
  // biome-ignore format: a table
  switch (token) {
    case ":=": case "=": case "+=": case "-=": case "*=": case "/=": case "%=":
    case "&=": case "|=": case "^=": case "<<=": case ">>=": case "&^=":
      return true;
    default:
      return false;
  }
}

export function startsType(token: Token): boolean {
  // biome-ignore format: a table
  switch (token) {
    case "name": case "*": case "[": case "(": case "map": case "func": case "struct": case "interface": case "chan":
    case "<-":
      return true;
    default:
      return false;
  }
}
