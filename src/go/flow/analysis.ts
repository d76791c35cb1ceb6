import { Settings } from "../settings/settings.ts";
import type { Checker } from "../types/checker.ts";
import { type Context, Flow, type Models, type Reach } from "./flow.ts";
import type { Graph } from "./graph.ts";
import { Liveness } from "./liveness.ts";
import { Memo } from "./memo.ts";
import { ALWAYS, MAYBE, SOMETIMES, USUAL, type Verdict } from "./verdict.ts";

/** One program, ready for questions under whichever launch `flow.settings` is set to. */
export interface Analysis {
  flow: Flow;
  liveness: Liveness;
}

/** While a value is worked out, the guards of this many callers above a write decide whether the write counts. */
const GUARDED_LEVELS = 3;
const MOST_TURNS = 2;
const EVERYTHING: Reach = { of: () => ALWAYS, along: () => ALWAYS };

/**
 * What runs depends on values, and values depend on what runs. To end that circle, values go by a short-sighted
 * view of what runs, and the full view is built on them.
 */
export function analyze(checker: Checker, graph: Graph, models: Models, patience = 1): Analysis {
  const context = contextOf(checker, graph, models, patience);
  let reach = EVERYTHING;
  for (let level = 0; level < GUARDED_LEVELS; level++) reach = new Liveness(() => flow, MAYBE, reach);
  const flow: Flow = new Flow(context, shallow(reach));
  return { flow, liveness: new Liveness(() => flow, USUAL) };
}

/** Values as they are if every function runs. */
export function plainFlow(checker: Checker, graph: Graph, models: Models): Flow {
  return new Flow(contextOf(checker, graph, models, 1), EVERYTHING);
}

function contextOf(checker: Checker, graph: Graph, models: Models, patience: number): Context {
  const memo = new Memo(patience);
  return { checker, graph, memo, settings: new Settings(memo), models };
}

/** A guard needs values, which need to know what runs, which needs guards. Past a few such turns, everything runs. */
function shallow(reach: Reach): Reach {
  let turns = 0;
  const bounded = (ask: () => Verdict): Verdict => {
    if (turns >= MOST_TURNS) return SOMETIMES;
    turns++;
    const outcome = ask();
    turns--;
    return outcome;
  };
  return { of: (vertex) => bounded(() => reach.of(vertex)), along: (edge) => bounded(() => reach.along(edge)) };
}
