// A program may set its own variables and flags. One that the launch leaves out is then not known to be absent.
import type { Flow } from "../flow/flow.ts";
import { isOpaque, onlyString, unknown, unknownSetting, type Value } from "../flow/value.ts";
import { textOf } from "../types/symbols.ts";

/** What `os.LookupEnv` gives: the text, or whether it is set. */
export function variableOf(flow: Flow, name: Value, wantsPresence: boolean): Value[] {
  const text = onlyString([name]);
  const isAbsent = text !== undefined && flow.settings.variable(text) === undefined;
  const own = (isAbsent ? flow.graph.foreignCalls.get("Setenv") : []).flatMap(({ func, node: { args } }) => {
    const frame = flow.frameOf(func);
    return onlyString(flow.values(args[0], frame)) === text ? flow.values(args[1], frame) : [];
  });
  if (own.length === 0) return flow.settings.environment(name, wantsPresence);
  // Some programs pass run-time data around this way.
  return [own.some((value) => isOpaque(value) && !value.taint.unsure) ? unknown() : unknownSetting(`$${text}`)];
}

/** As in `flag.Set("name", "value")`. Headers and queries have a `Set` too. */
export function setsOwnFlag({ graph }: Flow, name: string): boolean {
  return graph.foreignCalls.get("Set").some(({ func, node: { callee, args } }) => {
    const isNamed = args.length === 2 && args[0]?.kind === "Literal" && args[0].value === name;
    return isNamed && /flag|\bfs\./i.test(textOf({ func, node: callee }));
  });
}
