import type { Refusal } from "../../model/refusal.ts";
import { normalize } from "../text/normalize.ts";
import { authorizerSentences, cutOffSentence } from "./authorizer.ts";
import { clientFallbacks, clientSentences } from "./clients.ts";
import { applyContext, readContext } from "./context.ts";
import { notRbacFallbacks, notRbacSentences } from "./not-rbac.ts";
import { ruleListSentences } from "./rule-lists.ts";
import { secondCheckSentences } from "./second-checks.ts";
import { type Found, matchesOf, type Reading, type Sentence } from "./sentence.ts";

/** Each of these is read wherever it stands. */
const SENTENCES = [
  ...authorizerSentences,
  ...secondCheckSentences,
  ...ruleListSentences,
  ...clientSentences,
  ...notRbacSentences,
];
/** Where none of those is, the first of these that makes something of the entry. */
const FALLBACKS = [cutOffSentence, ...notRbacFallbacks, ...clientFallbacks];

/** Room for an object's name, a user's name and that user's groups. */
const BEFORE_CHARS = 1500;

/** The refusals in one entry of a log. */
export function readEntry(raw: string): Refusal[] {
  let entry = normalize(raw, true);
  let readings = readSentences(entry);
  if (readings.length === 0 && raw.trim().includes("\n")) {
    entry = normalize(raw, false);
    readings = readSentences(entry);
  }
  if (readings.length === 0) readings = readFallback(entry);
  if (readings.length === 0) return [];
  const context = readContext(entry);
  const refusals = readings.map(toRefusal);
  for (const refusal of refusals) applyContext(refusal, context);
  return refusals;
}

function readSentences(entry: string): Reading[] {
  const matches: { match: RegExpExecArray; read: Sentence["read"] }[] = [];
  for (const { pattern, read } of possibleIn(entry, SENTENCES)) {
    for (const match of matchesOf(pattern, entry)) matches.push({ match, read });
  }
  // Where two start together, the sort leaves the one that comes first in the table in front.
  matches.sort((a, b) => a.match.index - b.match.index);
  const apart = matches.filter(({ match }, index) => match.index !== matches[index - 1]?.match.index);
  return apart.flatMap(({ match, read }, index) => read(found(entry, match, apart[index + 1]?.match.index)));
}

function readFallback(entry: string): Reading[] {
  for (const { pattern, read } of possibleIn(entry, FALLBACKS)) {
    const [match] = matchesOf(pattern, entry);
    const readings = match ? read(found(entry, match)) : [];
    if (readings.length > 0) return readings;
  }
  return [];
}

function possibleIn(entry: string, sentences: Sentence[]): Sentence[] {
  const lowerCase = entry.toLowerCase();
  return sentences.filter(({ keywords }) => keywords.some((keyword) => lowerCase.includes(keyword)));
}

function found(entry: string, match: RegExpExecArray, next?: number): Found {
  return {
    fields: match.groups ?? {},
    before: entry.slice(Math.max(0, match.index - BEFORE_CHARS), match.index),
    after: entry.slice(match.index + match[0].length, next),
    followed: next !== undefined,
    entry,
  };
}

export function toRefusal(reading: Reading): Refusal {
  const unknown = { subject: null, verb: null, group: null, resource: null, namespace: null, path: null };
  const known = Object.fromEntries(Object.entries(reading).filter(([, value]) => value !== undefined));
  const { cause, why } = reading;
  return { cause, ...unknown, scope: "unknown", inferred: [], why, advice: [], count: 1, ...known };
}
