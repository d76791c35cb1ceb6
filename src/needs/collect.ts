// Turns what the models conclude into needs, each with its gate and its call chain.

import type { Analysis } from "../go/flow/analysis.ts";
import type { Edge } from "../go/flow/graph.ts";
import { ALWAYS, and, every, MAYBE, NO, UNSURE, type Verdict } from "../go/flow/verdict.ts";
import type { Node } from "../go/syntax/ast.ts";
import type { Func, Site } from "../go/types/symbols.ts";
import type { ChainStep, Location } from "../model/location.ts";
import type { Gate, Need, ProgramNeeds } from "../model/need.ts";
import type { Draft } from "./probe.ts";
import { type Place, type Reading, readPlace } from "./probes.ts";
import type { Reader } from "./reader.ts";
import { toleranceAt } from "./tolerance.ts";

export interface Collected extends ProgramNeeds {
  /** For each line that the settings rule out, those that do. */
  ruledOutBy: Map<string, readonly string[]>;
  /** The places that turned out to make a request. */
  requests: Set<Place>;
  /** For each line that a need is shown at, the places that it comes from. */
  placesAt: Map<string, Set<Place>>;
  /** For each need's gate, the places that must be reached to get through it. */
  ways: Map<Gate, Site[]>;
  /** How many calls create objects with the program's own credentials, and with others. */
  creates: { here: number; elsewhere: number };
}

export function lineOf({ file, line }: Location): string {
  return `${file}:${line}`;
}

/** A call in a long chain is shown by its own name, not by the start of the chain. */
function shownOf(node: Node): Node {
  if (node.kind === "Call") return node.callee.kind === "Selector" ? node.callee.name : node.callee;
  return node.kind === "Composite" ? (node.type ?? node) : node;
}

export function locationOf({ func, node }: Site): Location {
  const shown = shownOf(node);
  const start = func.file.position(shown.start);
  const end = func.file.position(shown.end);
  const base =
    node.kind === "Call" && node.callee.kind === "Selector" && node.callee.base.kind !== "Call"
      ? func.file.position(node.start)
      : start;
  const column = base.line === start.line ? base.column : start.column;
  return {
    file: func.file.path,
    line: start.line,
    column,
    endColumn: end.line === start.line ? end.column : start.column + 1,
  };
}

function stepOf({ func, node }: Site): ChainStep {
  return { file: func.file.path, line: func.file.position(shownOf(node).start).line, function: func.name };
}

export function gateOf({ level, settings }: Verdict): Gate {
  return { state: level === NO ? "off" : level === UNSURE ? "unsure" : "on", settings: [...settings] };
}

/** How far the place is reached by way of the calls that a reading was narrowed to. */
export function reachOf({ liveness }: Analysis, place: Site, calls: Site[]): Verdict {
  return every([...calls, place], (site) => liveness.at(site));
}

function stepsTo({ flow, liveness }: Analysis, func: Func): ChainStep[] {
  const stepAlong = ({ from, node }: Edge): ChainStep[] =>
    from?.kind === "func" && node ? [stepOf({ func: from, node })] : [];
  return flow.memo.ask(flow.frameOf(func).memo, "chain", { cycle: [], cut: [] }, () =>
    liveness.pathTo(func).flatMap(stepAlong),
  );
}

export function chainTo(analysis: Analysis, place: Site, calls: Site[]): ChainStep[] {
  const steps = [...stepsTo(analysis, (calls[0] ?? place).func), ...calls.map(stepOf), stepOf(place)];
  // A closure has the name of its function, and makes no step of its own.
  return steps.filter(
    (step, index) => step.function !== steps[index + 1]?.function || step.file !== steps[index + 1]?.file,
  );
}

/**
 * What the program needs under the current settings. `areRequests` says that the places are known to make requests,
 * so that it is cheaper to ask first whether they are reached.
 */
export function collectNeeds(
  analysis: Analysis,
  reader: Reader,
  places: Iterable<Place>,
  areRequests: boolean,
): Collected {
  const found: Collected = {
    ruledOutBy: new Map(),
    requests: new Set(),
    placesAt: new Map(),
    ways: new Map(),
    creates: { here: 0, elsewhere: 0 },
    needs: [],
    boundRoles: [],
    unresolved: [],
    calls: [],
    finalizers: [],
  };
  for (const place of places) {
    const reach = areRequests ? analysis.liveness.at(place) : ALWAYS;
    if (reach.level === NO) found.ruledOutBy.set(lineOf(locationOf(place)), reach.settings);
    else for (const reading of readPlace(reader, place)) addReading(found, analysis, place, reading);
  }
  return found;
}

function addReading(found: Collected, analysis: Analysis, place: Place, reading: Reading): void {
  const { probe, calls } = reading;
  if (!probe.isClientCall && !probe.goesElsewhere && probe.bound.length === 0) return;
  found.requests.add(place);
  if (place.name.startsWith("Create")) found.creates[probe.goesElsewhere ? "elsewhere" : "here"]++;
  if (!probe.isClientCall && probe.bound.length === 0) return;
  const reach = reachOf(analysis, place, calls);
  // A wrapper's own `Delete` only passes the request on, so the line to show is its caller's.
  const isWrapper = place.func.name.split(".").at(-1) === place.name;
  const location = locationOf((isWrapper && calls.at(-1)) || place);
  if (reach.level === NO) {
    found.ruledOutBy.set(lineOf(location), reach.settings);
    return;
  }
  const chain = chainTo(analysis, place, calls);
  if (probe.isClientCall) found.calls.push(location);
  for (const spot of probe.blindSpots) found.unresolved.push({ location, ...spot });
  for (const role of probe.bound) found.boundRoles.push({ ...role, location, chain, gate: gateOf(reach) });
  const sites = [...calls, place];
  const isCall = reading.drafts.some(({ cause }) => cause === "call");
  const tolerance = isCall ? toleranceAt(analysis.flow.checker, sites.toReversed()) : undefined;
  const way = { reach, location, chain, tolerance };
  for (const draft of reading.drafts) {
    const need = needOf(analysis, draft, way);
    if (!need) continue;
    const line = lineOf(need.location);
    found.needs.push(need);
    found.ways.set(need.gate, sites);
    found.placesAt.getOrInsertComputed(line, () => new Set()).add(place);
  }
}

/** How a place is got to, and why a refusal there does no harm, if it does none. */
interface Way {
  reach: Verdict;
  location: Location;
  chain: ChainStep[];
  tolerance: string | undefined;
}

function needOf(analysis: Analysis, draft: Draft, way: Way): Need | undefined {
  const { when = ALWAYS, origin, at, optional: isSeldom, ...request } = draft;
  // What a defaulting webhook adds to an object is checked against whoever sent the object.
  const isForCaller =
    request.cause === "owner-finalizers" && way.chain.some((step) => step.function.endsWith(".Default"));
  const optional = isSeldom || isForCaller;
  const isMadeInCode = origin && origin.func.node.kind !== "ValueSpec";
  const outcome = and(and(way.reach, when), isMadeInCode ? analysis.liveness.at(origin) : ALWAYS);
  if (outcome.level === NO) return undefined;
  const tolerance = request.cause === "call" ? way.tolerance : undefined;
  const doubt = request.doubt ?? (optional ? "it is seldom or never made" : tolerance);
  const gate: Gate = optional ? { state: "off", settings: [] } : gateOf(outcome);
  const { location, chain } = at ? { location: locationOf(at), chain: chainTo(analysis, at, []) } : way;
  return Object.assign(request, { doubt, gate, location, chain, conditional: outcome.level <= MAYBE });
}
