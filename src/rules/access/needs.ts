import { permissionName } from "../../kube/request.ts";
import { permissionsOf } from "../../kube/rule.ts";
import { rbacGroup } from "../../kube/validation.ts";
import { groupBy, memoize } from "../../model/collections.ts";
import type { BoundRole, Need } from "../../model/need.ts";
import type { Workload } from "../../model/workload.ts";
import type { Access } from "./access.ts";

/** Needs that ask the same of RBAC, however many lines they come from. Variants of a chart often share the list. */
const alike = memoize((needs: Need[]): [Need, ...Need[]][] => {
  const keyOf = (need: Need): string =>
    JSON.stringify([permissionName(need), need.scope, need.name, need.selectsNode, need.alternative]);
  return [...groupBy(needs, keyOf).values()];
});

/** A workload's needs, with those that binding a role brings, in groups that get the same answer from RBAC. */
export function needGroups(workload: Workload, access: Access): [Need, ...Need[]][] {
  return [...alike(workload.needs), ...alike(workload.boundRoles.flatMap((role) => needsToBind(role, access)))];
}

/** Of a role that is neither shipped nor built in, nothing is known. */
function needsToBind({ kind, name, ...site }: BoundRole, access: Access): Need[] {
  const namespace = site.scope.kind === "namespace" ? site.scope.name : access.install.namespace;
  const rules = access.policy.roleRules({ kind, name, namespace }) ?? [];
  return rules
    .flatMap(({ rule }) => permissionsOf(rule))
    .map(({ name: object, ...permission }) => ({
      ...permission,
      ...site,
      ...(object !== undefined && { name: object }),
      cause: "escalation",
      reason: `this binds ${kind} ${name}, and a program may only hand out what it holds`,
      alternative: { group: rbacGroup, resource: `${kind.toLowerCase()}s`, verb: "bind", name },
    }));
}
