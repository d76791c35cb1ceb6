import type { Refusal } from "../../model/refusal.ts";

/** A sentence as it was found in a normalized entry. */
export interface Found {
  /** The pattern's named groups. */
  fields: Record<string, string | undefined>;
  /** The few hundred characters in front of it. */
  before: string;
  /** What follows it, up to the next sentence. */
  after: string;
  /** Whether there is a next sentence. */
  followed: boolean;
  entry: string;
}

/** What a sentence says. Whatever it leaves out is unknown. */
export type Reading = Pick<Refusal, "cause" | "why"> & Partial<Refusal>;

export interface Sentence {
  pattern: RegExp;
  /** Every match holds one of these, in lower case. To compile all the patterns takes a third of a short run. */
  keywords: string[];
  read(found: Found): Reading[];
}

/** A pattern in which any space may be missing, as it is where a line was wrapped. Write `\s` for one that may not. */
export function words(source: string, flags = "i"): RegExp {
  return new RegExp(source.replaceAll(" ", " ?"), flags);
}

/** Every match of a global pattern. `matchAll` would copy the pattern first, which costs more than the search. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    matches.push(match);
    if (match[0] === "") pattern.lastIndex += 1;
  }
  return matches;
}

export function sentence(source: string, read: Sentence["read"]): Sentence {
  return { pattern: words(source, "gi"), keywords: keywordsOf(source), read };
}

/** For each alternative of a pattern, the longest word that stands outside all of its groups. */
function keywordsOf(source: string): string[] {
  let outside = source.replace(/\\.|\[(?:\\.|[^\]])*\]/g, ".").toLowerCase();
  while (outside.includes("(")) outside = outside.replace(/\([^()]*\)/g, ".");
  return outside
    .split("|")
    .map((alternative) => alternative.match(/[a-z]+(?![?*{])/g)?.sort((a, b) => b.length - a.length)[0] ?? "");
}

/** Where a request was made, given its namespace or "" for none. */
export function placed(namespace: string): Pick<Refusal, "namespace" | "scope"> {
  return namespace === "" ? { namespace: null, scope: "cluster" } : { namespace, scope: "namespace" };
}
