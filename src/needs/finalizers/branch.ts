// The deletion branch that leads to a finalizer's removal.
import type { Analysis } from "../../go/flow/analysis.ts";
import { type Edge, type Graph, Index } from "../../go/flow/graph.ts";
import { NO } from "../../go/flow/verdict.ts";
import { type Func, type Site, spans } from "../../go/types/symbols.ts";
import { deletionGuard } from "./conditions.ts";

/** How many callers above a removal the test of `deletionTimestamp` is looked for. */
const MOST_CALLERS = 5;

/** The part of a function that runs before one of its lines, and that line. */
interface Stretch {
  func: Func;
  start: number;
  end: number;
  /** Where the branch ends in this function. */
  until: number;
}

/** Each function's calls, of those that can lead to one of these sites. The rest are not worth judging. */
export function callsLeadingTo(graph: Graph, sites: Site[]): Index<Func, Edge> {
  const edges = new Index<Func, Edge>();
  const funcs = new Set(sites.map(({ func }) => func));
  for (const func of funcs)
    for (const edge of graph.incoming.get(func)) {
      if (edge.from?.kind !== "func" || edge.kind === "callback") continue;
      edges.add(edge.from, edge);
      funcs.add(edge.from);
    }
  return edges;
}

/** The code that runs for an object that is being deleted, until its finalizer is taken off. */
export class Branch {
  /** The functions that it calls, directly or not, each with the first call that was found. */
  private readonly called = new Map<Func, Edge>();

  private constructor(
    analysis: Analysis,
    edges: Index<Func, Edge>,
    /** From the test down to the removal. */
    private readonly stretches: Stretch[],
    private readonly way: Site[],
  ) {
    const onTheWay = new Set(stretches.map(({ func }) => func));
    const follow = (edge: Edge): void => {
      const { to } = edge;
      if (to.kind === "func" && !this.called.has(to) && !onTheWay.has(to) && analysis.liveness.along(edge).level !== NO)
        this.called.set(to, edge);
    };
    for (const stretch of stretches)
      for (const edge of edges.get(stretch.func)) if (edge.node && spans(stretch, edge.node.start)) follow(edge);
    for (const func of this.called.keys()) for (const edge of edges.get(func)) follow(edge);
  }

  /** `way` leads down to the removal, as far as it is known. Gives nothing for a removal that needs no deletion. */
  static to(analysis: Analysis, edges: Index<Func, Edge>, way: Site[]): Branch | undefined {
    const stretches = climb(analysis, way, 0);
    return stretches.length > 0 ? new Branch(analysis, edges, stretches, way) : undefined;
  }

  /** Whether a line may run in the branch. */
  holds({ func, node }: Site): boolean {
    return this.called.has(func) || this.stretches.some((one) => one.func === func && spans(one, node.start));
  }

  /** A line, and the calls that lead to it from the branch. */
  wayTo(site: Site): Site[] {
    const { from, node, kind } = this.called.get(site.func) ?? {};
    if (from?.kind !== "func" || !node) return [site];
    const above = this.wayTo({ func: from, node });
    return [...(kind === "reference" ? above.slice(0, -1) : above), site];
  }

  /** Whether the branch runs a place by way of these calls, which may start above it. */
  runs(way: Site[]): boolean {
    const isOnTheWay = (site: Site): boolean => this.stretches.some(({ func }) => func === site.func);
    const first = way.findIndex((site) => this.holds(site) || isOnTheWay(site));
    if (first < 0 || !way.slice(first).every((site) => this.holds(site))) return false;
    const [caller, entered] = [way[first - 1], way[first]];
    if (!caller || !entered) return true;
    // Where several kinds share one deletion branch, its caller tells them apart.
    const own = this.way[this.way.findIndex(({ func }) => func === entered.func) - 1];
    return isOnTheWay(entered) && (!own || own.node === caller.node);
  }

  /** Whether a line comes after the removal, where the write that saves it is. */
  follows({ func, node }: Site): boolean {
    return this.stretches.some((one) => one.func === func && node.start >= one.end && node.start < one.until);
  }
}

function climb(analysis: Analysis, way: Site[], depth: number): Stretch[] {
  const { flow, liveness } = analysis;
  const line = way.at(-1);
  if (!line) return [];
  const { func, node } = line;
  const guard = deletionGuard(flow, flow.frameOf(func), node.start);
  const { start, end: until } = guard ?? func.node;
  const own = { func, start, end: node.end, until };
  if (guard || (func.node.kind === "FuncDecl" && func.node.name.name === "FinalizeKind")) return [own];
  if (depth >= MOST_CALLERS) return [];
  const known = way.slice(0, -1);
  // A closure runs where it is written, whichever helper calls it.
  const ways =
    func.parent || known.length === 0
      ? flow.graph.incoming
          .get(func)
          .filter((edge) => edge.kind !== "callback" && liveness.along(edge).level !== NO)
          .flatMap(({ from, node: at }) => (from?.kind === "func" && at ? [[{ func: from, node: at }]] : []))
      : [known];
  const above = ways.flatMap((up) => climb(analysis, up, depth + 1));
  return above.length > 0 ? [...above, own] : [];
}
