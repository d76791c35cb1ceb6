// Turns what the models conclude into needs, each with its gate and its call chain.

import type { Analysis } from "../go/flow/analysis.ts";
import type { Edge } from "../go/flow/graph.ts";
import { ALWAYS, and, every, MAYBE, NO, UNSURE, type Verdict } from "../go/flow/verdict.ts";
import type { Site } from "../go/types/symbols.ts";
import { memoize } from "../model/collections.ts";
import type { ChainStep, Location } from "../model/location.ts";
import type { Gate, Need, ProgramNeeds } from "../model/need.ts";
import type { Draft } from "./probe.ts";
import { type Place, type Reading, readPlace } from "./probes.ts";
import type { Reader } from "./reader.ts";
import { toleranceAt } from "./tolerance.ts";

export interface Collected extends ProgramNeeds {
  /** For each line that the settings rule out, those that do. */
  ruledOutBy: Map<string, readonly string[]>;
}

export function lineOf({ file, line }: Location): string {
  return `${file}:${line}`;
}

export function locationOf({ func, node }: Site): Location {
  // A call in a long chain is shown by its own name, not by the start of the chain.
  const shown =
    node.kind === "Call"
      ? node.callee.kind === "Selector"
        ? node.callee.name
        : node.callee
      : node.kind === "Composite"
        ? (node.type ?? node)
        : node;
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

function stepOf(site: Site): ChainStep {
  const { file, line } = locationOf(site);
  return { file, line, function: site.func.name };
}

export function gateOf({ level, settings }: Verdict): Gate {
  return { state: level === NO ? "off" : level === UNSURE ? "unsure" : "on", settings: [...settings] };
}

/** How far the place is reached by way of the calls that a reading was narrowed to. */
export function reachOf({ liveness }: Analysis, place: Site, calls: Site[]): Verdict {
  return every([...calls, place], (site) => liveness.at(site));
}

export function chainTo({ liveness }: Analysis, place: Site, calls: Site[]): ChainStep[] {
  const isInFunction = ({ from, node }: Edge): Site[] => (from?.kind === "func" && node ? [{ func: from, node }] : []);
  const steps = [...liveness.pathTo((calls[0] ?? place).func).flatMap(isInFunction), ...calls, place].map(stepOf);
  // A closure has the name of its function, and makes no step of its own.
  return steps.filter(
    (step, index) => step.function !== steps[index + 1]?.function || step.file !== steps[index + 1]?.file,
  );
}

/** What the program needs under the current settings. */
export function collectNeeds(analysis: Analysis, reader: Reader, places: Place[]): Collected {
  const found: Collected = {
    ruledOutBy: new Map(),
    needs: [],
    boundRoles: [],
    unresolved: [],
    calls: [],
    finalizers: [],
  };
  const creates = { here: 0, elsewhere: 0 };
  for (const place of places)
    for (const reading of readPlace(reader, place)) {
      const { probe, calls } = reading;
      if (place.name.startsWith("Create") && (probe.goesElsewhere || probe.isClientCall))
        creates[probe.goesElsewhere ? "elsewhere" : "here"]++;
      if (!probe.isClientCall && probe.bound.length === 0) continue;
      const reach = reachOf(analysis, place, calls);
      const location = locationOf(place);
      if (reach.level === NO) {
        found.ruledOutBy.set(lineOf(location), reach.settings);
        continue;
      }
      const chain = chainTo(analysis, place, calls);
      if (probe.isClientCall) found.calls.push(location);
      for (const spot of probe.blindSpots) found.unresolved.push({ location, ...spot });
      for (const role of probe.bound) found.boundRoles.push({ ...role, location, chain, gate: gateOf(reach) });
      for (const draft of probe.drafts)
        found.needs.push(...needOf(analysis, place, reading, draft, { reach, location, chain }));
    }
  const needs = found.needs.filter((need) => need.cause !== "escalation" || mayWriteRoles(found));
  return { ...found, needs: creates.elsewhere * 2 > creates.here ? needs.map(doubtedIfUnsent) : needs };
}

/** A role may be built only to be printed, compared or deleted. */
const mayWriteRoles = memoize(({ needs, unresolved }: ProgramNeeds): boolean => {
  const isWrite = (verb: string): boolean => ["create", "update", "patch"].includes(verb);
  return (
    needs.some(
      ({ cause, resource, verb }) => cause !== "escalation" && /^(cluster)?roles$/.test(resource) && isWrite(verb),
    ) || unresolved.some(({ verbs }) => verbs?.some(isWrite) ?? true)
  );
});

/** An owner reference or a role is seen where it is built, which does not tell with whose credentials it is sent. */
function doubtedIfUnsent(need: Need): Need {
  const isUnsent = ["owner-finalizers", "owner-delete", "escalation"].includes(need.cause);
  return isUnsent
    ? { ...need, doubt: need.doubt ?? "the program creates many of its objects with other credentials" }
    : need;
}

function needOf(
  analysis: Analysis,
  place: Place,
  { calls }: Reading,
  draft: Draft,
  way: { reach: Verdict; location: Location; chain: ChainStep[] },
): Need[] {
  const { when = ALWAYS, origin, at, optional: isSeldom, ...request } = draft;
  // What a defaulting webhook adds to an object is checked against whoever sent the object.
  const isForCaller =
    request.cause === "owner-finalizers" && way.chain.some((step) => step.function.endsWith(".Default"));
  const optional = isSeldom || isForCaller;
  const isMadeInCode = origin && origin.func.node.kind !== "ValueSpec";
  const outcome = and(and(way.reach, when), isMadeInCode ? analysis.liveness.at(origin) : ALWAYS);
  if (outcome.level === NO) return [];
  const doubt = optional
    ? (request.doubt ?? "it is seldom or never made")
    : (request.doubt ??
      (request.cause === "call" ? toleranceAt(analysis.flow.checker, [place, ...calls.toReversed()]) : undefined));
  const gate: Gate = optional ? { state: "off", settings: [] } : gateOf(outcome);
  const shown = at ? { location: locationOf(at), chain: chainTo(analysis, at, []) } : way;
  return [
    { ...request, doubt, gate, location: shown.location, chain: shown.chain, conditional: outcome.level <= MAYBE },
  ];
}
