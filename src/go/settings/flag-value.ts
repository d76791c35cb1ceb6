import { parseDuration } from "../flow/durations.ts";
import type { Flow } from "../flow/flow.ts";
import { parseBool } from "../flow/standard.ts";
import { constant, listOf, type Taint, tainted, taintOf, unknownSetting, type Value } from "../flow/value.ts";
import { setsOwnFlag } from "./own.ts";

export type FlagType = "bool" | "string" | "number" | "list" | "other";

/** No configuration that is worth checking has these on, and they would have a say in every request. */
const ONLY_PRINTS = /^--(version|help)$/;

/** A flag as a program defines it, with whichever library. */
export interface Flag {
  /** The long name first. */
  names: string[];
  type: FlagType;
  /** Variables that the library reads when the flag is absent. */
  variables: string[];
  fallback(): Value[];
}

/** The type that a library's name for it implies, such as `StringSliceVarP` or `BoolFlag`. */
export function flagType(name: string): FlagType {
  if (/Slice|Array|Strings|Enums|^\[\]string/.test(name)) return "list";
  if (/StringTo|Map/.test(name)) return "other";
  if (/bool/i.test(name)) return "bool";
  return /string|Enum/i.test(name) ? "string" : /int|number|Duration|float/i.test(name) ? "number" : "other";
}

export function zeroFlag(type: FlagType): Value[] {
  return [type === "list" ? listOf([]) : constant({ bool: false, string: "", number: 0, other: null }[type])];
}

export function flagValue(flow: Flow, flag: Flag): Value[] {
  const { settings } = flow;
  const [name] = flag.names;
  const setting = name === undefined ? `$${flag.variables[0]}` : `--${name}`;
  const taint = { settings: [setting], unsure: false };
  if (flag.type === "bool" && ONLY_PRINTS.test(setting) && !settings.isGiven(flag.names)) return [constant(false)];
  const uses = name === undefined ? [] : settings.flag(flag.names);
  if (!uses) return [unknownSetting(setting)];
  if (flag.type === "bool" && name !== undefined && settings.flag([`no-${name}`])?.length)
    return [constant(false, taint)];
  const texts = uses.map(({ attached, next }) => attached ?? (flag.type === "bool" ? "true" : (next ?? null)));
  if (texts.length > 0) return [parsed(flag.type, texts, taint)];
  for (const variable of flag.variables) {
    const text = settings.variable(variable);
    if (text !== undefined) return [parsed(flag.type, [text], { settings: [`$${variable}`], unsure: false })];
  }
  if (name !== undefined && setsOwnFlag(flow, name)) return [unknownSetting(setting)];
  const fallback = flag.fallback();
  const namesake = name !== undefined && flag.variables.length === 0 ? settings.variableFor(name) : undefined;
  const isAccountedFor = namesake === undefined || taintOf(fallback).settings.includes(`$${namesake}`);
  return isAccountedFor ? tainted(fallback, taint) : [unknownSetting(`$${namesake}`)];
}

/** The value of a flag's text. The last use wins, except in a list. */
export function parsed(type: FlagType, texts: (string | null)[], taint: Taint): Value {
  const notKnown = unknownSetting(taint.settings[0] ?? "a flag");
  const text = texts.at(-1);
  if (texts.includes(null) || typeof text !== "string") return notKnown;
  if (type === "list")
    return listOf(
      texts.flatMap((one) => (one ? one.split(",") : [])).map((item) => [constant(item, taint)]),
      taint,
    );
  const value = {
    string: text,
    bool: parseBool(text),
    number: parseDuration(text) ?? (/^-?\d/.test(text) ? Number.parseFloat(text) : undefined),
    other: undefined,
  }[type];
  return value === undefined ? notKnown : constant(value, taint);
}
