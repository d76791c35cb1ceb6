import { joinTaints, type Taint, UNTAINTED } from "./value.ts";

/** How far a condition holds, from least to most. */
export const NO = 0;
/** It hangs on a setting whose value is not known. */
export const UNSURE = 1;
/** It hangs on run-time data, so some run will meet it. */
export const MAYBE = 2;
/** Only error checks stand in the way. */
export const USUAL = 3;
export const YES = 4;

export interface Verdict {
  level: number;
  /** The settings that had a say. */
  settings: readonly string[];
}

export function verdict(level: number, settings: readonly string[] = []): Verdict {
  return { level, settings };
}

export const ALWAYS = verdict(YES);
export const NEVER = verdict(NO);
export const SOMETIMES = verdict(MAYBE);

export function not({ level, settings }: Verdict): Verdict {
  return { level: level === NO ? YES : level === YES ? NO : level, settings };
}

function merged(level: number, a: Verdict, b: Verdict): Verdict {
  return { level, settings: joinTaints(taintFrom(a), taintFrom(b)).settings };
}

/** When one side decides against, it alone is to blame. */
export function and(a: Verdict, b: Verdict): Verdict {
  const low = a.level <= b.level ? a : b;
  const high = low === a ? b : a;
  if (low.level === NO || (low.level === UNSURE && high.level > UNSURE)) return low;
  return high.settings.length === 0 ? low : merged(low.level, low, high);
}

export function or(a: Verdict, b: Verdict): Verdict {
  if (a.level === b.level) return a.level <= UNSURE ? merged(a.level, a, b) : a;
  return a.level > b.level ? a : b;
}

export function every<T>(items: Iterable<T>, judge: (item: T) => Verdict): Verdict {
  let result = ALWAYS;
  for (const item of items) {
    result = and(result, judge(item));
    if (result.level === NO) break;
  }
  return result;
}

export function some<T>(items: Iterable<T>, judge: (item: T) => Verdict): Verdict {
  let result = NEVER;
  for (const item of items) {
    result = or(result, judge(item));
    if (result.level === YES) break;
  }
  return result;
}

/** Keeps a verdict only if settings rule the code out or leave it open. Run-time data is no obstacle. */
export function bySettingsOnly(outcome: Verdict): Verdict {
  return outcome.level <= UNSURE && outcome.settings.length > 0 ? outcome : ALWAYS;
}

/** What a verdict passes on to the values that it chooses between. */
export function taintFrom({ level, settings }: Verdict): Taint {
  return settings.length === 0 ? UNTAINTED : { settings, unsure: level === UNSURE };
}

/** The verdict on one of several alternatives, of which it is not known which applies: certain only if all agree. */
export function agreed<T>(alternatives: readonly T[], judge: (alternative: T) => Verdict): Verdict {
  const outcomes = alternatives.map(judge);
  const levels = new Set(outcomes.map(({ level }) => level));
  const isUnsure = levels.has(UNSURE) && !levels.has(MAYBE);
  const level = isUnsure ? UNSURE : levels.size === 1 ? (outcomes[0]?.level ?? MAYBE) : MAYBE;
  return verdict(level, level === MAYBE ? [] : [...new Set(outcomes.flatMap(({ settings }) => settings))]);
}

/** How far a value is the one at hand, when settings have chosen it among others. */
export function chosenBy({ settings, unsure }: Taint): Verdict {
  return verdict(unsure ? UNSURE : YES, settings);
}
