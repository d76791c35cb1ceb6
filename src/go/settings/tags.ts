import type { Flow } from "../flow/flow.ts";
import { UNTAINTED, type Value } from "../flow/value.ts";
import type { Checker } from "../types/checker.ts";
import type { StructField } from "../types/declared.ts";
import type { Func, TypeDecl } from "../types/symbols.ts";
import { declOf, typeKey } from "../types/type.ts";
import { flagType, flagValue, parsed, zeroFlag } from "./flag-value.ts";

/** The flag or variable that a struct tag binds to a field, as kong, go-flags, envconfig and their like read them. */
export function taggedSetting(flow: Flow, { name, field, type }: StructField): Value[] | undefined {
  const { tag } = field;
  if (!tag || !/\b(env|envconfig|long|help|flag):/.test(tag)) return undefined;
  const shape = flow.checker.types.underlying(type);
  if (shape.kind === "struct") return undefined;
  const read = (key: string): string | undefined => new RegExp(`(?:^|\\s)${key}:"([^"]*)"`).exec(tag)?.[1];
  const flag =
    read("long") ?? read("flag") ?? (read("help") === undefined ? undefined : (read("name") ?? dashed(name)));
  const [variable, ...options] = (read("env") ?? read("envconfig") ?? "").split(",");
  const written =
    read("default") ??
    read("envDefault") ??
    options.find((option) => option.trim().startsWith("default="))?.split("=")[1];
  const kind = flagType(typeKey(shape));
  // A prefix may be added where the struct is processed.
  const variables = variable ? [flow.settings.variableFor(variable) ?? variable] : [];
  if (flag === undefined && variables.length === 0) return undefined;
  const fallback = (): Value[] => (written === undefined ? zeroFlag(kind) : [parsed(kind, [written], UNTAINTED)]);
  return flagValue(flow, { names: flag === undefined ? [] : [flag], type: kind, variables, fallback });
}

/** The subcommands that kong makes of a struct's fields, and calls by reflection. */
export function taggedCommands({ types }: Checker, decl: TypeDecl): { name: string; run: Func }[] {
  return types.fieldsOf({ kind: "named", decl, args: [] }).flatMap(({ name, field: { tag }, type }) => {
    const run = tag && /(^|\s)cmd:|kong:"cmd\b/.test(tag) ? declOf(type)?.methods.get("Run") : undefined;
    return run ? { name: /\bname:"([^"]+)"/.exec(tag ?? "")?.[1] ?? dashed(name), run } : [];
  });
}

function dashed(name: string): string {
  return name.replace(/([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3-$2$4").toLowerCase();
}
