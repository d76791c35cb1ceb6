// What a program does between seeing that an object is being deleted and taking its finalizer off.
import type { Analysis } from "../../go/flow/analysis.ts";
import { elementsOf } from "../../go/flow/collections.ts";
import { NO } from "../../go/flow/verdict.ts";
import { type Site, textOf } from "../../go/types/symbols.ts";
import type { Cleanup, CleanupRequest, Finalized, FinalizerUse } from "../../model/finalizer.ts";
import { locationOf, reachOf } from "../collect.ts";
import type { Probe } from "../probe.ts";
import { type Place, readPlace } from "../probes.ts";
import type { Reader } from "../reader.ts";
import { resourcesOf } from "../values/objects.ts";
import { textsOf } from "../values/terms.ts";
import { Branch } from "./branch.ts";
import { carriesOn, hangsOnType } from "./doubts.ts";

/** A use, with the calls that lead down to the line that makes it. */
export interface Found {
  use: FinalizerUse;
  way: Site[];
}

/** `places` are where the program makes requests. Gives nothing for a removal that waits for no deletion. */
export function cleanupOf(
  analysis: Analysis,
  reader: Reader,
  places: Place[],
  { use, way }: Found,
  removals: Found[],
): Cleanup | undefined {
  const branch = Branch.to(analysis, way);
  if (!branch) return undefined;
  const saves = ({ verb, resource }: CleanupRequest): boolean =>
    resource === use.resource && (verb === "update" || verb === "patch");
  const requests = places
    .filter((place) => branch.holds(place) || branch.follows(place))
    .flatMap((place) =>
      readPlace(reader, place).flatMap(({ probe, calls }) => {
        const isBefore = branch.runs([...calls, place]);
        if (!(isBefore || branch.follows(place)) || reachOf(analysis, place, calls).level === NO) return [];
        if (!isBefore) return requestsOf(place, probe, false).filter(saves);
        const [top = place, ...below] = [...calls, place].filter((site) => branch.holds(site));
        const { checker } = analysis.flow;
        const isDoubtful = [...branch.wayTo(top), ...below].some(
          (site) => carriesOn(checker, site) || hangsOnType(checker, site),
        );
        return requestsOf(place, probe, isDoubtful);
      }),
    );
  const removes = removals
    .filter((other) => other.way !== way && other.use.gate.state !== "off" && branch.runs(other.way))
    .map(({ use: { group, resource, finalizer } }) => ({ group, resource, finalizer }));
  const reads = requests.filter(({ verb }) => verb === "get" || verb === "list");
  const deletes = requests.some(({ verb }) => verb.startsWith("delete"));
  return { requests, removes, reads: [...reads, ...(deletes ? listerReads(reader, branch) : [])] };
}

function requestsOf(place: Place, probe: Probe, doubtful: boolean): CleanupRequest[] {
  const drafts = probe.drafts.filter(({ optional, cause }) => !optional && cause !== "event");
  const files = drafts.some(({ verb }) => verb === "delete") ? filesNamedBy(probe) : [];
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

/** A lister makes no request of its own. One whose kind is not known may be reading any. */
function listerReads(reader: Reader, branch: Branch): Finalized[] {
  const { flow } = reader;
  return ["Get", "List", "ByIndex"]
    .flatMap((name) => flow.graph.foreignCalls.get(name))
    .filter(
      ({ func, node }) => branch.holds({ func, node }) && /lister|indexer/i.test(textOf({ func, node: node.callee })),
    )
    .flatMap(({ func, node }) => resourcesOf(reader, flow.values(node, flow.frameOf(func))))
    .map((target) => ({ group: target?.group, resource: target?.plural }));
}
