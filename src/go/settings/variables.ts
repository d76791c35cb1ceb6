// Libraries that read a variable and parse it, as in `env.GetBool("NAME", fallback)`. They are known by their looks.
import type { Flow } from "../flow/flow.ts";
import { onlyString, type Result, tainted, unknownSetting, type Value } from "../flow/value.ts";
import { flagType, parsed, zeroFlag } from "./flag-value.ts";

/** The value of such a call, if it is one. */
export function variableResult(flow: Flow, { callee, call, frame, index }: Result): Value[] | undefined {
  if (callee.kind !== "foreign" || index > 0 || !/(^|[/.])env|Env/.test(`${callee.path}.${callee.name}`))
    return undefined;
  const name = onlyString(flow.values(call.args[0], frame));
  if (name === undefined || !/^[A-Z][A-Z\d_]*$/.test(name)) return undefined;
  const text = flow.settings.variable(name);
  const taint = { settings: [`$${name}`], unsure: false };
  const fallback = flow.values(call.args[1], frame);
  const [first] = fallback;
  const type = flagType(first?.kind === "constant" ? typeof first.value : callee.name);
  if (text !== undefined) return [parsed(type, [text], taint)];
  if (first) return tainted(fallback, taint);
  return type === "other" ? [unknownSetting(`$${name}`)] : tainted(zeroFlag(type), taint);
}
