import type { Location } from "../../model/location.ts";

/** A stretch of a text, the end excluded. */
export interface Span {
  start: number;
  end: number;
}

/** Puts `text` in the place of a span. Its line breaks are written "\n", and come out as the file's own. */
export interface Splice extends Span {
  file: string;
  text: string;
}

/** A file as it stands, without its byte-order mark. */
export class SourceText {
  private readonly starts = [0];

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    for (const { index } of text.matchAll(/\n/g)) this.starts.push(index + 1);
  }

  /** Where a line starts, and where it ends before its line break. */
  span({ line }: Pick<Location, "line">): Span {
    const start = this.starts[line - 1] ?? this.text.length;
    return { start, end: this.lineEnd(start) };
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf("\n", offset - 1) + 1;
  }

  lineEnd(offset: number): number {
    const end = this.text.indexOf("\n", offset);
    if (end < 0) return this.text.length;
    return this.text[end - 1] === "\r" ? end - 1 : end;
  }

  /** The lines from the one that holds this offset to the end of the file. */
  *linesFrom(offset: number): Generator<Span> {
    for (const start of this.starts.slice(this.starts.indexOf(this.lineStart(offset)))) {
      yield { start, end: this.lineEnd(start) };
    }
  }

  slice({ start, end }: Span): string {
    return this.text.slice(start, end);
  }

  /** What stands on a line before this offset. */
  lead(offset: number): string {
    return this.text.slice(this.lineStart(offset), offset);
  }

  replace({ start, end }: Span, text: string): Splice {
    return { file: this.file, start, end, text };
  }

  insert(offset: number, text: string): Splice {
    return this.replace({ start: offset, end: offset }, text);
  }

  /** Adds lines under the line that holds this offset. */
  insertBelow(offset: number, lines: string[]): Splice {
    return this.insert(this.lineEnd(offset), lines.map((line) => `\n${line}`).join(""));
  }

  insertAbove(offset: number, lines: string[]): Splice {
    return this.insert(this.lineStart(offset), lines.map((line) => `${line}\n`).join(""));
  }

  /** Removes the lines that a span touches, with the line break before them. */
  removeLines({ start, end }: Span): Splice {
    const from = this.lineStart(start);
    if (from === 0) return this.replace({ start: 0, end: this.text.indexOf("\n", end) + 1 || this.text.length }, "");
    return this.replace({ start: from - (this.text[from - 2] === "\r" ? 2 : 1), end: this.lineEnd(end) }, "");
  }

  /** The text after splices that do not overlap. Those at one offset keep their order. */
  spliced(splices: Splice[]): string {
    let result = "";
    let from = 0;
    for (const { start, end, text } of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      result += this.text.slice(from, start) + text.replaceAll("\n", this.lineBreakAt(start));
      from = end;
    }
    return result + this.text.slice(from);
  }

  private lineBreakAt(offset: number): string {
    const next = this.text.indexOf("\n", offset);
    return this.text[(next < 0 ? this.text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
  }
}

export function overlap(a: Splice, b: Splice): boolean {
  return a.file === b.file && a.start < b.end && b.start < a.end;
}
