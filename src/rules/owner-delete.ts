import { unexplainedGaps } from "./faults.ts";
import { draftingRule } from "./findings/drafts.ts";
import { gapDrafts } from "./findings/gap-drafts.ts";
import type { Rule } from "./rule.ts";

export const ownerDelete: Rule = draftingRule(
  {
    name: "owner-delete",
    category: "permission",
    summary: "A change to an existing object's owner references, without delete on that object",
  },
  (survey) => {
    const gaps = unexplainedGaps(survey).filter(({ need }) => need.cause === "owner-delete");
    return gapDrafts(gaps, survey, { otherWay: () => "set the owner only when the object is created" });
  },
);
