import type { PolicyRule, UrlRequest } from "../kube/rule.ts";
import { rulesFor } from "../kube/rules-for.ts";
import { rbacGroup } from "../kube/validation.ts";
import type { Grant } from "../model/finding.ts";
import { markerLine, yamlScalar } from "../model/rbac-text.ts";
import type { Subject } from "../model/workload.ts";

/** A permission on a resource, or on a path such as `/metrics`. */
export type AnyGrant = Grant | UrlRequest;

/**
 * A ClusterRole for the cluster-wide grants and a Role in each namespace, all called `name`. With a subject, each
 * is followed by its binding. Written by hand, since loading a YAML library would double the time of a short run.
 */
export function rolesYaml(name: string, grants: readonly AnyGrant[], subject?: Subject): string {
  const documents = rulesByNamespace(grants).flatMap(([namespace, rules]) => {
    const kind = namespace === undefined ? "ClusterRole" : "Role";
    const head = (ofKind: string): string[] => [
      `apiVersion: ${rbacGroup}/v1`,
      `kind: ${ofKind}`,
      "metadata:",
      ...fields({ name, namespace }, "  ", "  "),
    ];
    const role = [...head(kind), "rules:", ...rules.flatMap(ruleLines)];
    if (!subject) return [role];
    const apiGroup = subject.kind === "ServiceAccount" ? undefined : rbacGroup;
    const binding = [
      ...head(`${kind}Binding`),
      "roleRef:",
      ...fields({ apiGroup: rbacGroup, kind, name }, "  ", "  "),
      "subjects:",
      ...fields({ apiGroup, kind: subject.kind, name: subject.name, namespace: subject.namespace }),
    ];
    return [role, binding];
  });
  return documents.map((lines) => `${lines.join("\n")}\n`).join("---\n");
}

/** The `+kubebuilder:rbac` comments from which controller-gen generates these grants. */
export function markerLines(grants: readonly AnyGrant[]): string[] {
  return rulesByNamespace(grants).flatMap(([namespace, rules]) => rules.map((rule) => markerLine(rule, namespace)));
}

/** Cluster-wide rules first. What they grant is left out of the namespaces' own. */
function rulesByNamespace(grants: readonly AnyGrant[]): [string | undefined, PolicyRule[]][] {
  const onResources = grants.filter((grant) => "resource" in grant);
  const wide = onResources.filter(({ namespace }) => !namespace);
  const isHeldWide = ({ group, resource, verb, name }: Grant): boolean =>
    wide.some(
      (held) =>
        held.verb === verb && held.resource === resource && held.group === group && (held.name ?? name) === name,
    );
  const narrow = onResources.filter((grant) => grant.namespace && !isHeldWide(grant));
  const namespaces = [...new Set(narrow.map(({ namespace }) => namespace))].sort();
  const roles: [string | undefined, PolicyRule[]][] = [
    [undefined, [...rulesFor(wide), ...urlRules(grants.filter((grant) => "path" in grant))]],
  ];
  for (const namespace of namespaces)
    roles.push([namespace, rulesFor(narrow.filter((grant) => grant.namespace === namespace))]);
  return roles.filter(([, rules]) => rules.length > 0);
}

function urlRules(requests: UrlRequest[]): PolicyRule[] {
  return [...new Set(requests.map(({ verb }) => verb))].sort().map((verb) => {
    const paths = requests.filter((request) => request.verb === verb).map(({ path }) => path);
    return { apiGroups: [], resources: [], nonResourceURLs: [...new Set(paths)].sort(), verbs: [verb] };
  });
}

function ruleLines({ apiGroups, resources, resourceNames, nonResourceURLs, verbs }: PolicyRule): string[] {
  return fields({ apiGroups, resources, resourceNames, nonResourceURLs, verbs });
}

/** The lines of a mapping, by default as an item of a list. Absent and empty fields are left out. */
function fields(mapping: Record<string, string | string[] | undefined>, first = "  - ", others = "    "): string[] {
  return Object.entries(mapping)
    .flatMap(([key, value = []]) => {
      if (typeof value === "string") return `${key}: ${yamlScalar(value)}`;
      return value.length > 0 ? `${key}: [${value.map(yamlScalar).join(", ")}]` : [];
    })
    .map((line, index) => (index === 0 ? first : others) + line);
}
