// The first look at a test is brief, since nearly all tests are of run-time data. One that runs out of steps lets the
// request through, so a need that is about to be reported has its way from `main` judged again, with more patience.
import { type Analysis, analyze } from "../go/flow/analysis.ts";
import { ALWAYS, bySettingsOnly, every, NO, type Verdict } from "../go/flow/verdict.ts";
import type { Launch } from "../go/settings/settings.ts";
import type { Site } from "../go/types/symbols.ts";
import type { Need } from "../model/need.ts";
import { gateOf } from "./collect.ts";

const PATIENCE = 8;

export class SecondLook {
  private patient: Analysis | undefined;

  constructor(private readonly first: Analysis) {}

  /** The need with the gate that a closer look gives it. `way` holds the places that it takes to make the request. */
  at(need: Need, way: Site[] | undefined, launch: Launch): Need {
    if (!way || !need.conditional || need.gate.state !== "on") return need;
    const outcome = bySettingsOnly(this.reach(way, launch));
    if (outcome === ALWAYS) return need;
    const deciding = (): string[] => outcome.settings.filter((one) => this.reach(way, launch, one).level !== NO);
    return { ...need, gate: { ...gateOf(outcome), deciding } };
  }

  private reach(way: Site[], launch: Launch, doubted?: string): Verdict {
    const { checker, graph, models } = this.first.flow;
    this.patient ??= analyze(checker, graph, models, PATIENCE);
    const { flow, liveness } = this.patient;
    flow.settings.use(launch, false, doubted);
    return every(way, (site) => liveness.at(site));
  }
}
