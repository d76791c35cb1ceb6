// What a program does between seeing that an object is being deleted and taking its finalizer off.
import type { Analysis } from "../../go/flow/analysis.ts";
import { elementsOf } from "../../go/flow/collections.ts";
import type { Edge, Index } from "../../go/flow/graph.ts";
import { NO } from "../../go/flow/verdict.ts";
import type { Call } from "../../go/syntax/ast.ts";
import { type Func, type Site, textOf } from "../../go/types/symbols.ts";
import { groupBy, memoize } from "../../model/collections.ts";
import { type CleanupRequest, type Finalized, type FinalizerUse, isSave } from "../../model/finalizer.ts";
import { locationOf, reachOf } from "../collect.ts";
import type { Probe } from "../probe.ts";
import { type Place, type Reading, readPlace } from "../probes.ts";
import type { Reader } from "../reader.ts";
import { resourcesOf } from "../values/objects.ts";
import { textsOf } from "../values/terms.ts";
import { Branch, callsLeadingTo } from "./branch.ts";
import { carriesOn, hangsOnType } from "./doubts.ts";

/** A use, with the calls that lead down to the line that makes it. */
export interface Found {
  use: FinalizerUse;
  way: Site[];
}

/** One program's deletion branches. */
export class Cleanups {
  private readonly listerCalls: Site<Call>[];
  private readonly edges: Index<Func, Edge>;

  constructor(
    private readonly analysis: Analysis,
    private readonly reader: Reader,
    /** Where the program makes requests. */
    private readonly places: Place[],
    edits: Site[],
  ) {
    const { graph } = analysis.flow;
    this.listerCalls = ["Get", "List", "ByIndex"]
      .flatMap((name) => graph.foreignCalls.get(name))
      .filter(({ func, node }) => /lister|indexer/i.test(textOf({ func, node: node.callee })));
    this.edges = callsLeadingTo(graph, [...places, ...edits, ...this.listerCalls]);
  }

  /** Gives each removal that waits for a deletion its cleanup, under the current settings. */
  attachTo(removals: Found[]): void {
    const live = removals.filter(({ use }) => use.gate.state !== "off");
    // Branches share their helpers.
    const read = memoize((place: Place) =>
      readPlace(this.reader, place).filter(({ calls }) => reachOf(this.analysis, place, calls).level !== NO),
    );
    for (const [way, found] of groupBy(
      live.filter(({ use }) => use.resource),
      ({ way }) => way,
    )) {
      const branch = Branch.to(this.analysis, this.edges, way);
      if (!branch) continue;
      const requests = this.requestsIn(branch, found[0].use, read);
      const removes = live
        .filter((other) => other.way !== way && branch.runs(other.way))
        .map(({ use: { group, resource, finalizer } }) => ({ group, resource, finalizer }));
      const cleanup = { requests, removes, reads: this.readsIn(branch, requests) };
      for (const { use } of found) use.cleanup = cleanup;
    }
  }

  private requestsIn(branch: Branch, removal: FinalizerUse, read: (place: Place) => Reading[]): CleanupRequest[] {
    const { checker } = this.analysis.flow;
    const isDoubtful = (site: Site): boolean => carriesOn(checker, site) || hangsOnType(checker, site);
    return this.places
      .filter((place) => branch.holds(place) || branch.follows(place))
      .flatMap((place) =>
        read(place).flatMap((reading) => {
          const { calls } = reading;
          const way = [...calls, place];
          if (!branch.runs(way))
            return branch.follows(place) ? requestsOf(place, reading, false).filter((one) => isSave(one, removal)) : [];
          const [top = place, ...below] = way.filter((site) => branch.holds(site));
          return requestsOf(place, reading, [...branch.wayTo(top), ...below].some(isDoubtful));
        }),
      );
  }

  /** A lister makes no request of its own, and one whose kind is not known may be reading any. */
  private readsIn(branch: Branch, requests: CleanupRequest[]): Finalized[] {
    if (!requests.some(({ verb }) => verb.startsWith("delete"))) return [];
    const listed = this.listerCalls
      .filter((site) => branch.holds(site))
      .flatMap((site) => resourcesOf(this.reader, this.analysis.flow.valuesAt(site)))
      .map((target) => ({ group: target?.group, resource: target?.plural }));
    return [...requests.filter(({ verb }) => verb === "get" || verb === "list"), ...listed];
  }
}

function requestsOf(place: Place, reading: Reading, doubtful: boolean): CleanupRequest[] {
  const drafts = reading.drafts.filter(({ optional, cause }) => !optional && cause !== "event");
  const files = drafts.some(({ verb }) => verb === "delete") ? filesNamedBy(reading.probe) : [];
  return drafts.map(({ group, resource, verb, at }) => ({
    group,
    resource,
    verb,
    location: locationOf(at ?? place),
    files,
    doubtful,
  }));
}

function filesNamedBy({ flow, args, frame }: Probe): string[] {
  const values = args.flatMap((arg) => flow.values(arg, frame));
  const lists = values.filter(({ kind }) => kind === "collection");
  return textsOf(flow, [...values, ...elementsOf(flow, lists)]).flatMap((text) =>
    text && /\.ya?ml$/.test(text) ? [text] : [],
  );
}
