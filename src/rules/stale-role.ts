import { uncovered, writtenRules } from "../kube/rule.ts";
import type { Survey } from "../model/survey.ts";
import { generatedRoleOf, markerRule } from "./access/generated-role.ts";
import { affectedBy, type Draft, draftingRule } from "./findings/drafts.ts";
import { actions, objectName } from "./findings/words.ts";
import type { Rule } from "./rule.ts";

export const staleRole: Rule = draftingRule(
  { name: "stale-role", category: "drift", summary: "A marker whose permissions the generated role lacks" },
  drafts,
);

function drafts(survey: Survey): Draft[] {
  const generated = generatedRoleOf(survey);
  if (!generated) return [];
  const { access, roles, isPure } = generated;
  // A marker may feed another role of the install, as those of a second program do.
  const granted = access.roles.flatMap(writtenRules);
  const stale = survey.markers
    .map((marker) => ({ marker, lacking: uncovered(granted, [markerRule(marker)]) }))
    .filter(({ lacking }) => lacking.length > 0);
  const [first, ...others] = stale;
  if (!first) return [];
  const permissions = stale.flatMap(({ lacking }) => lacking);
  const describe: Draft["describe"] = () => ({
    message: `${objectName(roles[0])} lags behind the markers: it does not let its holder ${actions(permissions)}`,
    location: first.marker.location,
    reason: "this marker is not in the generated role",
    related: [
      { ...access.locate(roles[0]), message: "the generated role" },
      ...others.slice(0, 3).map(({ marker }) => ({ ...marker.location, message: "nor is this marker" })),
    ],
    remedy:
      "run controller-gen again (make manifests). It skips a marker in a declaration's own comment, so leave a blank line under it",
  });
  return [
    { cause: "", severity: isPure ? "warning" : "note", affected: affectedBy(access.install), permissions, describe },
  ];
}
