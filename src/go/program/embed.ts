import picomatch from "picomatch";
import type { ValueSpec } from "../syntax/ast.ts";
import { unquote } from "../syntax/strings.ts";
import { prefixesOf } from "./module.ts";
import type { SourceFile } from "./source-file.ts";

/** The patterns of the `//go:embed` lines above a variable. Blank lines and other comments may stand between. */
export function embedPatterns(file: SourceFile, spec: ValueSpec): string[] {
  const patterns: string[] = [];
  for (const line of file.linesAbove(spec.start)) {
    if (line !== "" && !line.startsWith("//")) break;
    const words = /^\/\/go:embed\s(.*)/.exec(line)?.[1]?.match(/"(?:\\.|[^"\\])*"|`[^`]*`|\S+/g) ?? [];
    patterns.push(...words.map((word) => (/^["`]/.test(word) ? unquote(word) : word)));
  }
  return patterns;
}

/** Tests paths relative to the package. A pattern that names a folder takes what is in it, except hidden files. */
export function embedMatcher(pattern: string): (path: string) => boolean {
  const withHidden = pattern.startsWith("all:");
  const glob = pattern.slice(withHidden ? "all:".length : 0);
  if (glob === "") return () => false;
  const matches = picomatch(glob, { dot: true, nobrace: true, noextglob: true, noglobstar: true, nonegate: true });
  return (path) =>
    [...prefixesOf(path)].some(
      (prefix) => matches(prefix) && (withHidden || !/\/[._]/.test(path.slice(prefix.length))),
    );
}
