// Who puts which finalizer on which kind, and who takes it off.

import type { Analysis } from "../../go/flow/analysis.ts";
import type { Frame } from "../../go/flow/frame.ts";
import type { Value } from "../../go/flow/value.ts";
import { perLaunch } from "../../go/settings/per-launch.ts";
import type { Launch } from "../../go/settings/settings.ts";
import type { Func, Site } from "../../go/types/symbols.ts";
import { uniqueBy } from "../../model/collections.ts";
import { type FinalizerUse, mayRemove } from "../../model/finalizer.ts";
import { chainTo, gateOf, locationOf, reachOf } from "../collect.ts";
import type { Probe } from "../probe.ts";
import { type Place, readPlace } from "../probes.ts";
import type { Reader } from "../reader.ts";
import { ownNamespace } from "../values/namespaces.ts";
import { resourcesOf } from "../values/objects.ts";
import { textsOf } from "../values/terms.ts";
import { Cleanups, type Found } from "./cleanup.ts";
import { requiredNamespaces } from "./conditions.ts";
import { type EditSite, editSites } from "./edits.ts";
import { appliedFinalizers, type Embedded, embeddedFinalizers } from "./embedded.ts";
import { isApplied, mayRemoveUnseen } from "./unseen.ts";

type Change = Pick<FinalizerUse, "action" | "group" | "resource" | "finalizer" | "ownNamespace">;

/** One program's finalizers. The places are found once, and read again only where other settings change them. */
export class Finalizers {
  private readonly places: Place[];
  private readonly embedded: Embedded[];
  private readonly changes = new WeakMap<Probe, Change[]>();
  private readonly results: (launch: Launch | undefined, open: boolean) => FinalizerUse[];
  private cleanups: Cleanups | undefined;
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

  /** What the settings rule out is kept, since another launch may do it. */
  private uses(): FinalizerUse[] {
    const found = this.places.flatMap((place) => this.usesAt(place));
    const removals = found.filter(({ use }) => use.action === "remove");
    if (removals.length > 0) {
      this.cleanups ??= new Cleanups(this.analysis, this.reader, this.requests, this.places);
      this.cleanups.attachTo(removals);
    }
    const uses = [...found.map(({ use }) => use), ...appliedFinalizers(this.analysis, this.embedded)];
    for (const use of uses)
      if (use.action === "add" && use.gate.state !== "off" && !uses.some((other) => mayRemove(other, use))) {
        this.removesElsewhere ??= mayRemoveUnseen(this.analysis.flow);
        use.othersMayRemove = this.removesElsewhere || isApplied(found.find((one) => one.use === use)?.way ?? []);
      }
    return uses;
  }

  private usesAt(place: Place): Found[] {
    const readings = readPlace(this.reader, place).map(({ probe, calls }) => {
      const changes = this.changes.get(probe) ?? [];
      return { changes, calls, way: [...calls, place], key: JSON.stringify(changes) };
    });
    return readings.flatMap(({ changes, calls, way, key }) => {
      if (changes.length === 0) return [];
      // The line to show is the innermost that names the finalizer, and serves no other.
      const isShared = ({ node }: Site): boolean =>
        readings.some((other) => other.key !== key && other.way.some((site) => site.node === node));
      const shown = way.findLast((site) => !isShared(site) && !takesName(site.func)) ?? calls[0] ?? place;
      const gate = gateOf(reachOf(this.analysis, place, calls));
      const chain = gate.state === "off" ? [] : chainTo(this.analysis, shown, []);
      const where = { location: locationOf(shown), ...(shown !== place && { helper: locationOf(place) }) };
      return changes.map((change) => ({ use: { ...change, ...where, chain, gate }, way }));
    });
  }
}

function changesAt(site: EditSite, probe: Probe): Change[] {
  const changes = site.read(probe).flatMap(({ action, objects, names }) => {
    const targets = uniqueBy(resourcesOf(probe, objects), (target) => `${target?.group}/${target?.plural}`);
    const finalizers = textsOf(probe.flow, names);
    probe.several(targets);
    probe.several(finalizers);
    probe.isAmbiguous ||= !probe.frame.call && takesName(probe.frame.func);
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

/** Whether a function is a helper that is told which finalizer to add or remove. */
function takesName({ signature }: Func): boolean {
  return signature?.params.some(({ name }) => /finalizer|^name$/i.test(name?.name ?? "")) ?? false;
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
