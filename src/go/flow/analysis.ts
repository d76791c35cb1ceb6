import type { GoPackage } from "../program/package.ts";
import { leftOutBy } from "../settings/commands.ts";
import { Settings } from "../settings/settings.ts";
import type { Checker } from "../types/checker.ts";
import { type Context, Flow, type Models } from "./flow.ts";
import { buildGraph, type CallbackPolicy } from "./graph-builder.ts";
import { Liveness } from "./liveness.ts";
import { Memo } from "./memo.ts";
import { ALWAYS, MAYBE, USUAL } from "./verdict.ts";

/** One program, ready for questions under whichever launch `flow.settings` is set to. */
export interface Analysis {
  flow: Flow;
  liveness: Liveness;
}

/**
 * What runs depends on values, and values depend on what runs. So it goes in rounds, each taking the code that the
 * round before found dead as gone: subcommands first, then guards, then guards again with the sharper values.
 */
export function analyze(checker: Checker, main: GoPackage, models: Models, callbacks: CallbackPolicy): Analysis {
  const memo = new Memo();
  const context: Context = {
    checker,
    graph: buildGraph(checker, main, callbacks),
    memo,
    settings: new Settings(memo),
    models,
  };
  const isLeftOut = leftOutBy(new Flow(context, { of: () => ALWAYS, along: () => ALWAYS }));
  const rough = new Flow(context, new Liveness(context, isLeftOut, undefined, MAYBE));
  const flow = new Flow(context, new Liveness(context, isLeftOut, rough, MAYBE));
  return { flow, liveness: new Liveness(context, isLeftOut, flow, USUAL) };
}
