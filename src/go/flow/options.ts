// Functional options, as in `for _, option := range options { option(settings) }`.
import type { Call } from "../syntax/ast.ts";
import type { Func } from "../types/symbols.ts";
import { enteredBy } from "./calls.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import type { Instance } from "./value.ts";

/** Whether a function is an option that other runs apply to their struct, but not the run that made this one. */
export function isOthersOption(flow: Flow, { frame }: Instance, option: Func): boolean {
  if (!frame?.call || option.signature?.params.length !== 1 || frame.related(option)) return false;
  const applies = (run: Frame): boolean | undefined => {
    const entered = flow.checker
      .bodyOf(run.func)
      .calls.filter((call) => call.args.length === 1 && isIndirect(flow, call, run))
      .map((call) => enteredBy(flow, call, run));
    return (
      entered.some(({ frames }) => frames.some(({ func }) => func === option)) ||
      (entered.some(({ open }) => open) ? undefined : false)
    );
  };
  return applies(frame) === false && applies(flow.frameOf(frame.func)) === true;
}

function isIndirect({ checker }: Flow, call: Call, { func }: Frame): boolean {
  const callee = checker.calleeOf(call, func);
  return callee.kind === "value" || (callee.kind === "method" && callee.member.kind === "abstract");
}
