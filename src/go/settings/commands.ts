import { plainFlow } from "../flow/analysis.ts";
import { elementsOf, variadic } from "../flow/collections.ts";
import { select } from "../flow/fields.ts";
import type { Flow, Models } from "../flow/flow.ts";
import { type Graph, Index, type Vertex } from "../flow/graph.ts";
import type { LeftOut } from "../flow/graph-builder.ts";
import { stringsOf, type Value } from "../flow/value.ts";
import type { SourceFile } from "../program/source-file.ts";
import type { Composite, Node } from "../syntax/ast.ts";
import type { Checker } from "../types/checker.ts";
import { type Func, lastName } from "../types/symbols.ts";
import { nameOf, typeKey } from "../types/type.ts";
import type { Launch } from "./settings.ts";
import { taggedCommands } from "./tags.ts";

/** A cobra, urfave/cli or kong command, and the code that only it leads to. */
interface Command {
  names: string[];
  isSubcommand: boolean;
  func: Func;
  /** Its literal. With none, all of `func` is the command's. */
  literal: Composite | undefined;
}

const COMMAND = /^github.com\/(spf13\/cobra|urfave\/cli(\/v\d)?)\.(Command|App)$/;
const ACTIONS = /^(Run|RunE|Action)$/;

/**
 * One graph for each choice of subcommands, so that the code of the others is not even parsed. The commands are found
 * in an outline of the program, which stops where their actions begin.
 */
export class CommandGraphs {
  private readonly commands: Command[];
  private readonly subcommands: Set<string>;
  /** By the chosen subcommands. */
  private readonly graphs = new Map<string, Graph>();
  private wholeGraph: Graph | undefined;

  constructor(
    checker: Checker,
    models: Models,
    private readonly build: (leftOut: LeftOut) => Graph,
  ) {
    let isWhole = true;
    const outline = build((func, from) => {
      const actions = actionsIn(checker, func, from);
      isWhole &&= actions.length === 0;
      return actions;
    });
    if (isWhole) this.wholeGraph = outline;
    const commandsIn = (graph: Graph): Command[] => {
      const flow = plainFlow(checker, graph, models);
      return flow.memo.ask<Command[]>(flow.table, "commands", { cycle: [], cut: [] }, () => findCommands(flow));
    };
    const outlined = commandsIn(outline);
    // An action may itself set up the subcommands.
    this.commands = isWhole || outlined.some(({ isSubcommand }) => isSubcommand) ? outlined : commandsIn(this.whole());
    this.subcommands = new Set(this.commands.flatMap(({ isSubcommand, names }) => (isSubcommand ? names : [])));
  }

  get hasSubcommands(): boolean {
    return this.subcommands.size > 0;
  }

  /** With no launch, the whole program. */
  under(launch: Launch | undefined): Graph {
    const chosen = this.chosenBy(launch);
    if (!chosen) return this.whole();
    const key = chosen.join(" ");
    const known = this.graphs.get(key);
    if (known) return known;
    const byFunc = new Index<Func, Command>();
    for (const command of this.commands) byFunc.add(command.func, command);
    const graph = this.build((func) => notChosen(byFunc.get(func), chosen));
    this.graphs.set(key, graph);
    return graph;
  }

  private whole(): Graph {
    this.wholeGraph ??= this.build(() => []);
    return this.wholeGraph;
  }

  private chosenBy(launch: Launch | undefined): string[] | undefined {
    const chosen = launch && [...this.subcommands].filter((name) => launch.args.includes(name));
    // With no subcommand named, the image's own default may pick any of them, unless the root does the work.
    const doesWork = ({ isSubcommand, literal }: Command): boolean => !isSubcommand && actionsOf(literal).length > 0;
    return chosen?.length || (this.hasSubcommands && this.commands.some(doesWork)) ? chosen : undefined;
  }
}

/** The parts of one function that belong to those of its commands that are not chosen. */
function notChosen(commands: readonly Command[], chosen: string[]): Node[] {
  return commands.flatMap(({ names, isSubcommand, func, literal }) => {
    if (names.some((name) => chosen.includes(name))) return [];
    if (!isSubcommand) return chosen.length > 0 ? actionsOf(literal) : [];
    return commands.length === 1 && func.name !== "main" && func.name !== "init" ? func.node : (literal ?? []);
  });
}

/** The parts of a function that run only once a command has been chosen. */
function actionsIn(checker: Checker, func: Func, from: Vertex | undefined): Node[] {
  if (from?.kind === "type" && taggedCommands(checker, from).some(({ run }) => run === func)) return [func.node];
  const isCommand = (literal: Composite): boolean => COMMAND.test(typeKey(checker.typeOf(literal, func)));
  return importsCommands(func.file) ? checker.bodyOf(func).composites.filter(isCommand).flatMap(actionsOf) : [];
}

const importers = new WeakMap<SourceFile, boolean>();

function importsCommands(file: SourceFile): boolean {
  return importers.getOrInsertComputed(file, () =>
    file.header.imports.some(({ path }) => COMMAND.test(`${path}.Command`)),
  );
}

function actionsOf(literal: Composite | undefined): Node[] {
  return literal?.elements.flatMap(({ key, value }) => (ACTIONS.test(lastName(key) ?? "") ? value : [])) ?? [];
}

function findCommands(flow: Flow): Command[] {
  const { graph, checker } = flow;
  const made = graph.literalsOf(COMMAND).flatMap((site) => flow.valuesAt(site).map((value) => ({ ...site, value })));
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
