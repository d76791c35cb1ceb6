// Recognizes where a program defines a flag: flag, pflag and cobra, kingpin, urfave/cli and viper.
import { elementsOf } from "../flow/collections.ts";
import { select } from "../flow/fields.ts";
import type { Flow } from "../flow/flow.ts";
import type { Frame } from "../flow/frame.ts";
import {
  constant,
  type MemberOf,
  onlyString,
  type Result,
  stringsOf,
  UNTAINTED,
  unknownSetting,
  type Value,
} from "../flow/value.ts";
import { NO, UNSURE, type Verdict, verdict, YES } from "../flow/verdict.ts";
import type { Call, Composite, Expr } from "../syntax/ast.ts";
import { lastName } from "../types/symbols.ts";
import { nameOf } from "../types/type.ts";
import { type Flag, flagType, flagValue, parsed, zeroFlag } from "./flag-value.ts";

const TYPES = "Bool|String|U?[iI]nt\\d*|Float\\d+|Duration|StringSlice|StringArray|StringToString|IntSlice|Text";
const DEFINES = new RegExp(`^(${TYPES})?(Var)?(P)?$`);
const KINGPIN = /^(Bool|Strings?|Enums?|U?[iI]nt\d*|Duration|Float\d*|StringMap)(Var)?$/;
const GETS = new RegExp(`^(Get)?(${TYPES})$`);

/** The flag that a call or a literal binds to a pointer, if it does. */
export function boundSetting(flow: Flow, holder: Call | Composite, pointer: Expr, frame: Frame): Value[] | undefined {
  if (holder.kind === "Composite") {
    const isDestination = holder.elements.some(
      ({ key, value }) => value === pointer && lastName(key) === "Destination",
    );
    const flag = isDestination ? urfaveFlag(flow, holder, frame) : undefined;
    return flag && flagValue(flow, flag);
  }
  const callee = flow.checker.calleeOf(holder, frame.func);
  const isForeign = callee.kind === "foreign" || (callee.kind === "method" && callee.member.kind === "foreign");
  const flag = isForeign && holder.args[0] === pointer ? definedBy(flow, holder, frame) : undefined;
  return flag && flagValue(flow, flag);
}

/** The flag that a call returns, if it does. */
export function settingResult(flow: Flow, { callee, call, frame, index }: Result): Value[] | undefined {
  if (!GETS.test(callee.name) && !DEFINES.test(callee.name) && !KINGPIN.test(callee.name) && callee.name !== "Changed")
    return undefined;
  if (index > 0) return undefined;
  const isViper = callee.kind === "foreign" && callee.path.endsWith("/viper");
  if (call.args.length === 1 && (isViper || (callee.kind === "member" && holdsFlags(callee))))
    return lookedUp(flow, callee.name, call, frame);
  if (callee.kind === "foreign" && !/(^|\/)p?flag$/.test(callee.path)) return undefined;
  const flag = definedBy(flow, call, frame);
  return flag && flagValue(flow, flag);
}

/** Whether the function that a call such as `flag.Func("name", usage, parse)` is given runs, if it is such a call. */
export function callbackFlag(flow: Flow, { callee, args }: Call, frame: Frame): Verdict | undefined {
  const isDefinition = /^(Bool)?Func$/.test(lastName(callee) ?? "") && args.length === 3;
  const name = isDefinition ? onlyString(flow.values(args[0], frame)) : undefined;
  if (name === undefined) return undefined;
  const uses = flow.settings.flag([name]);
  return verdict(!uses ? UNSURE : uses.length > 0 ? YES : NO, [`--${name}`]);
}

function holdsFlags({ of }: MemberOf): boolean {
  const maker = of.kind === "result" ? of.callee : of;
  const path = nameOf(of.type)?.path ?? (maker.kind === "foreign" ? maker.path : "");
  return /spf13\/(pflag|viper)|urfave\/cli/.test(path) || (of.kind === "result" && /Flags$/.test(of.callee.name));
}

function definedBy(flow: Flow, call: Call, frame: Frame): Flag | undefined {
  const name = lastName(call.callee) ?? "";
  const chained = KINGPIN.test(name) ? kingpinFlag(flow, call, frame) : undefined;
  const [, type, isVar, hasShort] = DEFINES.exec(name) ?? [];
  const args = call.args.slice(isVar ? 1 : 0);
  if (chained || (!type && !isVar) || args.length !== (type ? 3 : 2) + (hasShort ? 1 : 0)) return chained;
  const names = args.slice(0, hasShort ? 2 : 1).map((arg) => onlyString(flow.values(arg, frame)));
  const [long] = names;
  if (long === undefined)
    return { names: ["?"], type: "other", variables: [], fallback: () => [unknownSetting("a flag")] };
  const target = isVar ? call.args[0] : undefined;
  const kind = type ? flagType(type) : typeOfTarget(flow, target, frame);
  // A flag that parses itself has no default but what it holds.
  const fallback = type ? args.at(-2) : target?.kind === "Unary" ? target.operand : undefined;
  const values = (): Value[] => flow.values(fallback, frame);
  return {
    names: names.filter((one) => one !== undefined && one !== ""),
    type: kind,
    variables: [],
    fallback: values,
  } as Flag;
}

/** The type of a flag that parses itself, going by what it is stored in. */
function typeOfTarget({ checker }: Flow, target: Expr | undefined, { func }: Frame): Flag["type"] {
  const shape = target && checker.types.underlying(checker.typeOf(target, func));
  return shape?.kind === "slice" ? "list" : shape?.kind === "basic" ? flagType(shape.name) : "other";
}

/** Reads a chain such as `app.Flag("name", help).Default("x").Envar("X").String()`. */
function kingpinFlag(flow: Flow, call: Call, frame: Frame): Flag | undefined {
  const given = new Map<string, Value[]>();
  let link = call.callee.kind === "Selector" ? flow.values(call.callee.base, frame)[0] : undefined;
  while (link?.kind === "result" && !given.has("Flag")) {
    const { call: step, frame: at } = link;
    given.set(
      link.callee.name,
      step.spread ? elementsOf(flow, flow.values(step.args[0], at)) : flow.values(step.args[0], at),
    );
    link = link.callee.kind === "member" ? link.callee.of : undefined;
  }
  const name = onlyString(given.get("Flag") ?? []);
  if (name === undefined) return undefined;
  const type = flagType(lastName(call.callee) ?? "");
  const fallback = (): Value[] => {
    const values = given.get("Default") ?? [];
    const texts = stringsOf(values);
    if (values.length === 0) return zeroFlag(type);
    return [texts ? parsed(type, texts, UNTAINTED) : unknownSetting(`--${name}`)];
  };
  return { names: [name], type, variables: stringsOf(given.get("Envar") ?? []) ?? [], fallback };
}

/** Reads `&cli.BoolFlag{Name: "x", Value: true, EnvVars: []string{"X"}}`. */
function urfaveFlag(flow: Flow, literal: Composite, frame: Frame): Flag | undefined {
  const [flag] = flow.values(literal, frame);
  const type = flag && nameOf(flag.type);
  if (!flag || !type?.path.includes("urfave/cli")) return undefined;
  const given = (field: string): Value[] => select(flow, flag, field).filter(({ kind }) => kind !== "member");
  const texts = (field: string): string[] =>
    given(field).flatMap((value) => {
      const items =
        value.kind === "result"
          ? value.call.args.flatMap((arg) => flow.values(arg, value.frame))
          : value.kind === "collection"
            ? elementsOf(flow, [value])
            : [value];
      return stringsOf(items) ?? [];
    });
  const kind = flagType(type.name);
  const variables = ["EnvVars", "EnvVar", "Sources"].flatMap(texts);
  return {
    names: [...texts("Name"), ...texts("Aliases")],
    type: kind,
    variables,
    fallback: () => (given("Value").length > 0 ? given("Value") : zeroFlag(kind)),
  };
}

/** A flag that is read by name, as in `cmd.Flags().GetBool("x")`. Its definition is somewhere else. */
function lookedUp(flow: Flow, getter: string, call: Call, frame: Frame): Value[] {
  const name = onlyString(flow.values(call.args[0], frame));
  if (name === undefined) return [unknownSetting("a flag")];
  if (getter === "Changed") {
    const uses = flow.settings.flag([name]);
    return [uses ? constant(uses.length > 0, { settings: [`--${name}`], unsure: false }) : unknownSetting(`--${name}`)];
  }
  const type = getter.replace(/^Get/, "");
  const definitions = [
    ...["", "P", "Var", "VarP"]
      .flatMap((suffix) => flow.graph.foreignCalls.get(type + suffix))
      .map(({ func, node }) => definedBy(flow, node, flow.frameOf(func))),
    ...flow.graph.literalsOf(/urfave\/cli.*Flag$/).map(({ func, node }) => urfaveFlag(flow, node, flow.frameOf(func))),
  ];
  const fallback = (): Value[] => [unknownSetting(`--${name}`)];
  return flagValue(
    flow,
    definitions.find((flag) => flag?.names.includes(name)) ?? {
      names: [name],
      type: flagType(type),
      variables: [],
      fallback,
    },
  );
}
