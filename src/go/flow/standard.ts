import { posix } from "node:path";
import { variableOf } from "../settings/own.ts";
import { firstWord } from "../settings/positional.ts";
import type { Call, Expr } from "../syntax/ast.ts";
import { lastName } from "../types/symbols.ts";
import { nameOf } from "../types/type.ts";
import { containsValue, entriesOf } from "./collections.ts";
import { valuesOfVerdict } from "./conditions.ts";
import { parseDuration } from "./durations.ts";
import { callsOn } from "./fields.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { helperResult, sequenceOf } from "./iteration.ts";
import { combinations, concatenate, unknownFrom } from "./operators.ts";
import {
  constant,
  isNil,
  listOf,
  type Primitive,
  type Result,
  taintOf,
  unknown,
  unknownSetting,
  type Value,
} from "./value.ts";

type Computed = Primitive | string[];

const FAILED = "error";
const TRUE = /^(1|t|T|TRUE|true|True)$/;
const FALSE = /^(0|f|F|FALSE|false|False)$/;

export function parseBool(text: string): boolean | undefined {
  return TRUE.test(text) ? true : FALSE.test(text) ? false : undefined;
}

function parseInteger(text: string): Computed[] {
  return /^[+-]?\d+$/.test(text) ? [Number(text), null] : [0, FAILED];
}

function fields(text: string): Computed[] {
  return [text.split(/\s+/).filter(Boolean)];
}

function cut(text: string, separator: string): Computed[] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, "", false] : [text.slice(0, at), text.slice(at + separator.length), true];
}

function trimmed(text: string, cutset: string): string {
  const characters = [...text];
  const kept = (character: string): boolean => !cutset.includes(character);
  return characters.slice(characters.findIndex(kept), characters.findLastIndex(kept) + 1).join("");
}

/** Functions of constant strings, each giving all of its results. */
const PURE: Record<string, (a: string, b: string, c: string) => Computed[]> = {
  "strings.ToLower": (text) => [text.toLowerCase()],
  "strings.ToUpper": (text) => [text.toUpperCase()],
  "strings.TrimSpace": (text) => [text.trim()],
  "bytes.TrimSpace": (text) => [text.trim()],
  "strings.Trim": (text, cutset) => [trimmed(text, cutset)],
  "strings.TrimPrefix": (text, prefix) => [text.startsWith(prefix) ? text.slice(prefix.length) : text],
  "strings.TrimSuffix": (text, suffix) => [text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text],
  "strings.HasPrefix": (text, prefix) => [text.startsWith(prefix)],
  "strings.HasSuffix": (text, suffix) => [text.endsWith(suffix)],
  "strings.Contains": (text, part) => [text.includes(part)],
  "strings.EqualFold": (a, b) => [a.toLowerCase() === b.toLowerCase()],
  "strings.ReplaceAll": (text, old, fresh) => [text.split(old).join(fresh)],
  "strings.Split": (text, separator) => [text.split(separator)],
  "strings.SplitSeq": (text, separator) => [text.split(separator)],
  "strings.Fields": fields,
  "strings.FieldsSeq": fields,
  "strings.Cut": cut,
  "time.ParseDuration": (text) => [parseDuration(text) ?? 0, parseDuration(text) === undefined ? FAILED : null],
  "strconv.ParseBool": (text) => [parseBool(text) ?? false, parseBool(text) === undefined ? FAILED : null],
  "strconv.Atoi": parseInteger,
  "strconv.ParseInt": parseInteger,
};

/** What the standard library gives for the calls that settings pass through. */
export function standardResult(flow: Flow, { callee, call, frame, index }: Result): Value[] | undefined {
  if (callee.kind === "member" && callee.name === "Load") return loaded(flow, callee.of);
  if (callee.kind === "member") return callee.name === "Value" ? inContext(flow, call, frame) : undefined;
  const name = `${callee.path.replace(/^(golang.org\/x\/exp|github.com\/samber|k8s.io\/utils(\/strings)?)\//, "")}.${callee.name}`;
  const args = (): Value[][] => call.args.map((arg) => flow.values(arg, frame));
  const arg = (position: number): Value[] => flow.values(call.args[position], frame);
  const pure = PURE[name];
  if (pure) {
    const values = overConstants(args(), ([a = "", b = "", c = ""]) => toValue(pure(a, b, c)[index]));
    return values.map((value) => (name.endsWith("Seq") && value.kind === "collection" ? sequenceOf(value) : value));
  }
  switch (name) {
    case "os.Getenv":
    case "os.LookupEnv":
    case "syscall.Getenv":
      return arg(0).flatMap((variable) => variableOf(flow, variable, index === 1));
    case "os.Environ":
      return [unknownSetting("the environment")];
    case "testing.Testing":
      return [constant(false)];
    case "os.ReadFile":
    case "io/ioutil.ReadFile":
    case "os.Stat":
      return flow.settings.file(arg(0), index === 1);
    case "flag.Arg":
    case "github.com/spf13/pflag.Arg":
      return arg(0).every((position) => position.kind === "constant" && position.value === 0)
        ? firstWord(flow, true)
        : undefined;
    case "fmt.Sprintf":
      return call.spread ? undefined : (combinations(args())?.map(format) ?? [unknown()]);
    case "path.Join":
    case "path/filepath.Join":
      return call.spread ? undefined : combinations(args())?.map(joinPath);
    case "strings.Join":
      return arg(0).map((list) => joinList(flow, list, arg(1)));
    case "slices.Contains":
    case "lo.Contains":
      return valuesOfVerdict(containsValue(flow, arg(0), arg(1)));
    case "sync.OnceValue":
    case "sync.OnceValues":
    case "time.Duration":
    case "lo.Must":
    case "lo.ToPtr":
    case "lo.FromPtr":
    case "ptr.To":
      return arg(0);
    case "ptr.Deref":
      return arg(0).flatMap((value) => (isNil(value) ? arg(1) : [value]));
    case "cmp.Or":
      return firstSet(args());
    default:
      return /^pointer\.(Bool|String|Int(32|64)?)(Ptr)?$/.test(name) ? arg(0) : helperResult(flow, name, call, frame);
  }
}

/** What an atomic variable holds, where it keeps the program's settings. Any other is run-time state. */
function loaded(flow: Flow, variable: Value): Value[] | undefined {
  const type = nameOf(variable.type);
  if (type?.path !== "sync/atomic") return undefined;
  const values = callsOn(flow, variable, "Store").flatMap(({ call, frame }) => flow.values(call.args[0], frame));
  const isSetting = ({ kind, taint }: Value): boolean => kind === "instance" || taint.settings.length > 0;
  return values.length > 0 && values.every(isSetting) ? values : undefined;
}

/** What `ctx.Value(key)` gives: whatever is put in any context under a key that is written the same way. */
function inContext(flow: Flow, { args: [key] }: Call, { func }: Frame): Value[] | undefined {
  const nameOfKey = (node: Expr | undefined): string | undefined =>
    lastName(node?.kind === "Composite" ? node.type : node);
  const wanted = nameOfKey(key);
  const values = flow.graph.foreignCalls.get("WithValue").flatMap((site) => {
    const [, given, value] = site.node.args;
    const isSame = wanted !== undefined && nameOfKey(given) === wanted && site.func.file.package === func.file.package;
    return isSame && value ? flow.valuesAt({ func: site.func, node: value }) : [];
  });
  // A context may well lack the key.
  return values.length > 0 ? [...values, constant(null)] : undefined;
}

function toValue(computed: Computed | undefined): (taint: Value["taint"]) => Value {
  return (taint) =>
    Array.isArray(computed)
      ? listOf(
          computed.map((item) => [constant(item, taint)]),
          taint,
        )
      : constant(computed ?? null, taint);
}

function overConstants(args: Value[][], compute: (texts: string[]) => (taint: Value["taint"]) => Value): Value[] {
  return (combinations(args) ?? [[unknown()]]).map((operands) => {
    const texts = operands.flatMap((operand) => (operand.kind === "constant" ? String(operand.value ?? "") : []));
    return texts.length === operands.length ? compute(texts)(taintOf(operands)) : unknownFrom(operands);
  });
}

function format([pattern, ...operands]: Value[]): Value {
  if (pattern?.kind !== "constant") return unknown();
  const pieces = String(pattern.value).split(/(%[-+# 0-9.[\]]*[a-zA-Z%])/);
  let next = 0;
  return concatenate(
    pieces.map((piece, position) => {
      if (position % 2 === 0) return piece;
      if (piece === "%%") return "%";
      const operand = operands[next++];
      return operand && /^%[svdt]$/.test(piece) ? operand : unknown();
    }),
  );
}

function joinPath(segments: Value[]): Value {
  const joined = concatenate(segments.flatMap((segment, position) => (position === 0 ? [segment] : ["/", segment])));
  return joined.kind === "constant" ? constant(posix.normalize(String(joined.value)), joined.taint) : joined;
}

function joinList(flow: Flow, list: Value, [separator = unknown()]: Value[]): Value {
  const { entries, exact, taint } = entriesOf(flow, list);
  const items = entries.flatMap((entry) => entry.values());
  if (!exact || items.length !== entries.length) return unknownFrom([list]);
  return concatenate([
    constant("", taint),
    ...items.flatMap((item, position) => (position === 0 ? [item] : [separator, item])),
  ]);
}

function firstSet([first, ...rest]: Value[][]): Value[] {
  if (!first || rest.length === 0) return first ?? [];
  return first.flatMap((value) =>
    value.kind !== "constant" ? [value, ...firstSet(rest)] : value.value ? [value] : firstSet(rest),
  );
}
