import picocolors from "picocolors";
import type { Location } from "../model/location.ts";

export type Colors = ReturnType<typeof picocolors.createColors>;

export const NO_COLORS: Colors = picocolors.createColors(false);

/** Control characters, line breaks, and the marks that reorder text on screen. */
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Makes untrusted text one harmless line: what a terminal would act on is spelt out, as `\u001b`. */
export function safeLine(text: string): string {
  return text.replace(UNSAFE, (character) =>
    character === "\t" ? " " : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Indented JSON with a closing line break. It is safe on a terminal too, and parses to the same value. */
export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).split("\n").map(safeLine).join("\n")}\n`;
}

/** "1 error", "2 errors". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** `file:line`, which editors and terminals turn into a link. */
export function place({ file, line }: Location): string {
  return `${file}:${line}`;
}
