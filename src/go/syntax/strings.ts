const ESCAPE = /(?:\\x[\da-fA-F]{2}|\\[0-7]{3})+|\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\./g;
const CONTROLS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** The value of a Go string literal, given with its quotes. */
export function unquote(literal: string): string {
  const inner = literal.slice(1, -1);
  if (literal[0] === "`") return inner.includes("\r") ? inner.replaceAll("\r", "") : inner;
  return inner.includes("\\") ? inner.replace(ESCAPE, decodeEscape) : inner;
}

function decodeEscape(sequence: string): string {
  const letter = sequence.charAt(1);
  if (sequence.length === 2) return CONTROLS[letter] ?? letter;
  if (letter === "u" || letter === "U") {
    return String.fromCodePoint(Math.min(Number.parseInt(sequence.slice(2), 16), 0x10ffff));
  }
  // Hexadecimal and octal escapes are bytes, several of which may make one character.
  const bytes = Buffer.allocUnsafe(sequence.length / 4);
  for (let at = 0; at < sequence.length; at += 4) {
    const isHex = sequence[at + 1] === "x";
    bytes[at / 4] = Number.parseInt(sequence.slice(at + (isHex ? 2 : 1), at + 4), isHex ? 16 : 8);
  }
  return bytes.toString();
}
