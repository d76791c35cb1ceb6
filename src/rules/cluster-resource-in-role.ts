import type { Catalog } from "../kube/catalog.ts";
import type { HeldRule } from "../kube/policy.ts";
import { resourceName } from "../kube/request.ts";
import { requestVerbs } from "../kube/rules-for.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import { bindingsHolding, type Fault, type FaultRule, wouldClose } from "./access/fault.ts";
import { isClusterScoped } from "./access/shortfall.ts";
import { listed, objectName } from "./findings/words.ts";

export const clusterResourceInRole: FaultRule = {
  name: "cluster-resource-in-role",
  summary: "A cluster-scoped resource in a role that is bound in a namespace, where it grants nothing",
  find(access, gaps, catalog) {
    const held = access.workloads
      .flatMap(({ subject }) => access.shippedRules(subject))
      .filter(({ binding, role }) => binding.namespace !== "" && access.ships(role));
    return [...groupBy(held, ({ role }) => role)].flatMap(([role, rules]): Fault[] => {
      const costs = gaps.filter(
        (gap) =>
          isClusterScoped(gap.need, catalog) &&
          rules.some(({ rule, index }) => wouldClose(gap, [rule], "") && bindingsHolding(gap, role, index).length > 0),
      );
      const idle = uniqueBy(rules, ({ index }) => index).filter((rule) => idleResources(rule, catalog).length > 0);
      const first = rules.find(({ rule }) => costs.some((gap) => wouldClose(gap, [rule], ""))) ?? idle[0];
      if (!first) return [];
      const names =
        costs.length > 0
          ? costs.map(({ need }) => resourceName(need))
          : idle.flatMap((rule) => idleResources(rule, catalog));
      const resources = listed(names.sort(), "and", 3);
      return [
        {
          object: role,
          path: ["rules", first.index],
          cause: resources,
          message: `${objectName(role)} is bound in a namespace, which cannot grant ${resources}`,
          reason: "only a ClusterRoleBinding grants a cluster-scoped resource",
          remedy: `move the rule to a ClusterRole with a ClusterRoleBinding${costs.length > 0 ? "" : ", or remove it"}`,
          costs,
          // A ClusterRole is often written once, to be bound either way.
          ...(role.kind === "Role" && { atLeast: "note" }),
        },
      ];
    });
  },
};

/** Verbs such as `use` and `bind` are checked in a namespace, and so are requests for that Namespace by name. */
function idleResources({ rule }: HeldRule, catalog: Catalog): string[] {
  if (!rule.verbs.some((verb) => requestVerbs.includes(verb))) return [];
  return rule.apiGroups
    .flatMap((group) => rule.resources.map((resource) => ({ group, resource })))
    .filter(({ group, resource }) => catalog.byPlural(group, resource)?.namespaced === false)
    .filter(({ resource }) => !resource.startsWith("namespaces"))
    .map(resourceName);
}
