import type { Site } from "../types/symbols.ts";
import { declOf } from "../types/type.ts";
import { enteredBy, receiversOf } from "./calls.ts";
import { judgeSite } from "./conditions.ts";
import type { Context, Flow, Reach } from "./flow.ts";
import type { Edge, Vertex } from "./graph.ts";
import type { Fallbacks, Table } from "./memo.ts";
import { isNil } from "./value.ts";
import { ALWAYS, and, NEVER, NO, or, SOMETIMES, type Verdict } from "./verdict.ts";

interface Arrival {
  outcome: Verdict;
  /** The last step of the most certain way here. */
  edge: Edge | undefined;
}

const ARRIVAL: Fallbacks<Arrival> = {
  cycle: { outcome: NEVER, edge: undefined },
  cut: { outcome: SOMETIMES, edge: undefined },
};
const UNDECIDED: Fallbacks<Verdict> = { cycle: SOMETIMES, cut: SOMETIMES };

/** Which functions run with the current settings: those with a way from `main` that no guard rules out. */
export class Liveness implements Reach {
  private readonly table: Table = new Map();
  private depth = 0;

  constructor(
    private readonly context: Context,
    /** Whether a place belongs to a subcommand that was not chosen. */
    private readonly isLeftOut: (site: Site) => boolean,
    /** Decides the guards. With none, only subcommands count. */
    private readonly flow: Flow | undefined,
    /** A way this certain ends the search for a better one. */
    private readonly enough: number,
  ) {}

  of(vertex: Vertex): Verdict {
    return this.arrival(vertex).outcome;
  }

  at(site: Site): Verdict {
    const running = this.of(site.func);
    return running.level === NO ? running : and(running, this.within(site));
  }

  along(edge: Edge): Verdict {
    const { from, node, through } = edge;
    if (!from) return ALWAYS;
    let outcome = from.kind === "func" && node ? this.at({ func: from, node }) : this.of(from);
    if (outcome.level === NO || !through) return outcome;
    if (!this.mayDispatch(edge)) return NEVER;
    outcome = and(outcome, this.of(through));
    return outcome;
  }

  /** The edges of the most certain way from `main` to a vertex. */
  pathTo(vertex: Vertex): Edge[] {
    const path: Edge[] = [];
    const seen = new Set<Vertex>();
    for (let at: Vertex | undefined = vertex; at && !seen.has(at); ) {
      seen.add(at);
      const edge: Edge | undefined = this.arrival(at).edge ?? this.context.graph.incoming.get(at)[0];
      if (edge) path.unshift(edge);
      at = edge?.from;
    }
    return path;
  }

  private arrival(vertex: Vertex): Arrival {
    // Call chains this long are generated code, and following them would overflow the stack.
    if (this.depth > 200) return ARRIVAL.cut;
    return this.context.memo.ask(this.table, vertex, ARRIVAL, () => {
      let best = ARRIVAL.cycle;
      this.depth++;
      for (const edge of this.context.graph.incoming.get(vertex)) {
        const outcome = this.along(edge);
        best = { outcome: or(best.outcome, outcome), edge: outcome.level > best.outcome.level ? edge : best.edge };
        if (best.outcome.level >= this.enough) break;
      }
      this.depth--;
      return best;
    });
  }

  private within(site: Site): Verdict {
    const { flow } = this;
    if (this.isLeftOut(site)) return NEVER;
    if (!flow) return ALWAYS;
    return flow.memo.ask(this.table, site.node, UNDECIDED, () => judgeSite(flow, site, flow.frameOf(site.func)));
  }

  /** Whether the receiver's values leave room for this implementation. */
  private mayDispatch(edge: Edge): boolean {
    const { flow } = this;
    const { from, node, to, kind } = edge;
    if (!flow || from?.kind !== "func" || node?.kind !== "Call") return true;
    return flow.memo.ask(this.table, edge, { cycle: true, cut: true }, () => {
      const frame = flow.frameOf(from);
      if (enteredBy(flow, node, frame).frames.some(({ func }) => func === to)) return true;
      // A receiver that holds itself, or only nil, was not traced well enough to rule anything out.
      return (
        kind === "dispatch" && !receiversOf(flow, node, frame).some((value) => !isNil(value) && declOf(value.type))
      );
    });
  }
}
