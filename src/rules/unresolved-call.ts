import { uniqueBy } from "../model/collections.ts";
import type { Location } from "../model/location.ts";
import type { UnresolvedCall } from "../model/need.ts";
import type { Survey } from "../model/survey.ts";
import { placeKey } from "./findings/drafts.ts";
import { listed } from "./findings/words.ts";
import type { Rule } from "./rule.ts";

const about = { rule: "unresolved-call", category: "permission" } as const;

export const unresolvedCall: Rule = {
  name: about.rule,
  category: about.category,
  summary: "A client call whose resource could not be worked out, and so was not checked",
  run: (survey) =>
    unresolvedCalls(survey).map(({ location, reason, verbs }) => ({
      ...about,
      severity: "note",
      message: `could not tell what this call ${verbs?.length ? `would ${listed(verbs, "or")}` : "requests"}`,
      installs: [],
      permissions: [],
      location,
      reason,
      related: [],
      remedy: "check its permissions by hand, or declare what it needs",
    })),
};

function callKey(location: Location): string {
  return `${placeKey(location)}:${location.column}`;
}

/** Variants of a chart often share one list, so the lists are told apart before their items are. */
function unresolvedCalls({ workloads }: Survey): UnresolvedCall[] {
  const calls = [...new Set(workloads.map(({ unresolved }) => unresolved))].flat();
  return uniqueBy(calls, ({ location }) => callKey(location));
}

/** A call counts once, however many installs run it, and as resolved only if it is resolved in all of them. */
export function coverageOf(survey: Survey): { calls: number; resolved: number } {
  const unresolved = unresolvedCalls(survey).map(({ location }) => location);
  const reached = [...new Set(survey.workloads.map(({ calls }) => calls))].flat();
  const calls = new Set([...reached, ...unresolved].map(callKey)).size;
  return { calls, resolved: calls - unresolved.length };
}
