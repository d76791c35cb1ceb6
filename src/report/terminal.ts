import picocolors from "picocolors";
import type { Location } from "../model/location.ts";
import { safeLine } from "../model/safe-line.ts";

export { safeLine };

export type Colors = ReturnType<typeof picocolors.createColors>;

export const NO_COLORS: Colors = picocolors.createColors(false);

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

export function keepStart(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
