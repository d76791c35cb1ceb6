// Roles and bindings that the code builds. Their writer must hold what they grant, or `escalate` or `bind`.
import { elementsOf } from "../../go/flow/collections.ts";
import type { Value } from "../../go/flow/value.ts";
import type { Scope } from "../../model/need.ts";
import type { Library, Model } from "../library.ts";
import type { Probe } from "../probe.ts";
import { CLUSTER, objectScopes } from "../values/namespaces.ts";
import { fieldOf, isUnset, textOf, textsOf } from "../values/terms.ts";

const RBAC = "rbac.authorization.k8s.io";

function itemsOf({ flow }: Probe, owners: Value[], field: string): Value[] {
  return elementsOf(
    flow,
    fieldOf(flow, owners, field).filter((value) => !isUnset(value)),
  ).filter((value) => !isUnset(value));
}

function role(plural: "roles" | "clusterroles"): Model {
  return (probe) => {
    const rules = itemsOf(probe, probe.own(), "Rules");
    const scopes = plural === "roles" && rules.length > 0 ? objectScopes(probe, probe.own()) : [CLUSTER];
    for (const rule of rules) {
      if (rule.kind === "instance") holdRule(probe, rule, plural, scopes);
      else probe.unresolved("it writes a role whose rules are not known");
    }
  };
}

function holdRule(probe: Probe, rule: Value, plural: string, scope: Scope[]): void {
  const [groups, resources, verbs, names] = ["APIGroups", "Resources", "Verbs", "ResourceNames"].map((field) =>
    textsOf(probe.flow, itemsOf(probe, [rule], field)),
  );
  if ([groups, resources, verbs].some((texts) => texts?.includes(undefined)))
    probe.unresolved("it writes a role whose rules are not all known");
  const known = (texts: (string | undefined)[] = []): string[] => texts.filter((text) => text !== undefined);
  const at = rule.kind === "instance" && rule.frame ? { func: rule.frame.func, node: rule.node } : undefined;
  const reason = "the program writes a role with this rule, so it must hold the rule itself";
  const alternative = { group: RBAC, resource: plural, verb: "escalate" };
  // The check compares rules as text, so a cluster-scoped resource in a Role is held in that namespace.
  for (const group of known(groups))
    for (const resource of known(resources))
      for (const name of names?.length ? names.map((one) => one ?? (true as const)) : [undefined])
        probe.need({ group, plural: resource, namespaced: true }, known(verbs), {
          cause: "escalation",
          reason,
          scope,
          name,
          alternative,
          at,
          origin: at,
        });
}

function binding(isClusterWide: boolean): Model {
  return (probe) => {
    const { flow } = probe;
    const references = fieldOf(flow, probe.own(), "RoleRef").filter((value) => !isUnset(value));
    for (const reference of references) {
      const kind = textOf(flow, fieldOf(flow, [reference], "Kind"));
      const name = textOf(flow, fieldOf(flow, [reference], "Name"));
      // A role whose name is computed is one that the program builds too.
      if (name === undefined || (kind !== "Role" && kind !== "ClusterRole")) continue;
      for (const scope of isClusterWide ? [CLUSTER] : objectScopes(probe, probe.own()))
        probe.bound.push({ kind, name, scope });
    }
  };
}

export const rbac: Library = {
  packages: /^k8s\.io\/api\//,
  literals: {
    "k8s.io/api/rbac/v1.Role": role("roles"),
    "k8s.io/api/rbac/v1.ClusterRole": role("clusterroles"),
    "k8s.io/api/rbac/v1.RoleBinding": binding(false),
    "k8s.io/api/rbac/v1.ClusterRoleBinding": binding(true),
  },
};
