// A subcommand that a program tells from its arguments by hand. Like any subcommand, it is no setting to vary.
import type { Flow } from "../flow/flow.ts";
import { constant, unknown, type Value } from "../flow/value.ts";

/** `os.Args[1]`, or with `afterFlags`, `flag.Arg(0)`. */
export function firstWord({ settings }: Flow, afterFlags: boolean): Value[] {
  const word = settings.track(`first word ${afterFlags}`, (launch) => {
    const [first] = launch?.args ?? [];
    if (typeof first === "string" && !first.startsWith("-")) return first;
    // A word after a flag may be that flag's value.
    return afterFlags && launch?.args.every((arg) => arg?.startsWith("-")) ? "" : undefined;
  });
  return [word === undefined ? unknown() : constant(word)];
}
