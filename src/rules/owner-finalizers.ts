import { unexplainedGaps } from "./faults.ts";
import { draftingRule } from "./findings/drafts.ts";
import { gapDrafts } from "./findings/gap-drafts.ts";
import type { Rule } from "./rule.ts";

export const ownerFinalizers: Rule = draftingRule(
  {
    name: "owner-finalizers",
    category: "permission",
    summary: "An owner reference that blocks deletion, without update on the owner's finalizers",
  },
  (survey) => {
    const gaps = unexplainedGaps(survey).filter(({ need }) => need.cause === "owner-finalizers");
    return gapDrafts(gaps, survey, { otherWay: () => "leave blockOwnerDeletion unset" });
  },
);
