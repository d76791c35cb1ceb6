import { leftOutBy } from "../settings/commands.ts";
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
  /** What the chosen subcommand can reach, whatever the guards say. It is cheap to ask. */
  command: Reach;
}

/** While a value is worked out, the guards of this many callers above a write decide whether the write counts. */
const GUARDED_LEVELS = 3;
const MOST_TURNS = 2;

/**
 * What runs depends on values, and values depend on what runs. To end that circle, values go by a short-sighted
 * view of what runs, and the full view is built on them.
 */
export function analyze(checker: Checker, graph: Graph, models: Models, patience = 1): Analysis {
  const memo = new Memo(patience);
  const context: Context = { checker, graph, memo, settings: new Settings(memo), models };
  const everything: Reach = { of: () => ALWAYS, along: () => ALWAYS };
  const isLeftOut = leftOutBy(new Flow(context, everything));
  const common = { memo, graph, isLeftOut: isLeftOut ?? (() => false), enough: MAYBE };
  const command = isLeftOut ? new Liveness(common) : everything;
  let reach = command;
  for (let level = 0; level < GUARDED_LEVELS; level++)
    reach = new Liveness({ ...common, flow: () => flow, above: reach });
  const flow: Flow = new Flow(context, shallow(reach));
  return { flow, command, liveness: new Liveness({ ...common, flow: () => flow, enough: USUAL }) };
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
