// An identity's requests against what a cluster gives everyone, and against an install.
import { Policy } from "../../kube/policy.ts";
import { type Permission, permissionName } from "../../kube/request.ts";
import { type NamedPermission, permissionsOf, ruleAllowsSome } from "../../kube/rule.ts";
import { compareText, compareVerbs } from "../../kube/rules-for.ts";
import { userName } from "../../kube/subject.ts";
import type { AuditedIdentity, Comparison, UnusedGrant, Use } from "../../model/audit.ts";
import type { Access } from "../../model/refusal.ts";
import type { Subject } from "../../model/workload.ts";
import { type Account, allows, transposed } from "../shipped.ts";
import type { Activity, Sighting } from "./activity.ts";

const defaults = new Policy([]);
const CONTROL_PLANE = new Set([
  "system:apiserver",
  ...defaults.bindings.flatMap(({ subjects }) => subjects.filter(({ kind }) => kind !== "Group").map(userName)),
]);

/** Whether a user is one of Kubernetes' own components, whose roles come with the cluster. */
export function isControlPlane(user: string): boolean {
  return CONTROL_PLANE.has(user);
}

function accessOf({ verb, group, resource, namespace, path }: Sighting): Access {
  return resource === "" ? { verb, path } : { group, resource, verb, ...(namespace !== "" && { namespace }) };
}

function byResource(a: Access, b: Access): number {
  const order = (access: Access): string =>
    "path" in access ? `~${access.path}` : `${access.group} ${access.resource} ${access.namespace ?? ""}`;
  return compareText(order(a), order(b)) || compareVerbs(a.verb, b.verb);
}

/** The permissions that some request took and the policy does not give. */
export function usesBeyond(activity: Activity, subject: Subject, policy = defaults, from = subject): Use[] {
  return [...activity.allowed.values()]
    .flatMap((sighting) => {
      const access = transposed(accessOf(sighting), from, subject);
      const { names, selectsNode, count } = sighting;
      return names.every((name) => allows(policy, subject, { ...access, name: name || undefined, selectsNode }))
        ? []
        : [{ ...access, count }];
    })
    .sort(byResource);
}

/** The API server checks these inside another request, so no event shows their use. */
function leavesNoEvent({ verb, resource }: Permission): boolean {
  return (
    ["escalate", "bind", "impersonate", "approve", "sign", "attest", "use"].includes(verb) ||
    /\/(?:finalizers|custom-host)$/.test(resource)
  );
}

function unusedGrants({ access, subject, needs = [] }: Account, taken: Permission[]): UnusedGrant[] {
  const takes = ({ group, resource, verb }: NamedPermission, permissions: Permission[]): boolean =>
    permissions.some((permission) =>
      ruleAllowsSome({ apiGroups: [group], resources: [resource], verbs: [verb] }, permission),
    );
  return access.shippedRules(subject).flatMap((held) => {
    const cells = permissionsOf(held.rule).filter((cell) => !leavesNoEvent(cell) && !takes(cell, taken));
    if (cells.length === 0) return [];
    const location = access.locateRule(held);
    return cells.map((cell) => ({ ...cell, location, inCode: takes(cell, needs) }));
  });
}

export function compare(activity: Activity, identity: AuditedIdentity, account: Account): Comparison {
  const { install, subject, needs } = account;
  const { policy } = account.access;
  const refused = identity.refused.flatMap(({ fix, verb, count }) =>
    fix.grants.map((grant) => ({
      ...transposed(grant, identity.subject, subject),
      count: grant.verb === verb ? count : 0,
    })),
  );
  const lacking = new Map<string, Use>();
  for (const use of [
    ...usesBeyond(activity, subject, policy, identity.subject),
    ...refused.filter((one) => !allows(policy, subject, one)),
  ]) {
    const key = JSON.stringify("path" in use ? [use.verb, use.path] : [permissionName(use), use.namespace, use.name]);
    lacking.set(key, { ...use, count: use.count + (lacking.get(key)?.count ?? 0) });
  }

  const taken = new Map<string, Permission>();
  for (const use of [...identity.used, ...refused.filter(({ count }) => count > 0)]) {
    if (!("path" in use)) taken.set(permissionName(use), { group: use.group, resource: use.resource, verb: use.verb });
  }
  const predicted = new Set(needs?.map(permissionName));
  return {
    install: install.path,
    subject,
    lacking: [...lacking.values()].sort(byResource),
    unused: unusedGrants(account, [...taken.values()]),
    ...(needs && { unpredicted: [...taken].filter(([name]) => !predicted.has(name)).map(([, one]) => one) }),
  };
}
