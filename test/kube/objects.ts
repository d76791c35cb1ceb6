// Short ways to write roles and bindings.
const apiVersion = "rbac.authorization.k8s.io/v1";

export function role(name, rules, namespace?, rest = {}) {
  return { apiVersion, kind: namespace ? "Role" : "ClusterRole", metadata: { name, namespace }, rules, ...rest };
}

export function binding(target, subjects, namespace?, name = target.metadata.name) {
  return {
    apiVersion,
    kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
    metadata: { name, namespace },
    roleRef: { kind: target.kind, name: target.metadata.name },
    subjects,
  };
}

/** `rule("get,list", "pods")`, `rule("get", "deployments", "apps")`. */
export function rule(verbs, resources, groups = "", names?) {
  return {
    apiGroups: groups.split(","),
    resources: resources.split(","),
    ...(names !== undefined && { resourceNames: names.split(",") }),
    verbs: verbs.split(","),
  };
}

export const account = { kind: "ServiceAccount", name: "operator", namespace: "app" } as const;
