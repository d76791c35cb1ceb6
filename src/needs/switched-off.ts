// The needs that a container's settings rule out, and the settings that do.

import type { Launch } from "../go/settings/settings.ts";
import type { Need, ProgramNeeds } from "../model/need.ts";
import { type Collected, lineOf } from "./collect.ts";
import type { Place } from "./probes.ts";

/** The needs of some places, if one setting of the launch were not known. */
export type Retry = (launch: Launch, places: Iterable<Place>, setting: string) => Need[];

function keyOf({ verb, group, resource, location }: Need): string {
  return `${verb} ${resource}.${group} ${lineOf(location)}`;
}

/** Adds, as switched off, the needs that other settings would bring. */
export function withSwitchedOff(actual: Collected, possible: Collected, launch: Launch, retry: Retry): ProgramNeeds {
  const made = new Set(actual.needs.map(keyOf));
  const reached = new Set(actual.calls.map(lineOf));
  const retried = new Map<string, Need[]>();
  // A line often has several needs.
  const needsAt = (line: string, setting: string): Need[] =>
    retried.getOrInsertComputed(`${line} ${setting}`, () => retry(launch, possible.placesAt.get(line) ?? [], setting));
  const off = possible.needs
    .filter((need) => !made.has(keyOf(need)))
    .map((need): Need => {
      // With no setting to blame, it was only an effect of knowing less.
      const doubt = need.doubt ?? (need.gate.state === "unsure" ? undefined : "other settings may lead to it");
      const line = lineOf(need.location);
      const settings = [...(actual.ruledOutBy.get(line) ?? need.gate.settings)];
      const decides = (setting: string): boolean =>
        needsAt(line, setting).some((other) => keyOf(other) === keyOf(need));
      const deciding = (): string[] => {
        const blamed = settings.filter(decides);
        return blamed.length > 0 ? blamed : need.gate.settings.filter(decides);
      };
      return { ...need, doubt, gate: { state: "off", settings, deciding } };
    });
  return {
    ...actual,
    needs: [...actual.needs, ...off],
    unresolved: [...actual.unresolved, ...possible.unresolved.filter(({ location }) => !reached.has(lineOf(location)))],
    calls: [...actual.calls, ...possible.calls],
  };
}
