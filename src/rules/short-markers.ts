import { ruleAllowsSome, ruleNamesResource } from "../kube/rule.ts";
import type { Need } from "../model/need.ts";
import type { Survey } from "../model/survey.ts";
import { compareNeeds } from "./access/gaps.ts";
import { generatedRoleOf, markerRule } from "./access/generated-role.ts";
import { affectedBy, type Draft, draftingRule } from "./findings/drafts.ts";
import { actions, objectName } from "./findings/words.ts";
import type { Rule } from "./rule.ts";

export const shortMarkers: Rule = draftingRule(
  {
    name: "short-markers",
    category: "drift",
    summary: "A needed permission that is in the generated role but in no marker, and goes when it is generated again",
  },
  drafts,
);

/** What the role lacks too is a missing permission, and is reported as that. */
function drafts(survey: Survey): Draft[] {
  const generated = generatedRoleOf(survey);
  if (!generated) return [];
  const { access, roles } = generated;
  const marked = survey.markers.map(markerRule);
  return access.workloads.flatMap(({ subject, needs }): Draft[] => {
    const hangsOnRole = (need: Need): boolean => {
      const giving = access.rulesGiving(subject, need);
      return giving.length > 0 && giving.every(({ role }) => roles.includes(role));
    };
    const short = needs
      .filter((need) => need.gate.state === "on" && !need.doubt && hangsOnRole(need))
      .filter((need) => !marked.some((rule) => ruleAllowsSome(rule, need)))
      .sort(compareNeeds);
    const [first] = short;
    if (!first) return [];
    const nearest = survey.markers.find((marker) => ruleNamesResource(markerRule(marker), first));
    const describe: Draft["describe"] = () => ({
      message: `no marker lets ${subject.name} ${actions(short)}`,
      location: first.location,
      reason: first.reason,
      chain: first.chain,
      related: [
        ...(nearest ? [{ ...nearest.location, message: `the marker grants ${nearest.verbs.join(", ")}` }] : []),
        ...access
          .rulesGiving(subject, first)
          .slice(0, 1)
          .map((held) => ({ ...access.locateRule(held), message: `${objectName(held.role)} grants it all the same` })),
      ],
      impact: "the next run of controller-gen takes the permission away",
      remedy: "add it to the +kubebuilder:rbac markers",
    });
    return [
      { cause: "", severity: "warning", affected: affectedBy(access.install, subject), permissions: short, describe },
    ];
  });
}
