// Arguments that a program reads by hand.
import type { Flow } from "../flow/flow.ts";
import { constant, listOf, unknown, unknownSetting, type Value } from "../flow/value.ts";

/** `os.Args[1]`, or with `afterFlags`, `flag.Arg(0)`. Like any subcommand, it is no setting to vary. */
export function firstWord({ settings }: Flow, afterFlags: boolean): Value[] {
  const word = settings.track(`first word ${afterFlags}`, (launch) => {
    const [first] = launch?.args ?? [];
    if (typeof first === "string" && !(afterFlags && first.startsWith("-"))) return first;
    // A word after a flag may be that flag's value.
    return afterFlags && launch?.args.every((arg) => arg?.startsWith("-")) ? "" : undefined;
  });
  return [word === undefined ? unknown() : constant(word)];
}

const COMMAND_LINE = "the command line";

/** `os.Args`. Where the container gives none, its image may, so they are not taken to be empty. */
export function commandLine({ settings }: Flow): Value[] {
  const words = settings.track(COMMAND_LINE, (launch, open) => (open ? undefined : launch?.args));
  if (!words?.length) return [unknown()];
  const taint = { settings: [COMMAND_LINE], unsure: false };
  const items = ["<program>", ...words].map((word) => [
    word === null ? unknownSetting(COMMAND_LINE) : constant(word, taint),
  ]);
  return [listOf(items, taint)];
}

/** What one of `os.Args` is, where it chooses what the program does. */
export function leadingWord(flow: Flow, text: string): Value[] | undefined {
  if (text === "os.Args[0]") return [unknownSetting("the program's name")];
  return text === "os.Args[1]" ? firstWord(flow, false) : undefined;
}
