// A program may set its own variables and flags. One that the launch leaves out is then not known to be absent.
import type { Flow } from "../flow/flow.ts";
import { onlyString, unknownSetting, type Value } from "../flow/value.ts";
import { textOf } from "../types/symbols.ts";

/** What `os.LookupEnv` gives: the text, or whether it is set. */
export function variableOf(flow: Flow, name: Value, wantsPresence: boolean): Value[] {
  const text = onlyString([name]);
  const isOwn =
    text !== undefined &&
    flow.settings.variable(text) === undefined &&
    flow.graph.foreignCalls
      .get("Setenv")
      .some(({ func, node }) => onlyString(flow.values(node.args[0], flow.frameOf(func))) === text);
  return isOwn ? [unknownSetting(`$${text}`)] : flow.settings.environment(name, wantsPresence);
}

/** As in `flag.Set("name", "value")`. Headers and queries have a `Set` too. */
export function setsOwnFlag({ graph }: Flow, name: string): boolean {
  return graph.foreignCalls.get("Set").some(({ func, node: { callee, args } }) => {
    const isNamed = args.length === 2 && args[0]?.kind === "Literal" && args[0].value === name;
    return isNamed && /flag|\bfs\./i.test(textOf({ func, node: callee }));
  });
}
