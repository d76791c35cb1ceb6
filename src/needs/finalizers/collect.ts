// Who puts which finalizer on which kind, and who takes it off.

import type { Analysis } from "../../go/flow/analysis.ts";
import { elementsOf } from "../../go/flow/collections.ts";
import type { Frame } from "../../go/flow/frame.ts";
import type { Value } from "../../go/flow/value.ts";
import { NO } from "../../go/flow/verdict.ts";
import { perLaunch } from "../../go/settings/per-launch.ts";
import type { Launch } from "../../go/settings/settings.ts";
import type { Site } from "../../go/types/symbols.ts";
import { uniqueBy } from "../../model/collections.ts";
import { type Cleanup, type CleanupRequest, type FinalizerUse, mayRemove } from "../../model/finalizer.ts";
import { chainTo, gateOf, locationOf, reachOf } from "../collect.ts";
import type { Probe } from "../probe.ts";
import { type Place, type Reading, readPlace } from "../probes.ts";
import type { Reader } from "../reader.ts";
import { ownNamespace } from "../values/namespaces.ts";
import { resourcesOf } from "../values/objects.ts";
import { textsOf } from "../values/terms.ts";
import { Branch } from "./branch.ts";
import { requiredNamespaces } from "./conditions.ts";
import { type EditSite, editSites } from "./edits.ts";
import { appliedFinalizers, type Embedded, embeddedFinalizers } from "./embedded.ts";

type Change = Pick<FinalizerUse, "action" | "group" | "resource" | "finalizer" | "ownNamespace">;

/** A use, with the calls that lead down to the line that makes it. */
interface Found {
  use: FinalizerUse;
  way: Site[];
}

/** One program's finalizers. The places are found once, and read again only where other settings change them. */
export class Finalizers {
  private readonly places: Place[];
  private readonly embedded: Embedded[];
  private readonly changes = new WeakMap<Probe, Change[]>();
  private readonly results: (launch: Launch | undefined, open: boolean) => FinalizerUse[];
  private removesElsewhere: boolean | undefined;

  constructor(
    private readonly analysis: Analysis,
    private readonly reader: Reader,
    /** Where the program makes requests. */
    private readonly requests: Place[],
  ) {
    this.places = editSites(analysis.flow).map((site) => ({
      func: site.func,
      node: site.node,
      name: "",
      models: [(probe) => this.changes.set(probe, changesAt(site, probe))],
    }));
    this.embedded = embeddedFinalizers(reader);
    this.results = perLaunch(analysis.flow.settings, () => this.uses());
  }

  under(launch: Launch | undefined): FinalizerUse[] {
    return this.results(launch, false);
  }

  /** A removal that the settings rule out is kept, since another launch may make it. */
  private uses(): FinalizerUse[] {
    const found = this.places.flatMap((place) =>
      readPlace(this.reader, place).flatMap((reading) => this.usesAt(place, reading)),
    );
    const removals = found.filter(({ use }) => use.action === "remove");
    const branches = new Map<Site[], Cleanup | undefined>();
    for (const { use, way } of removals.filter(({ use }) => use.gate.state !== "off" && use.resource)) {
      if (!branches.has(way)) branches.set(way, this.cleanupOf(way, use, removals));
      use.cleanup = branches.get(way);
    }
    const uses = [...found.map(({ use }) => use), ...appliedFinalizers(this.analysis, this.embedded)];
    for (const use of uses)
      if (use.action === "add" && !uses.some((other) => mayRemove(other, use)))
        use.othersMayRemove = this.otherCodeRemoves();
    return uses;
  }

  private usesAt(place: Place, { probe, calls }: Reading): Found[] {
    const reach = reachOf(this.analysis, place, calls);
    const changes = (this.changes.get(probe) ?? []).filter(({ action }) => action === "remove" || reach.level !== NO);
    if (changes.length === 0) return [];
    const way = [...calls, place];
    const [shown = place] = calls;
    const chain = chainTo(this.analysis, shown, []);
    const common = { location: locationOf(shown), chain, gate: gateOf(reach) };
    return changes.map((change) => ({ use: { ...change, ...common }, way }));
  }

  private cleanupOf(way: Site[], removal: FinalizerUse, removals: Found[]): Cleanup | undefined {
    const branch = Branch.to(this.analysis, way);
    if (!branch) return undefined;
    const saves = ({ verb, resource }: CleanupRequest): boolean =>
      resource === removal.resource && (verb === "update" || verb === "patch");
    const requests = this.requests
      .filter((place) => branch.holds(place) || branch.follows(place))
      .flatMap((place) =>
        readPlace(this.reader, place).flatMap((reading) => {
          if (reachOf(this.analysis, place, reading.calls).level === NO) return [];
          if (branch.runs([...reading.calls, place])) return requestsOf(place, reading.probe);
          return branch.follows(place) ? requestsOf(place, reading.probe).filter(saves) : [];
        }),
      );
    const removes = removals
      .filter((other) => other.way !== way && other.use.gate.state !== "off" && branch.runs(other.way))
      .map(({ use: { group, resource, finalizer } }) => ({ group, resource, finalizer }));
    return { requests, removes };
  }

  /** Whether a package that this program does not import edits finalizers. Another program may run it. */
  private otherCodeRemoves(): boolean {
    const { graph, checker } = this.analysis.flow;
    this.removesElsewhere ??= checker.names.repository
      .packages()
      .filter((found) => !graph.packages.has(found) && !/(^|\/)(tests?|e2e)(\/|$)/.test(found.path))
      .some(({ files }) => files.some(({ text }) => /(remove\w*|set)finalizer|\.Finalizers = /i.test(text)));
    return this.removesElsewhere;
  }
}

function changesAt(site: EditSite, probe: Probe): Change[] {
  const changes = site.read(probe).flatMap(({ action, objects, names }) => {
    const targets = uniqueBy(resourcesOf(probe, objects), (target) => `${target?.group}/${target?.plural}`);
    const finalizers = textsOf(probe.flow, names);
    probe.several(targets);
    probe.several(finalizers);
    // The line to show is the call that names the finalizer.
    probe.isAmbiguous ||= isPassedIn(probe, names);
    const ownOnly = action === "add" && isKeptToOwnNamespace(probe, probe.frame, site.node.start);
    return (targets.length > 0 ? targets : [undefined]).flatMap((target) =>
      (finalizers.length > 0 ? finalizers : [undefined]).map((finalizer) => ({
        action,
        ...(target && { group: target.group, resource: target.plural }),
        ...(finalizer && { finalizer }),
        ...(ownOnly && { ownNamespace: true }),
      })),
    );
  });
  // Callers are told apart for as long as that changes what the probe has noted.
  for (const { action, resource, finalizer } of changes)
    probe.blindSpots.push({ reason: `${action} ${resource} ${finalizer}` });
  return changes;
}

function isPassedIn({ frame }: Probe, names: Value[]): boolean {
  const { func } = frame;
  const params = frame.call || func.parent ? [] : [...func.names.values()].flat().map(({ symbol }) => symbol);
  return (
    names.length > 0 &&
    params.some((one) => one.kind === "variable" && one.role === "parameter" && /finalizer|^name$/i.test(one.name))
  );
}

/** Whether the way to an offset passes a test that the object is in the namespace that the pod was told is its own. */
function isKeptToOwnNamespace(probe: Probe, frame: Frame, offset: number): boolean {
  const { flow } = probe;
  const isOwn = (value: Value): boolean => {
    const own = value.kind === "constant" && value.value !== "" ? ownNamespace(probe) : undefined;
    return own?.kind === "namespace" && value.kind === "constant" && value.value === own.name;
  };
  return (
    requiredNamespaces(flow, frame, offset).some((side) => flow.values(side.expr, side.frame).some(isOwn)) ||
    (frame.call !== undefined && isKeptToOwnNamespace(probe, frame.call.caller, frame.call.node.start))
  );
}

function requestsOf(place: Place, probe: Probe): CleanupRequest[] {
  const drafts = probe.drafts.filter(({ optional, cause }) => !optional && cause !== "event");
  const files = drafts.some(({ verb }) => verb === "delete") ? filesNamedBy(probe) : [];
  return drafts.map(({ group, resource, verb, at }) => ({
    group,
    resource,
    verb,
    location: locationOf(at ?? place),
    files,
  }));
}

function filesNamedBy({ flow, args, frame }: Probe): string[] {
  const values = args.flatMap((arg) => flow.values(arg, frame));
  const lists = values.filter(({ kind }) => kind === "collection");
  return textsOf(flow, [...values, ...elementsOf(flow, lists)]).flatMap((text) =>
    text && /\.ya?ml$/.test(text) ? [text] : [],
  );
}
