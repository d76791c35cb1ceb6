import type { Gap } from "./access/gaps.ts";
import { unexplainedGaps } from "./faults.ts";
import { draftingRule } from "./findings/drafts.ts";
import { gapDrafts } from "./findings/gap-drafts.ts";
import type { Rule } from "./rule.ts";

export const escalation: Rule = draftingRule(
  {
    name: "escalation",
    category: "permission",
    summary: "A role that the program writes or binds, with permissions that it does not hold itself",
  },
  (survey) => {
    const gaps = unexplainedGaps(survey).filter(({ need }) => need.cause === "escalation");
    // The root cause is the role, whose rules stand together in one file.
    return gapDrafts(gaps, survey, {
      causeOf: ({ need }) => need.location.file,
      lead: "to hand out a role is to need all of it, and ",
      otherWay,
    });
  },
);

/** `escalate` would do for a role that is written, but it lifts every limit, so it is never advised. */
function otherWay({ need: { alternative } }: Gap): string {
  return alternative?.verb === "bind" && alternative.name
    ? `grant bind on ${alternative.name} alone`
    : "take them out of the role that it hands out";
}
