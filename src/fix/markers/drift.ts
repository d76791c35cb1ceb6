// Brings markers and their generated role back into step, by adding to whichever lags.
import { uncovered, writtenRules } from "../../kube/rule.ts";
import { rulesFor } from "../../kube/rules-for.ts";
import { groupBy } from "../../model/collections.ts";
import type { Goal } from "../goals.ts";
import { all, grantsInWords, type Project, type Proposal, sourceRuleOf, step } from "../project.ts";
import { addMarkers } from "./edit.ts";
import { editGenerated, markersOf, ruleOf } from "./generated.ts";

/** Marks what the role grants and the code needs. */
export function* proposeMarkers(goal: Goal, project: Project): Generator<Proposal | undefined> {
  const byRole = groupBy(goal.grants, (grant) =>
    project.generatedRoles.find((role) => uncovered(writtenRules(role), rulesFor([grant])).length === 0),
  );
  yield all([...byRole].map(([role, grants]) => role && addMarkers(grants, markersOf(role, project), goal, project)));
}

/** Gives the role what its markers have. */
export function* proposeRegeneration(goal: Goal, project: Project): Generator<Proposal | undefined> {
  const [rbac] = goal.reportedIn;
  const granted = rbac.roles.flatMap(writtenRules);
  const edits = project.generatedRoles.flatMap((role) => {
    const rules = writtenRules(role);
    const [own] = markersOf(role, project);
    const marked = project.markers
      .filter(({ namespace }) => own && namespace === own.namespace)
      .map((marker) => ruleOf(marker, ""));
    const lacking = uncovered(granted, marked);
    if (lacking.length === 0) return [];
    const description = `add ${grantsInWords(lacking)}`;
    const byHand = (): Proposal | undefined =>
      step(description, sourceRuleOf(project, rbac, role, rules.length - 1)?.append(rulesFor(lacking)));
    return editGenerated(role, rbac, project, { target: [...rules, ...rulesFor(lacking)], description, byHand }, () =>
      all([]),
    );
  });
  yield all(edits);
}
