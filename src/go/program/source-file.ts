import type { FileHeader, SyntaxFile } from "../syntax/ast.ts";
import { parseFile } from "../syntax/parse.ts";
import type { Problem } from "./disk.ts";
import type { GoPackage } from "./package.ts";

export class SourceFile {
  readonly package: GoPackage;
  /** Whether a comment above the package clause says that a tool wrote it. */
  readonly generated: boolean;
  private tree: SyntaxFile | undefined;
  private lineStarts: number[] | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
    readonly header: FileHeader,
    owner: GoPackage,
  ) {
    this.package = owner;
    this.generated = /Code generated\b.{0,500}DO NOT EDIT/.test(text.slice(0, header.packageStart));
  }

  syntax(): SyntaxFile {
    this.tree ??= parseFile(this.text);
    return this.tree;
  }

  /** Both count from 1. */
  position(offset: number): { line: number; column: number } {
    this.lineStarts ??= findLineStarts(this.text);
    const starts = this.lineStarts;
    let low = 0;
    for (let high = starts.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] as number) + 1 };
  }

  /** The `//` lines directly above the line that holds an offset, with their slashes and without their indent. */
  commentAbove(offset: number): string {
    const comments: string[] = [];
    for (const line of this.linesAbove(offset)) {
      if (!line.startsWith("//")) break;
      comments.push(line);
    }
    return comments.reverse().join("\n");
  }

  /** Trimmed lines, the nearest first. */
  *linesAbove(offset: number): Generator<string> {
    for (let end = this.text.lastIndexOf("\n", offset - 1); end > 0;) {
      const before = this.text.lastIndexOf("\n", end - 1);
      yield this.text.slice(before + 1, end).trim();
      end = before;
    }
  }

  /** The syntax errors met so far. */
  problems(): Problem[] {
    return (this.tree?.errors ?? []).map(({ offset, message }) => ({
      file: this.path,
      line: this.position(offset).line,
      message,
    }));
  }
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}
