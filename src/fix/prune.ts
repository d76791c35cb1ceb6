// Takes unused grants out of the rules and markers that hold them.
import type { KubeObject } from "../kube/object.ts";
import { permissionName } from "../kube/request.ts";
import { type NamedPermission, type PolicyRule, permissionsOf, writtenRules } from "../kube/rule.ts";
import { rulesFor } from "../kube/rules-for.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import type { Goal } from "./goals.ts";
import { rewriteMarkers } from "./markers/edit.ts";
import { editGenerated } from "./markers/generated.ts";
import { all, grantsInWords, type Project, type Proposal, sourceRuleOf, step } from "./project.ts";
import type { SourceRule } from "./text/rule.ts";

export function* proposePruning(goal: Goal, project: Project): Generator<Proposal | undefined> {
  const {
    reportedIn: [rbac],
    subject,
    grants,
  } = goal;
  if (!subject) return;
  const keyOf = (cell: NamedPermission): string => `${permissionName(cell)} ${cell.name ?? ""}`;
  const spare = new Set(grants.map(keyOf));
  const isSpare = (cell: NamedPermission): boolean => spare.has(keyOf(cell));
  const holding = rbac
    .shippedRules(subject)
    .filter(({ role, rule }) => rbac.ships(role) && permissionsOf(rule).some(isSpare));

  const pruneRole = (role: KubeObject, indexes: number[]): Proposal | undefined => {
    const rules = writtenRules(role);
    const description = (of: PolicyRule[]): string =>
      `remove ${grantsInWords(of.flatMap(permissionsOf).filter(isSpare))}`;
    const byHand = (): Proposal | undefined =>
      all(
        indexes.map((index) => {
          const [rule, written] = [rules[index], sourceRuleOf(project, rbac, role, index)];
          return rule && written?.isLiteral
            ? shrink(written, rule, without(rule, isSpare), description([rule]))
            : undefined;
        }),
      );
    const change = { target: rules.flatMap((rule) => without(rule, isSpare)), description: description(rules), byHand };
    return editGenerated(role, rbac, project, change, (own) =>
      rewriteMarkers(own, project, "remove what is unused from the markers", (marker) => without(marker, isSpare)),
    );
  };
  yield all(
    [...groupBy(holding, ({ role }) => role)].map(([role, held]) =>
      pruneRole(
        role,
        uniqueBy(
          held.map(({ index }) => index),
          (index) => index,
        ),
      ),
    ),
  );
}

/** Rules that grant all of a rule but its spare cells. The first keeps as much of it as it can, in its order. */
function without(rule: PolicyRule, isSpare: (cell: NamedPermission) => boolean): PolicyRule[] {
  const cells = permissionsOf(rule);
  if (!cells.some(isSpare)) return [rule];
  const inOrder = (part: PolicyRule): PolicyRule => ({
    ...part,
    apiGroups: rule.apiGroups.filter((group) => part.apiGroups.includes(group)),
    resources: rule.resources.filter((resource) => part.resources.includes(resource)),
    verbs: rule.verbs.filter((verb) => part.verbs.includes(verb)),
  });
  return rulesFor(cells.filter((cell) => !isSpare(cell)))
    .map(inOrder)
    .sort((a, b) => permissionsOf(b).length - permissionsOf(a).length);
}

function shrink(
  written: SourceRule,
  rule: PolicyRule,
  [kept, ...others]: PolicyRule[],
  description: string,
): Proposal | undefined {
  if (!kept) return step(description, written.delete());
  const removals = (["apiGroups", "resources", "resourceNames", "verbs"] as const).map((field) => {
    const going = (rule[field] ?? []).filter((word) => !kept[field]?.includes(word));
    return going.length > 0 ? written.remove(field, going) : [];
  });
  return step(description, ...removals, others.length > 0 ? written.append(others) : []);
}
