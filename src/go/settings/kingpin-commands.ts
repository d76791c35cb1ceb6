// kingpin's subcommands, which a program tells apart with `switch kingpin.MustParse(…) { case serve.FullCommand(): }`.
import type { Flow } from "../flow/flow.ts";
import { constant, onlyString, type Result, type Value } from "../flow/value.ts";

export function kingpinCommand(flow: Flow, { callee, call, frame, index }: Result): Value[] | undefined {
  if (index > 0 || !flow.graph.foreignCalls.has("FullCommand")) return undefined;
  if (callee.kind === "member" && callee.name === "FullCommand") {
    const names = namesOf(flow, callee.of);
    return names.length > 0 ? [constant(names.join(" "))] : undefined;
  }
  const isKingpin = callee.kind === "foreign" ? callee.path.includes("kingpin") : isApplication(callee.of);
  if (!isKingpin) return undefined;
  if (callee.name === "MustParse") return flow.values(call.args[0], frame);
  const chosen = callee.name === "Parse" ? chosenCommand(flow) : "";
  // With none, the program's default command runs, which could be any.
  return chosen ? [constant(chosen)] : undefined;
}

function isApplication(value: Value): boolean {
  return value.kind === "result" && value.callee.kind === "foreign" && value.callee.path.includes("kingpin");
}

/** The names along a chain such as `app.Command("a", …).Command("b", …).Hidden()`. */
function namesOf(flow: Flow, value: Value): string[] {
  if (value.kind !== "result") return [];
  const { callee, call, frame } = value;
  const own = callee.name === "Command" ? (onlyString(flow.values(call.args[0], frame)) ?? []) : [];
  return [callee.kind === "member" ? namesOf(flow, callee.of) : [], own].flat();
}

function chosenCommand(flow: Flow): string {
  const defined = flow.graph.foreignCalls
    .get("Command")
    .map(({ func, node }) => node.args[0] && onlyString(flow.valuesAt({ func, node: node.args[0] })));
  return flow.settings.track(
    "kingpin command",
    (launch) => launch?.args.filter((arg) => arg !== null && defined.includes(arg)).join(" ") ?? "",
  );
}
