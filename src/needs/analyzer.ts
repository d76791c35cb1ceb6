import { analyze } from "../go/flow/analysis.ts";
import { entryOf } from "../go/flow/entry.ts";
import type { Models } from "../go/flow/flow.ts";
import type { Graph } from "../go/flow/graph.ts";
import { buildGraph } from "../go/flow/graph-builder.ts";
import type { GoModule } from "../go/program/module.ts";
import type { GoRepository } from "../go/program/repository.ts";
import { CommandGraphs } from "../go/settings/commands.ts";
import { perLaunch } from "../go/settings/per-launch.ts";
import type { Launch } from "../go/settings/settings.ts";
import { Checker } from "../go/types/checker.ts";
import { Names } from "../go/types/names.ts";
import type { KnownApis } from "../model/apis.ts";
import type { FinalizerUse } from "../model/finalizer.ts";
import type { Need, ProgramNeeds } from "../model/need.ts";
import type { Invocation, Program } from "../model/program.ts";
import { type Collected, collectNeeds } from "./collect.ts";
import { Finalizers } from "./finalizers/collect.ts";
import { Kinds } from "./kinds/kinds.ts";
import { CALLBACKS, mayLeadToRequests, readingPolicy } from "./policy.ts";
import { type Place, placesOf } from "./probes.ts";
import { SecondLook } from "./second-look.ts";
import { type Retry, withSwitchedOff } from "./switched-off.ts";
import { weighUnsent } from "./unsent.ts";
import { kubernetesModels } from "./values/models.ts";
import { NAMESPACE_FILE } from "./values/namespaces.ts";
import { withWatchedScopes } from "./watched.ts";

interface Outline {
  module: GoModule;
  models: Models;
  graphs: CommandGraphs;
}

/** One program, with one choice of subcommands. */
interface Prepared {
  needsUnder(launch: Launch | undefined, open: boolean): Collected;
  retry: Retry;
  secondLook: SecondLook;
  finalizers: Finalizers;
}

/** Works out what a repository's programs need. Parsing and types are shared by all, and the rest by each program. */
export class Analyzer {
  private readonly checker: Checker;
  private readonly kinds: Kinds;
  private readonly outlines = new Map<string, Outline>();
  private readonly commands = new Map<Graph, Prepared>();

  constructor(
    private readonly repository: GoRepository,
    apis: KnownApis,
  ) {
    const isOwn = (path: string): boolean =>
      repository.modules.some(({ name }) => path === name || path.startsWith(`${name}/`));
    this.checker = new Checker(new Names(repository, readingPolicy(isOwn)));
    this.kinds = new Kinds(repository, apis);
  }

  /** With no invocation, what the program needs under any settings. */
  needsOf(program: Program, invocation?: Invocation): ProgramNeeds {
    const launch = invocation && launchOf(invocation);
    const prepared = this.commandOf(program, launch);
    const possible = prepared.needsUnder(launch, true);
    const actual = launch ? prepared.needsUnder(launch, false) : possible;
    const { needs, boundRoles, unresolved, calls } = launch
      ? withSwitchedOff(actual, possible, launch, prepared.retry)
      : possible;
    const reconsider =
      launch && ((need: Need): Need => prepared.secondLook.at(need, actual.ways.get(need.gate), launch));
    const finalizers = prepared.finalizers.under(launch);
    const ofAnyCommand = (): FinalizerUse[] => this.commandOf(program, undefined).finalizers.under(undefined);
    const otherFinalizers = this.outlineOf(program).graphs.hasSubcommands ? ofAnyCommand : undefined;
    return { needs, boundRoles, unresolved, calls, finalizers, otherFinalizers, reconsider };
  }

  /** Does the part of the work that no argument bears on. */
  prepare(program: Program): void {
    if (!this.outlineOf(program).graphs.hasSubcommands) this.commandOf(program, undefined);
  }

  /** Works out what other settings could make a container need. For several, that is quicker if all come first. */
  explore(program: Program, invocation: Invocation): void {
    const launch = launchOf(invocation);
    this.commandOf(program, launch).needsUnder(launch, true);
  }

  private outlineOf({ path }: Program): Outline {
    const known = this.outlines.get(path);
    if (known) return known;
    const { checker } = this;
    const main = this.repository.packageAt(path);
    if (!main) throw new Error(`${path} holds no Go package`);
    const entry = entryOf(checker.names, main, mayLeadToRequests);
    const models = kubernetesModels(this.kinds, main.module);
    const graphs = new CommandGraphs(checker, models, (leftOut) => buildGraph(checker, entry, CALLBACKS, leftOut));
    const outline = { module: main.module, models, graphs };
    this.outlines.set(path, outline);
    return outline;
  }

  private commandOf(program: Program, launch: Launch | undefined): Prepared {
    const { module, models, graphs } = this.outlineOf(program);
    const graph = graphs.under(launch);
    const known = this.commands.get(graph);
    if (known) return known;
    const analysis = analyze(this.checker, graph, models);
    const reader = { flow: analysis.flow, kinds: this.kinds, module };
    const places = placesOf(analysis.flow);
    const finalizers = new Finalizers(analysis, reader, places);
    const { settings } = analysis.flow;
    // The first run has every setting open, so no other can find a request at a place where that one found none.
    let requests: Set<Place> | undefined;
    const needsUnder = perLaunch(settings, () => {
      const found = collectNeeds(
        analysis,
        reader,
        settings.isAllOpen ? places : (requests ?? places),
        !settings.isAllOpen,
      );
      if (settings.isAllOpen) requests = new Set([...(requests ?? []), ...found.requests]);
      return withWatchedScopes(weighUnsent(found), this.kinds);
    });
    const retry: Retry = (launch, some, setting) => {
      settings.use(launch, false, setting);
      return collectNeeds(analysis, reader, some, true).needs;
    };
    const prepared = { needsUnder, retry, secondLook: new SecondLook(analysis), finalizers };
    this.commands.set(graph, prepared);
    return prepared;
  }
}

function launchOf(invocation: Invocation): Launch {
  return { ...invocation, files: { ...invocation.files, [NAMESPACE_FILE]: invocation.namespace } };
}
