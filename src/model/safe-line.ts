/** Control characters, line breaks, and the marks that reorder text on screen. */
const UNSAFE = /[^ -~\xa0-\uffff]|[\u2028-\u202e\u2066-\u2069\u200e\u200f\u061c]/g;

/** Makes untrusted text one harmless line: what a terminal would act on is spelt out, as `\u001b`. */
export function safeLine(text: string): string {
  return text.replace(UNSAFE, (character) =>
    character === "\t" ? " " : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
