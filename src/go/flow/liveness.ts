import type { Site } from "../types/symbols.ts";
import { declOf } from "../types/type.ts";
import { enteredBy, receiversOf } from "./calls.ts";
import { judgeSite } from "./conditions.ts";
import type { Flow, Reach } from "./flow.ts";
import type { Edge, Vertex } from "./graph.ts";
import type { Fallbacks, Table } from "./memo.ts";
import { isMentionCalled } from "./mentions.ts";
import { isNil } from "./value.ts";
import { ALWAYS, and, NEVER, NO, or, SOMETIMES, UNSURE, type Verdict, verdict } from "./verdict.ts";

interface Arrival {
  outcome: Verdict;
  /** The last step of the most certain way here. */
  edge: Edge | undefined;
}

const NOWHERE: Arrival = { outcome: NEVER, edge: undefined };
const SOMEHOW: Arrival = { outcome: SOMETIMES, edge: undefined };
const UNDECIDED: Fallbacks<Verdict> = { cycle: SOMETIMES, cut: SOMETIMES };

const NOT_TRACED: Fallbacks<{ entered: Set<Vertex>; isTraced: boolean } | undefined> = {
  cycle: undefined,
  cut: undefined,
};

/** Which functions run with the current settings: those with a way from `main` that no guard rules out. */
export class Liveness implements Reach {
  private readonly table: Table = new Map();

  constructor(
    /** Decides the guards. It is made later, since it needs a view of what runs itself. */
    private readonly flow: () => Flow,
    /** A way this certain ends the search for a better one. */
    private readonly enough: number,
    /** Answers for the callers. With none, the search goes all the way up to `main`. */
    private readonly above?: Reach,
  ) {}

  of(vertex: Vertex): Verdict {
    return this.arrival(vertex).outcome;
  }

  at(site: Site): Verdict {
    const running = (this.above ?? this).of(site.func);
    return running.level === NO ? running : and(running, this.within(site));
  }

  along(edge: Edge): Verdict {
    const { from, node, through } = edge;
    const above = this.above ?? this;
    if (!from) return ALWAYS;
    const outcome = from.kind === "func" && node ? this.at({ func: from, node }) : above.of(from);
    if (outcome.level === NO) return outcome;
    if (!through) return and(outcome, this.isCalled(edge));
    const made = and(outcome, above.of(through));
    return made.level === NO || this.mayDispatch(edge) ? made : NEVER;
  }

  /** The edges of the most certain way from `main` to a vertex. */
  pathTo(vertex: Vertex): Edge[] {
    const path: Edge[] = [];
    const seen = new Set<Vertex>();
    for (let at: Vertex | undefined = vertex; at && !seen.has(at);) {
      seen.add(at);
      const edge: Edge | undefined = this.arrival(at).edge ?? this.flow().graph.incoming.get(at)[0];
      if (edge) path.unshift(edge);
      at = edge?.from;
    }
    return path;
  }

  private arrival(vertex: Vertex): Arrival {
    const { memo, graph } = this.flow();
    const { above, enough } = this;
    // Recursion is no way into a function. With `above`, though, a cycle comes from a guard and says nothing.
    return memo.ask(this.table, vertex, { cycle: above ? SOMEHOW : NOWHERE, cut: SOMEHOW }, () => {
      let best = NOWHERE;
      for (const edge of graph.incoming.get(vertex)) {
        const outcome = this.along(edge);
        best = { outcome: or(best.outcome, outcome), edge: outcome.level > best.outcome.level ? edge : best.edge };
        if (best.outcome.level >= enough) break;
      }
      return best;
    });
  }

  private within(site: Site): Verdict {
    const flow = this.flow();
    return flow.memo.ask(flow.table, site.node, UNDECIDED, () => judgeSite(flow, site, flow.frameOf(site.func)));
  }

  /** How far an edge that is no call of its own leads to one. */
  private isCalled({ kind, from, node, to }: Edge): Verdict {
    const flow = this.flow();
    if (kind === "exposure") return verdict(UNSURE, [`whether a library calls ${to.name}`]);
    const isMention = kind === "reference" && from?.kind === "func" && to.kind === "func" && to.signature;
    return isMention && node ? isMentionCalled(flow, { func: from, node }, to, (site) => this.at(site)) : ALWAYS;
  }

  /** Whether the receiver's values leave room for this implementation. */
  private mayDispatch(edge: Edge): boolean {
    const flow = this.flow();
    const { from, node, to, kind } = edge;
    if (from?.kind !== "func" || node?.kind !== "Call") return true;
    const frame = flow.frameOf(from);
    // One call may have hundreds of edges, so it is looked at once for them all.
    const found = flow.memo.ask(frame.memo, `targets ${node.end}`, NOT_TRACED, () => ({
      entered: new Set(enteredBy(flow, node, frame).frames.map(({ func }): Vertex => func)),
      isTraced: receiversOf(flow, node, frame).some((value) => !isNil(value) && declOf(value.type)),
    }));
    // A receiver that holds itself, or only nil, was not traced well enough to rule anything out.
    return !found || found.entered.has(to) || (kind === "dispatch" && !found.isTraced);
  }
}
