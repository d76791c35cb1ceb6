import { resourceName } from "../kube/request.ts";
import type { NeedCause } from "../model/need.ts";
import type { Gap } from "./access/gaps.ts";
import { unexplainedGaps } from "./faults.ts";
import { draftingRule } from "./findings/drafts.ts";
import { gapDrafts } from "./findings/gap-drafts.ts";
import type { Rule } from "./rule.ts";

/** These have rules of their own, so that a project can turn each down. */
const secondChecks: NeedCause[] = ["owner-finalizers", "owner-delete", "escalation"];

export const missingPermission: Rule = draftingRule(
  { name: "missing-permission", category: "permission", summary: "A request that the install's RBAC refuses" },
  (survey) => {
    const gaps = unexplainedGaps(survey).filter(({ need }) => !secondChecks.includes(need.cause));
    return gapDrafts(gaps, survey, { otherWay, causeOf });
  },
);

function otherWay({ needs }: Gap): string | undefined {
  return needs.every(({ cause }) => cause === "cached-read") ? "read through GetAPIReader()" : undefined;
}

/** The reviews behind one metrics filter, say, are one omission. */
function causeOf({ need }: Gap): string {
  return need.cause === "library" && need.resource.endsWith("reviews") ? "reviews" : resourceName(need);
}
