import { analyze } from "../go/flow/analysis.ts";
import { buildGraph } from "../go/flow/graph-builder.ts";
import type { GoRepository } from "../go/program/repository.ts";
import { perLaunch } from "../go/settings/per-launch.ts";
import type { Launch } from "../go/settings/settings.ts";
import { Checker } from "../go/types/checker.ts";
import { Names } from "../go/types/names.ts";
import type { KnownApis } from "../model/apis.ts";
import type { Need, ProgramNeeds } from "../model/need.ts";
import type { Invocation, Program } from "../model/program.ts";
import { type Collected, collectNeeds } from "./collect.ts";
import { Finalizers } from "./finalizers/collect.ts";
import { Kinds } from "./kinds/kinds.ts";
import { CALLBACKS, readingPolicy } from "./policy.ts";
import { type Place, placesOf } from "./probes.ts";
import { SecondLook } from "./second-look.ts";
import { type Retry, withSwitchedOff } from "./switched-off.ts";
import { weighUnsent } from "./unsent.ts";
import { kubernetesModels } from "./values/models.ts";
import { NAMESPACE_FILE } from "./values/namespaces.ts";
import { withWatchedScopes } from "./watched.ts";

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
  private readonly programs = new Map<string, Prepared>();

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
    const prepared = this.prepare(program);
    const launch = invocation && {
      ...invocation,
      files: { ...invocation.files, [NAMESPACE_FILE]: invocation.namespace },
    };
    const possible = prepared.needsUnder(launch, true);
    const actual = launch ? prepared.needsUnder(launch, false) : possible;
    const { needs, boundRoles, unresolved, calls } = launch
      ? withSwitchedOff(actual, possible, launch, prepared.retry)
      : possible;
    const reconsider =
      launch && ((need: Need): Need => prepared.secondLook.at(need, actual.ways.get(need.gate), launch));
    return { needs, boundRoles, unresolved, calls, finalizers: prepared.finalizers.under(launch), reconsider };
  }

  /** Does the part of the work that no setting bears on. */
  prepare({ path }: Program): Prepared {
    const known = this.programs.get(path);
    if (known) return known;
    const main = this.repository.packageAt(path);
    if (!main) throw new Error(`${path} holds no Go package`);
    const graph = buildGraph(this.checker, main, CALLBACKS);
    const analysis = analyze(this.checker, graph, kubernetesModels(this.kinds, main.module));
    const reader = { flow: analysis.flow, kinds: this.kinds, module: main.module };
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
    this.programs.set(path, prepared);
    return prepared;
  }
}
