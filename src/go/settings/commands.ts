import { elementsOf, variadic } from "../flow/collections.ts";
import { select } from "../flow/fields.ts";
import type { Flow } from "../flow/flow.ts";
import { Index } from "../flow/graph.ts";
import { stringsOf, type Value } from "../flow/value.ts";
import type { Node } from "../syntax/ast.ts";
import { type Func, lastName, type Site, spans } from "../types/symbols.ts";
import { nameOf } from "../types/type.ts";
import { taggedCommands } from "./tags.ts";

/** A cobra, urfave/cli or kong command, and the code that only it leads to. */
interface Command {
  names: string[];
  isSubcommand: boolean;
  func: Func;
  /** Its literal. With none, all of `func` is the command's. */
  literal: Node | undefined;
}

const COMMAND = /^github.com\/(spf13\/cobra|urfave\/cli(\/v\d)?)\.(Command|App)$/;
const ACTIONS = /^(Run|RunE|Action)$/;

/** Tells which code belongs to commands that the arguments do not choose. */
export function leftOutBy(flow: Flow): ((site: Site) => boolean) | undefined {
  const commands = flow.memo.ask<Command[]>(flow.table, "commands", { cycle: [], cut: [] }, () => findCommands(flow));
  const subcommands = new Set(commands.flatMap(({ isSubcommand, names }) => (isSubcommand ? names : [])));
  if (subcommands.size === 0) return undefined;
  const byFunc = new Index<Func, Command>();
  for (const command of commands) byFunc.add(command.func, command);
  return ({ func, node }) => {
    const own = byFunc.get(func);
    if (own.length === 0) return false;
    const chosen = flow.settings.track("command", (launch) =>
      launch?.args.filter((arg) => arg !== null && subcommands.has(arg)),
    );
    if (!chosen) return false;
    return own.some(({ names, isSubcommand, literal }) => {
      const isChosen = names.some((name) => chosen.includes(name));
      if (!isSubcommand) return chosen.length > 0 && !isChosen && literal !== undefined && isAction(literal, node);
      // With no subcommand named, the image's own default may pick any of them, unless the root does the work.
      if (chosen.length === 0 && !commands.some((root) => !root.isSubcommand && root.literal && isAction(root.literal)))
        return false;
      return (
        !isChosen &&
        (own.length === 1 && func.name !== "main" && func.name !== "init"
          ? true
          : literal !== undefined && spans(literal, node.start))
      );
    });
  };
}

/** Whether a command's literal has an action, and with `node`, whether that is part of it. */
function isAction(literal: Node, node?: Node): boolean {
  const actions =
    literal.kind === "Composite" ? literal.elements.filter(({ key }) => ACTIONS.test(lastName(key) ?? "")) : [];
  return actions.some(({ value }) => !node || spans(value, node.start));
}

function findCommands(flow: Flow): Command[] {
  const { graph, checker } = flow;
  const literals = [...graph.literals.entries()].flatMap(([key, sites]) => (COMMAND.test(key) ? sites : []));
  const made = literals.flatMap((site) => flow.valuesAt(site).map((value) => ({ ...site, value })));
  const children = [
    ...graph.foreignCalls
      .get("AddCommand")
      .flatMap(({ func, node }) => elementsOf(flow, variadic(flow, node, 0, flow.frameOf(func)))),
    ...made.flatMap(({ value }) =>
      ["Commands", "Subcommands"].flatMap((field) => elementsOf(flow, select(flow, value, field))),
    ),
  ];
  const isChild = (value: Value): boolean =>
    children.some(
      (child) =>
        (child.kind === "instance" && value.kind === "instance" && child.node === value.node) ||
        (child.kind === "result" && value.kind === "result" && child.call === value.call),
    );
  const words = (values: Value[]): string[] =>
    values
      .flatMap((value) => stringsOf([value]) ?? (value.kind === "text" ? [String(value.parts[0])] : []))
      .map((use) => use.split(" ")[0] ?? "");

  const written = made.map(({ func, node, value }): Command => {
    const names = words([
      ...select(flow, value, nameOf(value.type)?.path.includes("cobra") ? "Use" : "Name"),
      ...elementsOf(flow, select(flow, value, "Aliases")),
    ]);
    return { names, isSubcommand: isChild(value) && names.length > 0, func, literal: node };
  });
  // A library may make the command, which is then named afterwards.
  const renamed = graph.fieldWrites.get("Use").flatMap(({ func, target, source }): Command[] => {
    if (target.kind !== "Selector" || source.kind !== "expr" || checker.typeOf(target.base, func).kind === "named")
      return [];
    const owners = flow.valuesAt({ func, node: target.base }).filter(({ kind }) => kind === "result");
    const names = words(flow.valuesAt({ func, node: source.expr }));
    return owners.length > 0 ? [{ names, isSubcommand: owners.some(isChild), func, literal: undefined }] : [];
  });
  const tagged = [...graph.incoming.entries()]
    .flatMap(([vertex]) => (vertex.kind === "type" ? taggedCommands(checker, vertex) : []))
    .map(({ name, run }): Command => ({ names: [name], isSubcommand: true, func: run, literal: undefined }));
  return [...written, ...renamed, ...tagged];
}
